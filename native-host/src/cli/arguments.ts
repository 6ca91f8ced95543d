/** Which param each positional word is. A line that is right as it stands is always read as it stands. */
import { TabreinError } from "#protocol/errors.ts";
import { refNumber } from "#protocol/target.ts";
import { targetFromString } from "#protocol/target-string.ts";
import { quote } from "#protocol/text.ts";
import type { CommandRow, Field } from "./command-table.ts";

/** What nobody would mean as text or as a file: `#id`, `.class`, `[name=q]`, `ul > li`, `input`, `div.editor`. */
const SELECTOR =
  /^[#.][a-z_\\-][^/]*$|^[\w*-]*(?:#[a-z_]|\[[\w-]+[\]=^$*~|])|\w > \w|^(?:input|textarea|select|div|span|img|form|body)(?:$|[.:]\w)/i;

const NAMES_FIELD = /^(?:label|placeholder|test_?id)=./i;

const FILE = /\.(?:png|jpe?g|pdf|csv|json)$/i;

const isRef = (word: string): boolean => refNumber(word) !== undefined;

/** `@ann` and `said "hi"` are more likely text. */
function isTarget(word: string): boolean {
  const { css, ref, name, words, role } = targetFromString(word);
  return (
    isRef(word) || SELECTOR.test(word) || ([css, ref, name, words].every((kind) => kind === undefined) && role !== word)
  );
}

/** Whether a word can only be meant for this param, wherever it stands. */
function isOnlyFor({ param, choices }: Field, word: string): boolean {
  return choices ? choices.includes(word) : param === "out" && FILE.test(word) && !SELECTOR.test(word);
}

export function usageOf({ name, args, flags, moreArgs = [] }: CommandRow): string {
  const more = flags
    .filter(({ param }) => moreArgs.includes(param))
    .map(({ flag }) => `--${flag} ${flag.toUpperCase()}`);
  return [
    "tabrein",
    name,
    ...args.map(({ flag, kind }) => (kind === "fields" ? "TARGET VALUE …" : flag.toUpperCase())),
    ...more,
  ].join(" ");
}

/** `given` has the params that flags have set. */
export function assignWords(row: CommandRow, allWords: string[], given: string[]): [Field, string][] {
  const isOpen = ({ param }: Field): boolean => !given.includes(param);
  const more = row.flags.filter((field) => row.moreArgs?.includes(field.param) && isOpen(field));
  const assigned: [Field, string][] = [];
  const words = allWords.filter((word) => {
    const index = more.findIndex((field) => isOnlyFor(field, word));
    for (const field of index < 0 ? [] : more.splice(index, 1)) assigned.push([field, word]);
    return index < 0;
  });
  const [first = "", second] = words;
  const slots = [...row.args.filter(isOpen), ...more.filter(({ choices }) => !choices)];
  // `type e1 hello`, `type label=Name hello` and `press e1 Enter`.
  if (slots[1]?.kind === "target" && second !== undefined && !isTarget(second))
    if (isRef(first) || NAMES_FIELD.test(first) || (slots[0]?.param === "key" && isTarget(first)))
      words.splice(0, 2, second, first);
  // In `fill e1 --text hello`, the ref is not the text.
  const hasTwoTargets =
    given.includes("target") && (row.args[0]?.kind === "target" ? isRef(first) : words.length > slots.length);
  for (const [index, word] of words.entries()) {
    const field = slots[index] ?? (/^(?:repeated|fields)$/.test(slots.at(-1)?.kind ?? "") ? slots.at(-1) : undefined);
    if (field?.param === "out" && isTarget(word)) throw strayWord(row, word, given);
    if (field && !hasTwoTargets) assigned.push([field, word]);
    else throw strayWord(row, field ? (words.at(row.args[0]?.kind === "target" ? 0 : -1) ?? word) : word, given);
  }
  return assigned;
}

function strayWord(row: CommandRow, word: string, given: string[]): TabreinError {
  return given.includes("target")
    ? new TabreinError(
        "invalid_params",
        `${row.name} got two targets: ${quote(word, 80)} and a flag`,
        `give one, as in \`${usageOf(row)}\`; --within and --has-text narrow it`,
      )
    : new TabreinError(
        "invalid_params",
        `too many arguments for ${row.name}: ${quote(word, 80)}`,
        `write \`${usageOf(row)}\`, with text of several words in quotes; \`tabrein ${row.name} --help\` shows its flags`,
      );
}
