import { existsSync } from "node:fs";
import { join } from "node:path";
import { isSea } from "node:sea";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { runningProgram, SKILL_FILE } from "../bundled-files.ts";
import { type Receipt, readReceipt, withReceipt } from "../receipt.ts";
import type { Choice } from "./choose.ts";
import { type Harness, harnesses } from "./harnesses.ts";
import { addMcpEntry, type McpOutcome } from "./mcp-entry.ts";
import { type SkillOutcome, writeSkill } from "./skill.ts";

export interface HarnessState {
  id: string;
  name: string;
  detected: boolean;
  installed: boolean;
  skill?: string;
  mcp_file: string;
}

export interface HarnessOutcome {
  id: string;
  name: string;
  skill?: SkillOutcome;
  mcp?: McpOutcome;
}

const skillFile = ({ skills }: Harness): string | undefined => skills && join(skills, "tabrein", SKILL_FILE);

const hadEntry = ({ mcp }: Harness, receipt: Receipt): boolean =>
  [...receipt.mcp, ...receipt.mcp_lines].some(({ file }) => file === mcp.file);

/** Those that Tabrein has written something for, whether or not that is still there. */
export function earlierHarnesses(): Harness[] {
  const receipt = readReceipt();
  return harnesses().filter((harness) => (skillFile(harness) ?? "") in receipt.skills || hadEntry(harness, receipt));
}

export function listHarnesses(): HarnessState[] {
  return harnesses().map((harness) => ({
    id: harness.id,
    name: harness.name,
    detected: harness.detected,
    installed: harness.skills ? existsSync(skillFile(harness) ?? "") : hadEntry(harness, readReceipt()),
    skill: skillFile(harness),
    mcp_file: harness.mcp.file,
  }));
}

export function describeHarnesses(states: HarnessState[]): string {
  const state = ({ installed, detected }: HarnessState): string => (installed ? "installed" : detected ? "found" : "-");
  return states
    .map((row) => `${row.id.padEnd(16)}${row.name.padEnd(17)}${state(row).padEnd(11)}${row.skill ?? row.mcp_file}`)
    .join("\n");
}

export function installSkill({ chosen, mcp, keepsEdits }: Choice): HarnessOutcome[] {
  try {
    return withReceipt((receipt) => {
      // An agent that was started from the desktop has no shell PATH. The installed copy outlives a checkout.
      const program = receipt.command ?? [...(isSea() ? [] : [process.execPath]), runningProgram()];
      return chosen.map((harness): HarnessOutcome => {
        const file = skillFile(harness);
        return {
          ...{ id: harness.id, name: harness.name },
          ...(file && { skill: writeSkill(file, program, receipt, keepsEdits) }),
          ...((mcp || !file) && { mcp: addMcpEntry(harness.mcp, program, receipt) }),
        };
      });
    });
  } catch (error) {
    throw new TabreinError(
      "permission_denied",
      `cannot install the skill: ${messageOf(error)}`,
      "make that path a folder that you can write to, and run this again",
    );
  }
}

const SKILL_WORDS = {
  written: "was written to",
  unchanged: "is up to date in",
  kept: "stays as you have edited it in",
};

export function describeSkills(outcomes: HarnessOutcome[]): string[] {
  return outcomes.flatMap(({ name, skill, mcp }) =>
    [
      skill && `the skill ${SKILL_WORDS[skill.status]} ${skill.file}`,
      skill?.backup && `the file that was there is now ${skill.backup}`,
      mcp && describeMcp(mcp),
    ].flatMap((line) => (line ? `${name}: ${line}` : [])),
  );
}

function describeMcp(mcp: McpOutcome): string {
  switch (mcp.status) {
    case "added":
      return `the MCP server was added to ${mcp.file}`;
    case "unchanged":
      return `the MCP server is already in ${mcp.file}`;
    default:
      return `${mcp.file} was not changed: ${mcp.reason}. ${mcp.status === "kept" ? "A fresh one would be" : "Add this to it"}:\n\n${mcp.snippet}\n`;
  }
}
