import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { relative, resolve, sep } from "node:path";
import { TabreinError } from "../../../extension/src/protocol/errors.ts";
import type { Params } from "../../../extension/src/protocol/frames.ts";
import { quote } from "../../../extension/src/protocol/text.ts";
import { isInside, realPath } from "../client/workspace.ts";
import { writablePath } from "../client/writable.ts";

const SECRET_PREFIX = "TABREIN_SECRET_";

const PICTURES = /\.(?:png|jpe?g|pdf)$/i;
const DATA = /\.(?:json|har|html?|ya?ml|txt)$/i;

const USES_WORKSPACE = /^tool\.(?:upload|note|append|sources)$/;

/**
 * An agent that has only these tools must not get a shell's reach through them: its files stay in the workspace, it
 * uploads no hidden ones, replaces none but pictures,
 * and of the environment it can use only what was put there for it.
 */
export function confineTo(given: string | undefined): (method: string, params: Params) => Params {
  function workspace(): string {
    // Some clients start their servers in the home folder or at the root.
    if (given === undefined && isInside(process.cwd(), homedir()))
      throw new TabreinError(
        "permission_denied",
        "this server has no workspace for files",
        "ask the person to add `--workspace FOLDER` to its configuration",
      );
    return resolve(given ?? ".");
  }

  function output(method: string, path: unknown): string {
    const real = writablePath(String(path), workspace());
    const isPicture = method === "tool.screenshot" || method === "tool.pdf";
    if (method !== "tool.download" && !(isPicture ? PICTURES : DATA).test(real))
      throw new TabreinError(
        "permission_denied",
        `${quote(String(path), 200)} is not a name for this kind of file`,
        `end it in ${isPicture ? ".png, .jpg or .pdf" : ".json, .har, .html, .yaml or .txt"}`,
      );
    if (!isPicture && existsSync(real) && !statSync(real).isDirectory())
      throw new TabreinError("permission_denied", `${quote(String(path), 200)} exists`, "name a new file");
    return /[/\\]$/.test(String(path)) ? `${real}/` : real;
  }

  function upload(path: unknown): string {
    const [root, named] = [realPath(workspace(), "workspace"), resolve(workspace(), String(path))];
    const real = realPath(named, "file");
    const isHidden = relative(root, real)
      .split(sep)
      .some((part) => part.startsWith("."));
    if (isInside(root, real) && !isHidden) return named;
    throw new TabreinError(
      "permission_denied",
      `${quote(String(path), 200)} is ${isInside(root, real) ? "a hidden file" : `outside the workspace ${quote(root)}`}`,
      "ask the person to copy it into the workspace under a plain name, or to upload it: `request-help`",
    );
  }

  return (method, { workspace: _, ...params }) => {
    if (params.value_env !== undefined && !String(params.value_env).startsWith(SECRET_PREFIX))
      throw new TabreinError(
        "permission_denied",
        `value_env takes only variables whose names start with ${SECRET_PREFIX}`,
        "ask the person to set one in the server's configuration, or to type the value: `request-help`",
      );
    for (const name of ["out", "har"]) if (params[name] !== undefined) params[name] = output(method, params[name]);
    if (method === "tool.upload" && params.file !== undefined) params.file = [params.file].flat().map(upload);
    return USES_WORKSPACE.test(method) ? { ...params, workspace: workspace() } : params;
  };
}
