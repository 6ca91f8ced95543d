/** Other ways in which agents name a command, as they know it from MCP or from other tools. */
import type { CommandRow } from "./command-table.ts";
import { GLOBAL_FLAGS } from "./global-flags.ts";

const DURATION = /^\d[\d.]*(?:ms|s|m)?$/;

const REWRITES: Record<string, (rest: string[]) => string[]> = {
  wait: (rest) => [
    rest.some((word, index) => DURATION.test(word) && !rest[index - 1]?.startsWith("-")) ? "wait-ms" : "wait-for",
  ],
  dblclick: () => ["click", "--click-count", "2"],
  tabs: ([next]) => (next === undefined || next.startsWith("-") ? ["tab", "list"] : ["tab"]),
};

/** For words that could mean several of ours. */
export const MEANINGS: Record<string, string> = {
  close: "`session stop NAME` ends a session, and `tab close` closes one tab",
  is: "`assert TARGET --visible` checks a state",
  submit: "`click` the form's button, or `press Enter`",
  dialog: "pass `--dialog accept` to the action that opens it",
};

const flagsOf = (usage: string): string[] => usage.match(/(?<!\w)-[\w-]+/g) ?? [];

const LEADING = new Map(
  [...Object.keys(GLOBAL_FLAGS), "-s, --session <id>"].flatMap((usage) =>
    flagsOf(usage).map((flag) => [flag, usage.includes("<") ? 2 : 1]),
  ),
);

/** The same line with the command's own name at its start, and the flags that stood before it at its end. */
export function withCommandFirst(argv: string[], rows: CommandRow[]): string[] {
  let at = 0;
  for (let word = argv[0]; word?.startsWith("-"); word = argv[at]) {
    const length = LEADING.get(word.replace(/=.*/s, ""));
    if (length === undefined) return argv;
    at += word.includes("=") ? 1 : length;
  }
  const [typed, ...rest] = argv.slice(at);
  if (typed === undefined) return argv;
  const wanted = typed.replace(/^browser_/, "").replaceAll("_", "-");
  const row = rows.find(
    ({ name, aliases }) => name.replace(" ", "-") === wanted || (!name.includes(" ") && aliases.includes(wanted)),
  );
  const words = row?.name.split(" ") ?? (Object.hasOwn(REWRITES, wanted) ? REWRITES[wanted]?.(rest) : undefined);
  const line = [...(words ?? [typed]), ...rest];
  const end = line.includes("--") ? line.indexOf("--") : line.length;
  return line.toSpliced(end, 0, ...argv.slice(0, at));
}
