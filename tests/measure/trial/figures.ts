import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { commandName } from "./command-name.ts";
import type { Call, Task } from "./log.ts";

export const sum = <Item>(items: Item[], figureOf: (item: Item) => number): number =>
  items.reduce((total, item) => total + figureOf(item), 0);

/** A page may show the text of a special token, which the tokenizer would refuse. */
export const tokensOf = ({ output }: Call): number => countTokens(output, { disallowedSpecial: new Set() });

function screenshotsOf({ words, output, failed, images }: Call): number {
  if (images) return images;
  if (commandName(words).endsWith("screenshot")) return failed ? 0 : 1;
  // A step of agent-browser's `batch`.
  return output.match(/Screenshot saved to /g)?.length ?? 0;
}

export const turnsOf = ({ calls }: Task): Call[][] => [...Map.groupBy(calls, ({ turn }) => turn).values()];

export const FIGURES = {
  Passed: (task: Task) => (task.passed ? 1 : 0),
  Turns: (task: Task) => turnsOf(task).length,
  Calls: (task: Task) => task.calls.length,
  Tokens: (task: Task) => sum(task.calls, tokensOf),
  Screenshots: (task: Task) => sum(task.calls, screenshotsOf),
};
