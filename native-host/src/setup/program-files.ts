import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, sep } from "node:path";
import { isSea } from "node:sea";
import { VERSION } from "#protocol/version.ts";
import { homeFolder, tabreinHome } from "../client/home.ts";
import { REPLACED_SUFFIX, sha256, writeAtomically } from "./atomic-write.ts";
import { bundledFiles, installedCommand, NOTICES_FILE, readBundledFile } from "./bundled-files.ts";
import { makeFolder, type Receipt } from "./receipt.ts";
import { shellWord } from "./shell-word.ts";

export interface ProgramFiles {
  /** The command line that starts the installed program. */
  command: string[];
  /** What the browser launches. */
  host: string;
}

const WINDOWS = process.platform === "win32";
const EXECUTABLE = /^bin\/tabrein(-host)?$/;

/** Copies the program and the extension into `$TABREIN_HOME`, so that they outlive the checkout or the download. */
export function writeProgramFiles(receipt: Receipt): ProgramFiles {
  const home = tabreinHome();
  const program = isSea() && WINDOWS ? "bin/tabrein.exe" : "bin/tabrein";
  const command = [...(isSea() ? [] : [process.execPath]), join(home, program)];
  const bundled = bundledFiles();
  const files = new Map<string, Buffer>();
  // The copy has all the bundled files of the original, so that it can repair the extension and be rolled back to.
  for (const name of isSea() ? [NOTICES_FILE] : bundled) files.set(`bin/${name}`, readBundledFile(name));
  if (isSea()) files.set(program, readFileSync(process.execPath));
  const launcher = launcherFor(command);
  if (launcher) files.set(launcher.name, Buffer.from(launcher.script));
  // The manifest comes last, so that a browser which loads the folder meanwhile finds all that it names.
  const manifest = "extension/manifest.json";
  for (const name of [...bundled.filter((name) => name.startsWith("extension/") && name !== manifest), manifest])
    files.set(name, readBundledFile(name));

  mkdirSync(homeFolder("bin"), { recursive: true, mode: 0o700 });
  for (const [name, content] of files) {
    writeAtomically(join(home, name), content, EXECUTABLE.test(name) ? 0o755 : undefined);
    receipt.files[name] = sha256(content);
  }
  const outdated = Object.keys(receipt.files).filter((name) => !files.has(name));
  for (const name of [...outdated, ...replacedPrograms()]) {
    try {
      removeHomeFile(name);
      delete receipt.files[name];
    } catch {
      // On Windows it may still be running. The next install tries again.
    }
  }
  const written = { command, host: join(home, launcher?.name ?? program) };
  Object.assign(receipt, { version: VERSION, ...written });
  return written;
}

/** A browser that was started from the desktop has neither the shell's PATH nor its TABREIN_HOME. */
export function shellLauncher(command: string[]): string {
  const lines = [
    "#!/bin/sh",
    `export TABREIN_HOME=${shellWord(tabreinHome())}`,
    // Otherwise glibc keeps the memory of the 64 KiB buffers in which a large message has arrived.
    "export MALLOC_MMAP_THRESHOLD_=32768",
    `exec ${command.map(shellWord).join(" ")} "$@"`,
  ];
  return `${lines.join("\n")}\n`;
}

function launcherFor(command: string[]): { name: string; script: string } | undefined {
  if (!WINDOWS) return { name: "bin/tabrein-host", script: shellLauncher(command) };
  if (isSea()) return undefined;
  // The file is UTF-8, and chcp would swallow the browser's first message unless its stdin is redirected.
  const lines = ["@echo off", "chcp 65001 <nul >nul", `"${process.execPath.replaceAll("%", "%%")}" "%~dp0tabrein" %*`];
  return { name: "bin/tabrein-host.cmd", script: `${lines.join("\r\n")}\r\n` };
}

export function replacedPrograms(): string[] {
  const there = lstatSync(homeFolder("bin"), { throwIfNoEntry: false }) ? readdirSync(homeFolder("bin")) : [];
  return there
    .filter((name) => name.startsWith("tabrein.exe.") && name.endsWith(REPLACED_SUFFIX))
    .map((name) => `bin/${name}`);
}

/** Removes a file by its path below the home, and the folders that this leaves empty. */
export function removeHomeFile(name: string): void {
  const home = tabreinHome();
  const path = join(home, name);
  if (!path.startsWith(home + sep)) return;
  rmSync(path, { force: true });
  let folder = dirname(path);
  while (folder !== home && removeIfEmpty(folder)) folder = dirname(folder);
}

export function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

/** Puts the program where most shells look, unless something else has the name. */
export function linkProgram(program: string, receipt: Receipt): void {
  if (WINDOWS || !(isSea() || (receipt.link ?? !installedCommand()))) return;
  const link = join(homedir(), ".local", "bin", "tabrein");
  try {
    if (!lstatSync(link, { throwIfNoEntry: false })) {
      makeFolder(dirname(link), receipt);
      symlinkSync(program, link);
    }
    if (readlinkSync(link) === program) receipt.link = link;
  } catch {
    // The link is a convenience: without it, `install` prints how to put the program on the PATH.
  }
}
