import { setImmediate as nextTurn } from "node:timers/promises";
import { endsAllSteps, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { addTabEvents } from "#protocol/tab-events.ts";
import { type Work, workOf } from "./calls.ts";
import type { FromGuest, GuestSetup, StepOutcome } from "./guest.ts";
import { BUILDER_NAMES } from "./locators.ts";
import { errorOf, lineIn, Sandbox } from "./sandbox.ts";
import type { Steps } from "./steps.ts";

interface Queued {
  id: number;
  line: number | undefined;
  work: Work;
}

const URL_PARTS = ["href", "origin", "protocol", "host", "hostname", "port", "pathname", "search", "hash"] as const;

const tooLarge = (what: string, bytes: number, hint: string): TabreinError =>
  new TabreinError("limit_exceeded", `${what} more than ${bytes / 1024} KiB`, hint);

/** One run of a script. Its calls are carried out one at a time, in the order that it has made them. */
export class Execution {
  readonly logs: string[] = [];
  readonly #steps: Steps;
  readonly #sandbox: Sandbox;
  readonly #queue: Queued[] = [];
  /** By the id of their step, with its line. */
  readonly #failures = new Map<number, TabreinError>();
  #logBytes = 0;
  #returned: { value: unknown } | undefined;
  #error: TabreinError | undefined;

  private constructor(steps: Steps, sandbox: Sandbox) {
    this.#steps = steps;
    this.#sandbox = sandbox;
  }

  static async create(steps: Steps): Promise<Execution> {
    return new Execution(steps, await Sandbox.create());
  }

  /** Gives the script's value. */
  async run(code: string, { vars, input }: Pick<GuestSetup, "vars" | "input">): Promise<unknown> {
    const steps = this.#steps;
    try {
      this.#sandbox.start(code, { vars, input, url: steps.url, builders: BUILDER_NAMES }, (message) =>
        this.#answer(message),
      );
      for (let next = this.#queue.shift(); next && !this.#error; next = this.#queue.shift()) {
        const outcome = await this.#carryOut(next);
        if (!this.#error) this.#sandbox.resume(outcome);
      }
    } catch (error) {
      this.#fail(TabreinError.from(error, "script_error"));
    }
    for (const failure of this.#failures.values())
      if (failure !== this.#error && failure.data.reason !== "assertion_failed")
        this.#note(`line ${failure.data.line}: the script went on after: ${failure.message}`);
    if (this.#error) throw this.#error;
    if (this.#returned) return this.#returned.value;
    throw new TabreinError(
      "script_error",
      "the script waits for something that no step will bring",
      "await only its steps",
      { line: steps.line },
    );
  }

  async #carryOut({ id, line: own, work }: Queued): Promise<StepOutcome> {
    const steps = this.#steps;
    const countBefore = steps.count;
    // The later steps of an `expect` have no line of the script in their stack.
    const line = own ?? steps.line;
    steps.line = line;
    try {
      steps.checkTime();
      const value = await work(steps);
      if (steps.ending) throw steps.ending;
      return { id, url: steps.url, value };
    } catch (thrown) {
      const error = TabreinError.from(thrown, "script_error").withData({ line });
      this.#failures.set(id, error);
      if (steps.ending || endsAllSteps(error) || this.#returned) this.#fail(error);
      const name = error.code === "timeout" ? "TimeoutError" : "Error";
      return { id, url: steps.url, error: { name, message: error.message, code: error.code } };
    } finally {
      // A loop of calls that send nothing must still let a signal in.
      if (steps.count === countBefore) await nextTurn();
    }
  }

  #answer(message: FromGuest): object {
    if (this.#error) return {};
    try {
      return this.#take(message) ?? {};
    } catch (thrown) {
      const error = TabreinError.from(thrown, "script_error");
      if (message.type !== "step") return { refusal: error.message };
      this.#failures.set(message.id, error.withData({ line: lineIn(message.stack) }));
      return { refusal: error.message, step: message.id };
    }
  }

  #take(message: FromGuest): object | undefined {
    if (message.type === "url") {
      const url = new URL(message.address, message.base);
      return { ...Object.fromEntries(URL_PARTS.map((part) => [part, url[part]])), query: [...url.searchParams] };
    }
    if (message.type === "step") {
      const { id, chain, name, args, stack } = message;
      // Nothing would learn of an error in the code that goes on.
      if (this.#returned)
        this.#fail(
          new TabreinError(
            "script_error",
            "the script had returned before this step: an `await` is missing",
            "await each async function and each `expect`, and loop with for…of",
            { line: lineIn(stack) ?? this.#steps.line },
          ),
        );
      if (this.#queue.push({ id, line: lineIn(stack), work: workOf(chain, name, args) }) > LIMITS.scriptSteps)
        this.#fail(
          new TabreinError("limit_exceeded", `a script has at most ${LIMITS.scriptSteps} steps`, "await each step", {
            line: lineIn(stack),
          }),
        );
    } else if (message.type === "log") {
      const text = String(message.text);
      this.#logBytes += Buffer.byteLength(text) + 1;
      if (this.#logBytes <= LIMITS.scriptLogBytes) this.logs.push(text);
      else
        this.#fail(
          tooLarge("the script has logged", LIMITS.scriptLogBytes, "return the data instead, and write it with --out"),
        );
    } else if (message.type === "threw")
      this.#fail(this.#failures.get(message.thrown.step ?? 0) ?? errorOf(message.thrown));
    else if (Buffer.byteLength(message.json ?? "") > LIMITS.scriptValueBytes)
      this.#fail(tooLarge("the script's value has", LIMITS.scriptValueBytes, "return less"));
    else this.#returned = { value: JSON.parse(message.json ?? "null") };
    return undefined;
  }

  #note(note: string): void {
    if (!this.#steps.events.notes?.includes(note)) addTabEvents(this.#steps.events, { notes: [note] });
  }

  #fail(error: TabreinError): void {
    this.#error ??= error;
    this.#sandbox.stop();
  }
}
