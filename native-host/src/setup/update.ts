import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { clip } from "#protocol/text.ts";
import { homeFolder, tabreinHome } from "../client/home.ts";
import { type Receipt, readReceipt, withReceipt } from "./receipt.ts";
import { isBuiltScript, obtainProgram, underNode } from "./release-source.ts";

export interface Updated {
  previous_version: string;
  version: string;
  changed: boolean;
}

const STEP_MS = 120_000;

/** Lets another version install itself over this one, and keeps the one that it replaces for a rollback. */
export async function update({ from, rollback }: { from?: string; rollback?: boolean }): Promise<Updated> {
  if ((from === undefined) === !rollback)
    throw new TabreinError(
      "invalid_params",
      "update needs either --from or --rollback",
      "--from takes a release's folder or base URL",
    );
  const before = readReceipt();
  if (before.version === undefined)
    throw new TabreinError("not_found", `nothing is installed in ${tabreinHome()}`, "run `tabrein install` first");
  const previous = homeFolder("tabrein-previous");
  if (rollback && !(before.previous_version && existsSync(previous)))
    throw new TabreinError("not_found", "there is no earlier version to go back to", "`update --from` keeps one");

  // In the home, because the system's folder for temporary files may not let programs run.
  const staging = mkdtempSync(join(tabreinHome(), ".update-"));
  try {
    const program = from === undefined ? programIn(previous, before) : await obtainProgram(from, staging);
    const version = versionOf(program);
    const saved = join(staging, "saved");
    for (const name of Object.keys(before.files))
      if (name.startsWith("bin/") && existsSync(join(tabreinHome(), name)))
        cpSync(join(tabreinHome(), name), join(saved, name.slice("bin/".length)));
    installOrRestore(program, () => programIn(saved, before));
    const changed = !isDeepStrictEqual(readReceipt().files, before.files);
    if (changed && existsSync(saved)) {
      rmSync(previous, { recursive: true, force: true, maxRetries: 5 });
      renameSync(saved, previous);
      withReceipt((receipt) => Object.assign(receipt, { previous_version: before.version }));
    }
    return { previous_version: before.version, version, changed };
  } finally {
    rmSync(staging, { recursive: true, force: true, maxRetries: 5 });
  }
}

function programIn(folder: string, { command = [] }: Receipt): string[] {
  const script = join(folder, "tabrein");
  if (!isBuiltScript(script)) return [process.platform === "win32" ? `${script}.exe` : script];
  const [node = ""] = command;
  return command.length > 1 && existsSync(node) ? [node, script] : underNode(script);
}

function versionOf(program: string[]): string {
  try {
    const version = run(program, ["--version"]);
    if (/^\d+\.\d+\.\d+\S*$/.test(version)) return version;
    throw new Error("it prints no version");
  } catch (error) {
    throw new TabreinError(
      "unsupported",
      `the other version does not run on this machine: ${messageOf(error)}`,
      "use the build for this system; nothing was changed",
    );
  }
}

function installOrRestore(program: string[], saved: () => string[]): void {
  const install = ["install", "--renew", "--quiet"];
  try {
    run(program, install);
  } catch (error) {
    let hint = "the version from before is back in place";
    try {
      run(saved(), install);
    } catch {
      hint = "remove the cause, and run `tabrein install`; `tabrein doctor` shows the state";
    }
    throw new TabreinError("unsupported", `the other version could not install itself: ${messageOf(error)}`, hint);
  }
}

function run([program = "", ...words]: string[], args: string[]): string {
  const { error, status, signal, stdout, stderr } = spawnSync(program, [...words, ...args], {
    encoding: "utf8",
    timeout: STEP_MS,
    windowsHide: true,
    env: { ...process.env, TABREIN_HOME: tabreinHome() },
  });
  if (error) throw error;
  if (status !== 0) throw new Error(clip(stderr.trim().split("\n")[0] || `it ended with ${signal ?? status}`, 400));
  return stdout.trim();
}

export function describeUpdate({ previous_version: previous, version, changed }: Updated): string {
  if (!changed) return `Tabrein ${version} is already installed.`;
  return [
    `Tabrein ${version} is installed. \`tabrein update --rollback\` goes back to ${previous}.`,
    "An open browser runs the old extension until you reload Tabrein at chrome://extensions, which ends its sessions.",
  ].join("\n");
}
