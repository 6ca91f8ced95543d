import type { RecordedAction } from "../../common/page-api.ts";
import { Pass } from "../dom/pass.ts";
import { locatorsOf } from "../targets/durable.ts";

/** A routine is recorded as the one step that it was asked for, and not as its clicks and keys. */
class OwnSteps {
  /** Set while the page is being recorded. */
  report: ((step: RecordedAction) => void) | undefined;
  #running: AbortSignal | undefined;

  get isRunning(): boolean {
    return this.#running?.aborted === false;
  }

  /** Names the element as it is now, and gives the function that adds the step. */
  prepare(element: Element | undefined, step: Omit<RecordedAction, "target">, running: AbortSignal): () => void {
    if (!this.report) return () => {};
    this.#running = running;
    const target = element && locatorsOf(element, new Pass(), 1)[0];
    return () => this.report?.({ ...step, target });
  }
}

export const ownSteps = new OwnSteps();
