/** The options of either tool that may stand before the command and take a value. */
const OPTIONS_WITH_VALUE = ["-s", "--session", "--browser", "--run-id", "--cdp", "--timeout", "--max-output"];

/** The command in a call's words, such as `click`. */
export function commandName(words: string[]): string {
  if (words.includes("--help") || words.includes("-h")) return "help";
  const isCommand = (word: string, index: number) =>
    !word.startsWith("-") && !OPTIONS_WITH_VALUE.includes(words[index - 1] ?? "");
  return words.find(isCommand) ?? words[0] ?? "help";
}
