/** The steps of a `do` or a `fill-form`. Each is a request of its own, so that rules, holds and the log apply as to single commands. */
import type { AnyCommand, ResultOf } from "#protocol/command.ts";
import { get } from "#protocol/commands/get.ts";
import { snapshot } from "#protocol/commands/seeing.ts";
import { asDelta } from "#protocol/delta.ts";
import type { Params } from "#protocol/messages.ts";
import type { SnapshotDelta, TabEvents } from "#protocol/schemas.ts";
import type { Progress } from "../base/progress.ts";
import type { RunStep } from "./flows/run.ts";

export class Steps {
  readonly #tabId: number | undefined;
  readonly #runStep: RunStep;
  readonly #progress: Progress;
  readonly #onEvents: (events: TabEvents) => void;

  /** `onEvents` gets what has happened in the tab during each step, also one that fails. */
  constructor(tabId: number | undefined, runStep: RunStep, progress: Progress, onEvents: (events: TabEvents) => void) {
    this.#tabId = tabId;
    this.#runStep = runStep;
    this.#progress = progress;
    this.#onEvents = onEvents;
  }

  /** Only these are in the person's log. */
  act<C extends AnyCommand>(command: C, params: Params): Promise<ResultOf<C>> {
    return this.#run(command, params, {});
  }

  async get<Value>(params: Params): Promise<Value> {
    return (await this.#run(get, params, undefined)).value as Value;
  }

  async news(): Promise<SnapshotDelta> {
    return asDelta(await this.#run(snapshot, { screen: true, incremental: true }, undefined));
  }

  async #run<C extends AnyCommand>(command: C, params: Params, logTags: Parameters<RunStep>[3]): Promise<ResultOf<C>> {
    const outcome = await this.#runStep(command, { ...params, tab_id: this.#tabId }, this.#progress, logTags);
    this.#onEvents(("error" in outcome ? outcome.error.data : outcome.result) as TabEvents);
    if ("error" in outcome) throw outcome.error;
    return outcome.result as ResultOf<C>;
  }
}
