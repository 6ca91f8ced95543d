import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { type Harness, harnesses } from "./harnesses.ts";

export interface ChoiceFlags {
  harness?: string[];
  all?: boolean;
  mcp?: boolean;
  yes?: boolean;
}

export interface Choice {
  chosen: Harness[];
  mcp: boolean;
  /** A skill that the person has edited stays. */
  keepsEdits?: boolean;
}

const SPELLINGS = new Map([
  ["claude", "claude-code"],
  ["vscode", "copilot"],
  ["vscodecopilot", "copilot"],
]);

/** Which harnesses to set up: those that the flags name, or else those that the person picks. */
export async function choose({ harness = [], all, mcp = false, yes }: ChoiceFlags, mayAsk: boolean): Promise<Choice> {
  const known = harnesses();
  const hint = `name them with --harness (${known.map(({ id }) => id).join(", ")})`;
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const named = harness
    .flatMap((list) => list.split(","))
    .map((word) => {
      const wanted = letters(SPELLINGS.get(letters(word)) ?? word);
      const found = known.find(({ id, name }) => letters(id) === wanted || letters(name) === wanted);
      if (!found) throw new TabreinError("invalid_params", `there is no harness ${quote(word, 60)}`, hint);
      return found;
    });
  if (all || named.length > 0) return { chosen: all ? known : [...new Set(named)], mcp };
  const detected = known.filter((candidate) => candidate.detected);
  if (yes && detected.length > 0) return { chosen: detected, mcp };
  if (yes) throw new TabreinError("not_found", "no agent harness was found in your home folder", hint);
  if (mayAsk) return ask(known, mcp);
  throw new TabreinError("invalid_params", "no harness was chosen", `${hint}; -y takes those that are found here`);
}

async function ask(known: Harness[], mcp: boolean): Promise<Choice> {
  const { confirm, isCancel, multiselect } = await import("@clack/prompts");
  const cancelled = new TabreinError("cancelled", "the set-up was cancelled", "nothing was changed");
  // When stdin ends, no answer comes, and the process just exits.
  process.exitCode = 1;
  const chosen = await multiselect({
    message: "Which agents should use Tabrein?",
    options: known.map((harness) => ({
      value: harness,
      label: harness.name,
      hint: harness.detected ? "found" : undefined,
    })),
    required: false,
    initialValues: known.filter(({ detected }) => detected),
  });
  if (isCancel(chosen)) throw cancelled;
  const withMcp = mcp || (await confirm({ message: "Also add Tabrein as an MCP server?", initialValue: false }));
  if (isCancel(withMcp)) throw cancelled;
  process.exitCode = 0;
  return { chosen, mcp: withMcp };
}
