import { createHash, randomBytes } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { knownBrowsers } from "../client/records.ts";

/** macOS allows 104 bytes with the closing zero, Linux 108. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Makes a folder that only this user can enter, and refuses one that somebody else has put there. */
export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  if (process.getuid && lstatSync(path).uid !== process.getuid()) throw new Error(`${path} belongs to another user`);
  chmodSync(path, 0o700);
}

/** The same for every host of one browser. It never depends on TMPDIR, which agents and browsers often do not share. */
export function socketPath(run: string, browserId: string): string {
  if (process.platform === "win32") return pipeName(run, browserId);
  const usual = join(run, `${browserId}.sock`);
  if (Buffer.byteLength(usual) <= MAX_SOCKET_PATH_BYTES) return usual;
  const folder = `/tmp/tabrein-${process.getuid?.()}`;
  makePrivateFolder(folder);
  return join(folder, `${createHash("sha256").update(usual).digest("hex").slice(0, 24)}.sock`);
}

/**
 * Named pipes share one namespace across all users, so the name is random: nobody must be able to create it before the
 * host does.
 */
function pipeName(run: string, browserId: string): string {
  const earlier = knownBrowsers(run).find(({ id }) => id === browserId);
  return earlier?.socket ?? `\\\\.\\pipe\\tabrein-${randomBytes(16).toString("hex")}`;
}

/** A named pipe is not a file, and disappears when its process ends. */
export function removeSocket(path: string): void {
  if (process.platform !== "win32") rmSync(path, { force: true });
}

/** A named pipe has no mode. By default only its creator and administrators may write to it. */
export function restrictSocket(path: string): void {
  if (process.platform !== "win32") chmodSync(path, 0o600);
}
