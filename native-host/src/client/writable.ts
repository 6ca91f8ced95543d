import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { errnoOf } from "./records.ts";
import { isInside, realPath } from "./workspace.ts";

/**
 * Files that look like plain text or a recipe, but that a build tool, a package manager, Node's test runner or an agent
 * reads as instructions.
 */
const INSTRUCTIONS =
  /^(?:.*(?:requirements|constraints).*\.txt|(?:cmakelists|conanfile|robots|llms|runtime|apt|packages)\.txt|(?:agents?|claude|gemini|qwen|skill|soul|memory|conventions)(?:\.\w+)?\.md|.*[.-](?:instructions|prompt|agent)\.md|(?:.*[_-])?test\.js|test-.*\.js)$/i;

const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

/** Where a path leads once its links are followed, though its last parts may not exist yet. */
function destination(path: string): string {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  } catch (error) {
    throw new TabreinError(
      "invalid_params",
      `${quote(path, 200)} cannot be used (${errnoOf(error)})`,
      "name a plain file in a folder",
    );
  }
  return join(destination(dirname(path)), basename(path));
}

/** The real path of a file that an agent may write: in the workspace, and neither hidden nor a tool's instructions. */
export function writablePath(path: string, workspace: string): string {
  const root = realPath(workspace, "workspace");
  const real = destination(resolve(root, path));
  if (!isInside(root, real))
    throw new TabreinError(
      "permission_denied",
      `${quote(path, 200)} is outside the workspace ${quote(root)}`,
      "name a file inside it",
    );
  const parts = relative(root, real).split(sep);
  if (parts.some((part) => /[:\p{Cc}]/u.test(part) || WINDOWS_DEVICE.test(part)))
    throw new TabreinError(
      "invalid_params",
      `${quote(path, 200)} is not a file name on every system`,
      "choose a plainer name",
    );
  if (
    parts.some((part) => /^\.|^node_modules$/i.test(part)) ||
    parts.at(-2) === "requirements" ||
    INSTRUCTIONS.test(basename(real))
  )
    throw new TabreinError(
      "permission_denied",
      `${quote(path, 200)} is a hidden or configuration file`,
      "name a data file, such as data/results.jsonl",
    );
  return real;
}
