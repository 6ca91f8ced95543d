/** Words of a command line that come in pairs. */
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";

export function variablesOf(pairs: string[]): Record<string, string> {
  const values = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name)
      throw new TabreinError(
        "invalid_params",
        `--var ${quote(pair, 40)} has no value`,
        "write it like --var task='Buy milk'",
      );
    if (values.has(name) && values.get(name) !== value)
      throw new TabreinError(
        "invalid_params",
        `--var ${quote(name, 40)} was given twice, with different values`,
        "give it once",
      );
    values.set(name, value);
  }
  return Object.fromEntries(values);
}

export function fieldsOf(words: string[]): { target: string; value: string }[] {
  if (words.length % 2 === 1)
    throw new TabreinError(
      "invalid_params",
      `the last target, ${quote(words.at(-1) ?? "", 80)}, has no value`,
      "give each target one value, with text of several words in quotes; --submit names the button",
    );
  return words.flatMap((target, at) => (at % 2 === 0 ? { target, value: words[at + 1] ?? "" } : []));
}
