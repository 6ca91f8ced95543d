import { createHash } from "node:crypto";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

/** Ends the name of a program that was moved out of the way while it ran. */
export const SET_ASIDE = ".replaced";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

export function hashOfFile(path: string): string | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? sha256(readFileSync(path)) : undefined;
}

/**
 * Gives a file new content in one step, so that a reader or a failure never meets half of it. A symbolic link stays
 * one, the file keeps its mode unless one is given, and a file that already has the content is left alone.
 */
export function writeWhole(path: string, content: string | Uint8Array, mode?: number): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && readFileSync(path).equals(typeof content === "string" ? Buffer.from(content) : content)) {
    if (mode !== undefined) chmodSync(path, mode);
    return;
  }
  const target = existing ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, content, { mode: mode ?? existing?.mode });
    if (existing) chmodSync(draft, mode ?? existing.mode);
    moveOver(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

function moveOver(draft: string, target: string): void {
  try {
    renameSync(draft, target);
  } catch (error) {
    if (process.platform !== "win32" || !target.endsWith(".exe") || !existsSync(target)) throw error;
    // Windows lets a running program be renamed, but neither replaced nor deleted.
    const aside = `${target}.${Date.now()}${SET_ASIDE}`;
    renameSync(target, aside);
    try {
      renameSync(draft, target);
    } catch (second) {
      renameSync(aside, target);
      throw second;
    }
  }
}
