import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, isAbsolute, relative, resolve, sep } from "node:path";
import mime from "mime";
import type { UploadedFile } from "#protocol/commands/files.ts";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { quote } from "#protocol/text.ts";
import { errnoOf } from "./records.ts";

export function isInside(folder: string, path: string): boolean {
  const relativePath = relative(folder, path);
  return relativePath !== ".." && !relativePath.startsWith(`..${sep}`) && !isAbsolute(relativePath);
}

/** Reads files for a page. Links are followed first, so that none can lead out of the workspace. */
export function readUploads(paths: string[], workspace: string): UploadedFile[] {
  const root = realPath(workspace, "workspace");
  const files = paths.map((path) => {
    const real = realPath(path, "file");
    if (!isInside(root, real)) {
      throw new TabreinError(
        "permission_denied",
        `${quote(path)} is outside the workspace ${quote(root)}`,
        "copy it into the workspace, or name another with --workspace",
      );
    }
    const stats = statSync(real);
    if (!stats.isFile())
      throw new TabreinError("invalid_params", `${quote(path)} is not a file`, "name each file with its own --file");
    return { name: basename(path), real, size: stats.size };
  });
  if (files.reduce((sum, { size }) => sum + size, 0) > LIMITS.uploadBytes) {
    throw new TabreinError(
      "limit_exceeded",
      `the files have more than ${LIMITS.uploadBytes / 2 ** 20} MiB`,
      "upload fewer at a time, or ask the person to do it",
    );
  }
  return files.map(({ name, real }) => ({ name, type: mime.getType(name) ?? "", data: readFileSync(real, "base64") }));
}

export function realPath(path: string, what: string): string {
  try {
    return realpathSync(resolve(path));
  } catch (error) {
    const missing = errnoOf(error) === "ENOENT";
    throw new TabreinError(
      missing ? "not_found" : "invalid_params",
      `the ${what} ${quote(path)} ${missing ? "does not exist" : `cannot be read (${errnoOf(error)})`}`,
      `a relative path starts from ${quote(process.cwd())}`,
    );
  }
}
