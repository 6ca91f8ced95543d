import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, isAbsolute, join, relative, resolve, sep } from "node:path";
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

/**
 * Reads files, and the files of folders, for a page. Links are followed first, so that none can lead out of the workspace.
 * `check` throws for a path that may not be read, and gives the one to read.
 */
export function readUploads(
  paths: string[],
  workspace: string,
  check: (path: string) => string = (path) => path,
): UploadedFile[] {
  const root = realPath(workspace, "workspace");
  const files: { name: string; path?: string; real: string; size: number }[] = [];
  const add = (path: string, inFolder: string | undefined): void => {
    const real = realPath(check(path), "file");
    if (!isInside(root, real)) {
      throw new TabreinError(
        "permission_denied",
        `${quote(path)} is outside the workspace ${quote(root)}`,
        "copy it into the workspace, or name another with --workspace",
      );
    }
    const [stats, name] = [statSync(real), basename(resolve(path))];
    const own = inFolder === undefined ? name : `${inFolder}/${name}`;
    if (stats.isDirectory()) for (const entry of readdirSync(real).sort()) add(join(path, entry), own);
    else if (!stats.isFile())
      throw new TabreinError("invalid_params", `${quote(path)} is not a file`, "name a file or a folder");
    else if (files.push({ name, path: inFolder && own, real, size: stats.size }) > LIMITS.uploadFiles)
      throw new TabreinError(
        "limit_exceeded",
        `there are more than ${LIMITS.uploadFiles} files`,
        "upload fewer at a time",
      );
  };
  for (const path of paths) add(path, undefined);
  if (files.length === 0 && paths[0] !== undefined)
    throw new TabreinError("invalid_params", `the folder ${quote(paths[0])} has no files`, "name one that has some");
  if (files.reduce((sum, { size }) => sum + size, 0) > LIMITS.uploadBytes) {
    throw new TabreinError(
      "limit_exceeded",
      `the files have more than ${LIMITS.uploadBytes / 2 ** 20} MiB`,
      "upload fewer at a time, or ask the person to do it",
    );
  }
  return files.map(({ name, path, real }) => ({
    name,
    ...(path && { path }),
    type: mime.getType(name) ?? "",
    data: readFileSync(real, "base64"),
  }));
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
