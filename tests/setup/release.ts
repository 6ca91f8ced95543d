import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { VERSION } from "#protocol/version.ts";

/** As long as the real version, so that it can take its place inside a binary. */
export const NEXT_VERSION = VERSION.replace(/^\d/, "9");

export function writeRelease(folder, name, bytes) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), bytes);
  writeFileSync(join(folder, "SHA256SUMS"), `${createHash("sha256").update(bytes).digest("hex")}  ${name}\n`);
  return folder;
}

/** Makes a release of a later version from a real binary, in which only the version differs. */
export function writeNextRelease(folder, release, name) {
  const bytes = readFileSync(join(release, name));
  for (const spelling of [`\`${VERSION}\``, `"version": "${VERSION}"`])
    for (let at = bytes.indexOf(spelling); at >= 0; at = bytes.indexOf(spelling, at + 1))
      bytes.write(spelling.replace(VERSION, NEXT_VERSION), at);
  // The compiled code still has the old version. Without its header, V8 goes by the source.
  const header = new Script("").createCachedData().subarray(0, 8);
  for (let at = bytes.indexOf(header); at >= 0; at = bytes.indexOf(header, at + 1)) bytes.fill(0, at, at + 8);
  return writeRelease(folder, name, bytes);
}

/** A folder for the PATH, with all of the system's programs but Node's. */
export function toolsWithoutNode(folder) {
  mkdirSync(folder);
  for (const system of ["/usr/bin", "/bin"])
    for (const name of readdirSync(system))
      if (!/^(node|nodejs|npm|npx)$/.test(name) && existsSync(join(system, name)) && !existsSync(join(folder, name)))
        symlinkSync(join(system, name), join(folder, name));
  return folder;
}
