/** Runs a routine: see `common/routine.ts`. A routine is a generator that yields its moves. */

import { TabreinError } from "#protocol/errors.ts";
import { TIMES } from "#protocol/times.ts";
import { isNotYet, type NotYet, type RecordedAction } from "../../common/page-api.ts";
import type { Input, Turn } from "../../common/routine.ts";
import { changes } from "../dom/changes.ts";
import { Pass } from "../dom/pass.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { action } from "./action.ts";
import { ownSteps } from "./own-steps.ts";
import { readBack } from "./read-back.ts";

/** Checks that an input can be sent now, and arms the guard for it. It is called again for input that missed. */
export type Move = (pass: Pass) => Input | NotYet | Promise<Input | NotYet>;

export type Moves<Value = void> = AsyncGenerator<Move, Value, void>;

interface Run {
  subject: Element | undefined;
  setsValue: boolean;
  moves: Moves<unknown>;
  move?: Move;
  hasMoved: boolean;
  /** The last move sent nothing. */
  isIdle?: boolean;
  changesBefore: number;
  notes: string[];
  assumed?: unknown;
  record?: () => void;
  end: AbortController;
}

class Routine {
  #run: Run | undefined;

  /** Until its first input has been sent, a routine may answer `NotYet`, and the worker then begins it again. */
  begin<Value>(
    subject: Element | undefined,
    moves: Moves<Value>,
    step?: Omit<RecordedAction, "target">,
  ): Promise<Turn<Value> | NotYet> {
    this.stop();
    const end = new AbortController();
    const record = step && ownSteps.prepare(subject, step, end.signal);
    const setsValue = step?.step === "fill" || step?.step === "select";
    this.#run = { subject, setsValue, moves, hasMoved: false, changesBefore: changes.count, notes: [], record, end };
    return this.#turn(this.#run, true) as Promise<Turn<Value> | NotYet>;
  }

  /** Goes on after an input that arrived, or with `again` offers the last one once more. Null after one that did not. */
  async resume(again: boolean): Promise<Turn<unknown> | null> {
    const run = this.#current;
    if (!again && !run.isIdle && !action.hasArrived) return null;
    run.hasMoved = true;
    return (await this.#turn(run, !again)) as Turn<unknown>;
  }

  stop(): void {
    this.#run?.end.abort(new TabreinError("cancelled", "the action was broken off halfway", "take a snapshot"));
  }

  get isRunning(): boolean {
    return this.#run?.end.signal.aborted === false;
  }

  /** Aborted when the routine ends in any way. */
  get signal(): AbortSignal {
    return this.#current.end.signal;
  }

  note(text: string): void {
    this.#current.notes.push(text);
  }

  /** Call before the input that completes the work, which the page may answer by leaving. */
  assume(value: unknown): void {
    const run = this.#current;
    if (run.assumed === undefined) run.record?.();
    run.assumed = value;
  }

  get #current(): Run {
    if (!this.#run) throw new TabreinError("cdp_failed", "no action is under way in this page", "take a snapshot");
    return this.#run;
  }

  async #turn(run: Run, advances: boolean): Promise<Turn<unknown> | NotYet> {
    try {
      run.end.signal.throwIfAborted();
      if (advances) {
        const next = await run.moves.next();
        if (next.done) return this.#result(run, next.value);
        run.move = next.value;
      }
      const input = await this.#prepare(run).catch(async (error) => {
        // The routine may tidy up before it fails.
        if (!run.hasMoved || run.end.signal.aborted) throw error;
        const next = await run.moves.throw(error);
        if (next.done) throw error;
        run.move = next.value;
        return this.#prepare(run);
      });
      run.isIdle = !isNotYet(input) && input.kind === "idle";
      if (run.isIdle && !run.hasMoved) action.begin(undefined);
      if (!isNotYet(input)) return { input, assumed: run.assumed };
      run.end.abort();
      readBack.cancel();
      return input;
    } catch (error) {
      run.end.abort();
      readBack.cancel();
      throw error;
    }
  }

  #result(run: Run, value: unknown): Turn<unknown> {
    if (!run.hasMoved) action.begin(undefined);
    if (run.assumed === undefined) run.record?.();
    run.end.abort();
    return {
      value,
      notes: run.notes,
      outcome: action.outcomeSince(run.changesBefore),
    };
  }

  async #prepare({ move, hasMoved, subject, setsValue, end }: Run): Promise<Input | NotYet> {
    for (const deadline = performance.now() + TIMES.patience; ; await changes.next(TIMES.tick / 2)) {
      end.signal.throwIfAborted();
      const input = await (move as Move)(new Pass());
      if (!isNotYet(input)) {
        if (subject && setsValue) refs.followAction(subject, true);
        return input;
      }
      if (!hasMoved) return input;
      if (performance.now() > deadline)
        throw new TabreinError("timeout", input.message, `a part was done, so take a snapshot; ${input.hint}`, {
          reason: input.notYet,
        });
    }
  }
}

export const routine = new Routine();
