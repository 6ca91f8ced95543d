import {
  accessSync,
  constants,
  copyFileSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import type { OutputFile } from "#protocol/client-side.ts";
import type { TableResult } from "#protocol/commands/table.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Params } from "#protocol/messages.ts";
import { quote } from "#protocol/text.ts";
import { homeFolder } from "./home.ts";
import { prune } from "./prune.ts";
import { errnoOf } from "./records.ts";

/** The names that `writeCapture` gives. A file that someone has named themselves has none of them. */
const CAPTURE_NAME = /-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z-[a-z\d]{1,4}\.\w+$/;
const FAILURE_NAME = new RegExp(`^failure${CAPTURE_NAME.source}`);

/**
 * Writes the file that a command declares, and gives the result with the file's path in place of its content. `check`
 * has already passed `path`, and is asked again about a file name that the site has chosen.
 */
export async function saveResult(
  result: Params,
  file: OutputFile,
  path: string | undefined,
  check: (path: string) => string,
): Promise<Params> {
  const { field, format, onlyOnce } = file;
  const defaultName = file.defaultName?.(result);
  if (path === undefined && defaultName === undefined) return result;
  const { [field ?? ""]: own, ...rest } = result;
  const value = field === undefined ? result : own;
  if (format === "download") return { ...result, path: moveDownload(String(value), path ?? "", check) };
  const content = await contentOf(value, format, result, path);
  const kept = format === "flow" ? result : field === undefined ? {} : rest;
  try {
    return {
      path: path === undefined ? writeCapture(defaultName ?? "", content) : writeOutput(path, content),
      ...kept,
    };
  } catch (error) {
    if (!onlyOnce || path === undefined) throw error;
    const instead = writeCapture(defaultName ?? basename(path), content);
    throw new TabreinError("invalid_params", messageOf(error), `it was written to ${quote(instead)} instead`, {
      path: instead,
    });
  }
}

async function contentOf(
  value: unknown,
  format: OutputFile["format"],
  result: Params,
  path: string | undefined,
): Promise<string | Uint8Array> {
  if (format === "flow")
    return (await import("../flows/flow-text.ts")).flowText(value as object, result.variables as string[], path);
  if (format === "table") return (await import("./table-file.ts")).tableFile(result as TableResult, path ?? "");
  if (format === "value") return (await import("./table-file.ts")).valueFile(value, path ?? "");
  if (format === "json") return `${JSON.stringify(value, null, 2)}\n`;
  return Buffer.from(String(value), format === "base64" ? "base64" : "utf8");
}

/** Writes a file, with its folders, and returns its absolute path. A write that fails leaves the path as it was. */
export function writeOutput(path: string, content: string | Uint8Array): string {
  const absolute = resolve(path);
  try {
    mkdirSync(dirname(absolute), { recursive: true });
    const existing = statSync(absolute, { throwIfNoEntry: false });
    // A rename would get past a file's write protection.
    if (existing) accessSync(absolute, constants.W_OK);
    // A pipe or a device, such as /dev/stdout, cannot be replaced.
    if (existing && !existing.isFile()) writeFileSync(absolute, content);
    else replaceFile(existing ? realpathSync(absolute) : absolute, content, existing?.mode);
    return absolute;
  } catch (error) {
    throw writeError(absolute, error);
  }
}

/** Set-up's `writeAtomically` would load `node:crypto`, which slows every call of the CLI. */
function replaceFile(path: string, content: string | Uint8Array, mode: number | undefined): void {
  const tempPath = join(dirname(path), `.tabrein-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    writeFileSync(tempPath, content, { mode, flag: "wx" });
    renameSync(tempPath, path);
  } finally {
    rmSync(tempPath, { force: true });
  }
}

function writeError(path: string, error: unknown): TabreinError {
  const code = errnoOf(error);
  const isFull = code === "ENOSPC" || code === "EDQUOT";
  return new TabreinError(
    "invalid_params",
    `cannot write ${quote(path)}${isFull ? ": the disk is full" : ""} (${code})`,
    isFull ? "free some space, or name a file on another disk" : "name a file that can be written with --out",
  );
}

/**
 * Writes a file to the captures folder, for when no path was given. It shows the person's pages, so only they can read
 * it. The oldest captures make way for it.
 */
export function writeCapture(fileName: string, content: string | Uint8Array): string {
  const { name, ext } = parse(fileName);
  const folder = homeFolder("captures");
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw writeError(folder, error);
  }
  const stamp = new Date().toISOString().replace(/[:.]/g, "-");
  const path = writeOutput(join(folder, `${name}-${stamp}-${Math.random().toString(36).slice(2, 6)}${ext}`), content);
  prune(folder, { names: FAILURE_NAME, files: LIMITS.failureScreenshots, bytes: LIMITS.captureBytes });
  prune(folder, { names: CAPTURE_NAME, files: LIMITS.captureFiles, bytes: LIMITS.captureBytes });
  return path;
}

/** Moves a download to a file or into a folder. A name that the site chose never replaces a file. */
export function moveDownload(from: string, to: string, check: (path: string) => string): string {
  const intoFolder = /[/\\]$/.test(to) || statSync(to, { throwIfNoEntry: false })?.isDirectory();
  const path = resolve(intoFolder ? join(to, basename(from)) : to);
  if (path === from) return path;
  try {
    check(path);
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync(from, path, intoFolder ? constants.COPYFILE_EXCL : 0);
  } catch (error) {
    const isRefused = error instanceof TabreinError;
    throw new TabreinError(
      isRefused ? error.code : "invalid_params",
      `the download cannot be moved${isRefused ? `: ${error.message}` : ` to ${quote(path)} (${errnoOf(error)})`}`,
      `it is still at ${quote(from)}`,
      { path: from },
    );
  }
  rmSync(from);
  return path;
}
