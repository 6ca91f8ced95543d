import { constants, copyFileSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { TabreinError } from "../../../extension/src/protocol/errors.ts";
import { quote } from "../../../extension/src/protocol/text.ts";
import { homeFolder } from "./home.ts";
import { errnoOf } from "./records.ts";

/** Writes a file, with its folders, and returns its absolute path. */
export function writeOutput(path: string, content: string | Uint8Array): string {
  const absolute = resolve(path);
  try {
    mkdirSync(dirname(absolute), { recursive: true });
    writeFileSync(absolute, content);
    return absolute;
  } catch (error) {
    throw new TabreinError(
      "invalid_params",
      `cannot write ${quote(absolute)} (${errnoOf(error)})`,
      "name a file that can be written with --out",
    );
  }
}

/** Writes a file that nobody has named. It shows the person's pages, so only they can read it. */
export function writeCapture(kind: string, extension: string, content: string | Uint8Array, home?: string): string {
  const folder = homeFolder("captures", home);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stamp = new Date().toISOString().replace(/[:.]/g, "-");
  return writeOutput(join(folder, `${kind}-${stamp}-${Math.random().toString(36).slice(2, 6)}.${extension}`), content);
}

/** Moves a download to a file or into a folder. A name that the site chose never replaces a file. */
export function moveDownload(from: string, to: string): string {
  const intoFolder = /[/\\]$/.test(to) || statSync(to, { throwIfNoEntry: false })?.isDirectory();
  const path = resolve(intoFolder ? join(to, basename(from)) : to);
  if (path === from) return path;
  try {
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync(from, path, intoFolder ? constants.COPYFILE_EXCL : 0);
  } catch (error) {
    throw new TabreinError(
      "invalid_params",
      `the download cannot be moved to ${quote(path)} (${errnoOf(error)})`,
      `it is still at ${quote(from)}`,
      { path: from },
    );
  }
  rmSync(from);
  return path;
}
