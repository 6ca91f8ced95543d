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

/** The suffix given to a running program that was renamed so that it could be replaced. */
export const REPLACED_SUFFIX = ".replaced";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

export function hashOfFile(path: string): string | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? sha256(readFileSync(path)) : undefined;
}

/**
 * Gives a file new content in one step, so that neither a reader nor a crash finds it half written. A symbolic link
 * stays one, the file keeps its mode unless one is given, and a file that already has the content is left alone.
 */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && readFileSync(path).equals(typeof content === "string" ? Buffer.from(content) : content)) {
    if (mode !== undefined) chmodSync(path, mode);
    return;
  }
  const target = existing ? realpathSync(path) : path;
  const tempPath = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(tempPath, content, { mode: mode ?? existing?.mode });
    if (existing) chmodSync(tempPath, mode ?? existing.mode);
    moveOver(tempPath, target);
  } finally {
    rmSync(tempPath, { force: true });
  }
}

function moveOver(tempPath: string, target: string): void {
  try {
    renameSync(tempPath, target);
  } catch (error) {
    if (process.platform !== "win32" || !target.endsWith(".exe") || !existsSync(target)) throw error;
    // Windows lets a running program be renamed, but neither replaced nor deleted.
    const replaced = `${target}.${Date.now()}${REPLACED_SUFFIX}`;
    renameSync(target, replaced);
    try {
      renameSync(tempPath, target);
    } catch (second) {
      renameSync(replaced, target);
      throw second;
    }
  }
}
