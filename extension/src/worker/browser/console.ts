import type { Protocol } from "devtools-protocol";
import { clip } from "../../protocol/text.ts";
import type { Progress } from "../pipeline/progress.ts";
import type { Tab } from "./tab.ts";

const KEPT = 10;

export function describeException({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return exception?.description ?? (exception && "value" in exception ? String(exception.value) : text);
}

/** The page's latest errors, for the evidence of a failure. */
export class Console {
  readonly #tab: Tab;
  #errors: string[] = [];

  constructor(tab: Tab) {
    this.#tab = tab;
    const add = (text: string): void => {
      this.#errors = [...this.#errors.slice(1 - KEPT), clip(text, 500)];
    };
    tab.debuggee.on(
      "Runtime.exceptionThrown",
      ({ exceptionDetails, timestamp }) => !tab.hold.covers(timestamp) && add(describeException(exceptionDetails)),
    );
    tab.debuggee.on(
      "Runtime.consoleAPICalled",
      ({ type, args, timestamp }) =>
        type === "error" &&
        !tab.hold.covers(timestamp) &&
        add(args.map(({ value, description }) => description ?? String(value)).join(" ")),
    );
  }

  async recentErrors(progress: Progress): Promise<string[]> {
    await this.#tab.runtime.enable(progress);
    return this.#errors;
  }
}
