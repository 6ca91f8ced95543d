/** Runs a script in QuickJS, compiled to WebAssembly. Its only way out is one function that takes and gives text. */
import variant from "@jitl/quickjs-singlefile-mjs-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type SuccessOrFail,
} from "quickjs-emscripten-core";
import { formatDuration } from "#protocol/duration.ts";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { quote } from "#protocol/text.ts";
import { type FromGuest, type GuestSetup, guest, type StepOutcome, type Thrown } from "./guest.ts";
import { guestChecks } from "./guest-checks.ts";

/** Node's types leave it out. */
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

const FILE_NAME = "script.js";
const PAGE_BYTES = 64 * 1024;
const FIRST_PAGES = 256;

/** QuickJS's calls nest on Node's own stack too, which has to be the last to run out. */
const STACK_BYTES = 200 * 1024;

const FUNCTION_START = /^(?:\s|\/\/.*\n)*(?:async\b\s*)?(?:(?:\([\w\s{},]*\)|page)\s*=>|function\b)/;

/** `(async () => …)()` at the start, or a call such as `main()` at the end. Without `await`, its error would be lost. */
const CALLED_FUNCTION = /^(?=(?:\s|\/\/.*\n)*\(\s*async\b)|(?<=[;}]\s*)(?=[\w$]+\([\w\s,]*\)(?:\.\w+\(.*\))?;?\s*$)/;

/** A script that is one function, as Playwright MCP takes it, is called. The lines keep their numbers. */
function asFunction(code: string, compiles: (source: string) => boolean): string {
  const expression = `(${code.replace(/;\s*$/, "")}\n)`;
  const isFunction = FUNCTION_START.test(code) && compiles(expression);
  return `(async () => { "use strict"; ${isFunction ? `return ${expression}(page)` : code.replace(CALLED_FUNCTION, "await ")}\n})`;
}

export function lineIn(stack: string): number | undefined {
  return Number(stack.split(`${FILE_NAME}:`)[1]?.match(/^\d+/)?.[0]) || undefined;
}

/** The error for what a script has thrown by itself. */
export function errorOf({ name, message, stack }: Thrown): TabreinError {
  const data = { line: lineIn(stack) };
  if (/^(?:out of memory|string too long|null)$/.test(message) && name !== "Error")
    return new TabreinError(
      "limit_exceeded",
      `the script needs more than ${LIMITS.scriptMemoryBytes / 2 ** 20} MiB of memory`,
      "keep less at a time",
      data,
    );
  if (message === "stack overflow")
    return new TabreinError("limit_exceeded", "the script's calls nest too deep", "use a loop", data);
  const hints: Record<string, string> = {
    SyntaxError: "a script is the body of an async function, in JavaScript, without imports",
    ReferenceError:
      "a script runs outside the page and without Node: it has page, expect, tabrein, vars, input and console",
  };
  const hint = (Object.hasOwn(hints, name) && hints[name]) || "correct it, and run only what is left";
  return new TabreinError(
    name === "TimeoutError" ? "timeout" : "script_error",
    `${quote(name || "thrown", 40).slice(1, -1)}: ${quote(message, 2000)}`,
    hint,
    data,
  );
}

export class Sandbox {
  readonly #context: QuickJSContext;
  #settle: QuickJSHandle | undefined;
  #mustEndAt = 0;
  #isStopped = false;

  private constructor(context: QuickJSContext) {
    this.#context = context;
    context.runtime.setMaxStackSize(STACK_BYTES);
    context.runtime.setInterruptHandler(() => this.#isStopped || performance.now() > this.#mustEndAt);
  }

  /** Each has a WebAssembly instance of its own, which goes with it, and cannot grow past the limit. */
  static async create(): Promise<Sandbox> {
    const wasmMemory = new WebAssembly.Memory({ initial: FIRST_PAGES, maximum: LIMITS.scriptMemoryBytes / PAGE_BYTES });
    return new Sandbox((await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newContext());
  }

  /** Runs the script up to its first wait. What `onMessage` returns is the answer. */
  start(code: string, setup: GuestSetup, onMessage: (message: FromGuest) => object): void {
    const context = this.#context;
    const toHost = context.newFunction("host", (json) =>
      context.newString(JSON.stringify(onMessage(JSON.parse(context.getString(json))))),
    );
    this.#compute(() => {
      const compiles = (source: string): boolean =>
        !context.evalCode(source, FILE_NAME, { type: "global", compileOnly: true }).error;
      const main = this.#unwrap(context.evalCode(asFunction(code, compiles), FILE_NAME, { type: "global" }));
      const load = (own: object): QuickJSHandle =>
        this.#unwrap(context.evalCode(`"use strict"; (${own})`, "tabrein", { type: "global" }));
      this.#settle = this.#unwrap(
        context.callFunction(
          load(guest),
          context.undefined,
          toHost,
          context.newString(JSON.stringify(setup)),
          load(guestChecks),
          main,
        ),
      );
    });
  }

  /** Gives the script a step's outcome, and runs it up to its next wait. */
  resume(outcome: StepOutcome): void {
    const [context, settle] = [this.#context, this.#settle];
    if (settle)
      this.#compute(() =>
        context
          .newString(JSON.stringify(outcome))
          .consume((json) => this.#unwrap(context.callFunction(settle, context.undefined, json)).dispose()),
      );
  }

  /** Ends the computing that is under way. The script cannot catch that. */
  stop(): void {
    this.#isStopped = true;
  }

  /** Node does nothing else meanwhile, so this has a limit of its own. */
  #compute(work: () => void): void {
    const { runtime } = this.#context;
    this.#mustEndAt = performance.now() + LIMITS.scriptComputeMs;
    const isOver = (): boolean => performance.now() > this.#mustEndAt;
    try {
      work();
      while (runtime.hasPendingJob() && !isOver() && !this.#isStopped) this.#unwrap(runtime.executePendingJobs(100));
    } catch (error) {
      if (this.#isStopped) return;
      if (!isOver())
        throw error instanceof TabreinError
          ? error
          : errorOf({
              name: "",
              message: error instanceof RangeError && /stack/.test(error.message) ? "stack overflow" : "out of memory",
              stack: "",
            });
    }
    if (isOver())
      throw new TabreinError(
        "limit_exceeded",
        `the script computed for more than ${formatDuration(LIMITS.scriptComputeMs)} without a step`,
        "look for a loop that never ends, or that lacks an `await`",
      );
  }

  #unwrap<T>(result: SuccessOrFail<T, QuickJSHandle>): T {
    if (!result.error) return result.value;
    const { name = "", message = "null", stack = "" } = this.#context.dump(result.error) ?? {};
    throw errorOf({ name: String(name), message: String(message), stack: String(stack) });
  }
}
