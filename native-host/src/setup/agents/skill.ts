import { copyFileSync, existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { hashOfFile, sha256, writeAtomically } from "../atomic-write.ts";
import { installedCommand, readBundledFile, runningProgram, SKILL_FILE } from "../bundled-files.ts";
import { makeFolder, type Receipt, readReceipt, withReceipt } from "../receipt.ts";
import { commandLine, shellWord } from "../shell-word.ts";

export interface SkillOutcome {
  status: "written" | "unchanged" | "kept";
  file: string;
  /** Where a file that somebody else wrote or changed was copied first. */
  backup?: string;
}

/** On Windows, some harnesses run commands in Git's bash and others in PowerShell. */
function inAnyShell(program: string[]): string {
  if (process.platform !== "win32") return commandLine(program);
  const inBash = program.map((word) => shellWord(word.replaceAll("\\", "/"))).join(" ");
  return `\`${inBash}\` in bash, or \`${commandLine(program)}\` in PowerShell`;
}

export function writeSkill(
  file: string,
  program: string[],
  receipt: Receipt,
  keepsEdits: boolean = false,
): SkillOutcome {
  const elsewhere = installedCommand() ? "" : `\nIf \`tabrein\` is not found, run it as: ${inAnyShell(program)}\n`;
  const text = readBundledFile(SKILL_FILE).toString() + elsewhere;
  const [present, wanted] = [hashOfFile(file), sha256(text)];
  const isEdited = present && present !== wanted && present !== receipt.skills[file];
  if (isEdited && keepsEdits && file in receipt.skills) return { status: "kept", file };
  const backup = isEdited ? backUp(file) : undefined;
  makeFolder(dirname(file), receipt);
  writeAtomically(file, text);
  receipt.skills[file] = wanted;
  return { status: present === wanted ? "unchanged" : "written", file, backup };
}

/** Brings installed skills to this version. One that the person changed or removed stays as it is. */
export function renewSkills(program: string[], receipt: Receipt): void {
  for (const [file, hash] of Object.entries(receipt.skills))
    if (hashOfFile(file) === hash) writeSkill(file, program, receipt);
}

/** A package manager updates the `tabrein` that agents run, and knows nothing of the skills that describe it. */
export function renewStaleSkills(): void {
  const { skills, command = [process.execPath, runningProgram()] } = readReceipt();
  const text = readBundledFile(SKILL_FILE).toString();
  const isStale = ([file, hash]: [string, string]): boolean =>
    hashOfFile(file) === hash && !readFileSync(file, "utf8").startsWith(text);
  if (!Object.entries(skills).some(isStale)) return;
  const used = installedCommand();
  if (used && realpathSync(used) === runningProgram()) withReceipt((receipt) => renewSkills(command, receipt));
}

function backUp(file: string): string {
  let backup = `${file}.bak`;
  for (let number = 2; existsSync(backup); number++) backup = `${file}.bak${number}`;
  copyFileSync(file, backup);
  return backup;
}
