import { createHash } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";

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
  const usual = join(run, `${browserId}.sock`);
  if (Buffer.byteLength(usual) <= MAX_SOCKET_PATH_BYTES) return usual;
  const folder = `/tmp/tabrein-${process.getuid?.()}`;
  makePrivateFolder(folder);
  return join(folder, `${createHash("sha256").update(usual).digest("hex").slice(0, 24)}.sock`);
}
