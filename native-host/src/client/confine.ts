import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { relative, resolve, sep } from "node:path";
import type { OutputFile } from "#protocol/client-side.ts";
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import type { CallOptions } from "./connection.ts";
import { isInside, realPath } from "./workspace.ts";
import { writablePath } from "./writable.ts";

/** Limits on the files and the environment that a command may use. Each method throws when it refuses. */
export interface Confinement {
  workspace(): string;
  /** Gives the path to read. */
  input(path: string): string;
  /** Gives the path to write. */
  output(path: string, file: OutputFile): string;
  variable(name: string): void;
}

export interface PerformOptions extends CallOptions {
  confinement?: Confinement;
}

const SECRET_PREFIX = "TABREIN_SECRET_";

const PICTURES = /\.(?:png|jpe?g|pdf|webm)$/i;
const DATA = /\.(?:json|csv|har|html?|ya?ml|txt)$/i;

/** Only a picture, a PDF or a video may take the place of a file that exists. */
export function mayReplace({ format }: OutputFile): boolean {
  return format === "base64";
}

/**
 * An agent that has only the MCP tools must not get the access of a shell through them, or through a recipe. Its files stay in the
 * workspace, it uploads no hidden file, and it can use only the environment variables that were set for it.
 */
export function confineTo(given: string | undefined): Confinement {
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

  function output(path: string, file: OutputFile): string {
    const real = writablePath(path, workspace());
    const isPicture = mayReplace(file);
    if (file.format !== "download" && !(isPicture ? PICTURES : DATA).test(real))
      throw new TabreinError(
        "permission_denied",
        `${quote(path, 200)} is not a name for this kind of file`,
        `end it in ${isPicture ? ".png, .jpg, .pdf or .webm" : ".json, .csv, .har, .html, .yaml or .txt"}`,
      );
    if (!isPicture && existsSync(real) && !statSync(real).isDirectory())
      throw new TabreinError(
        "permission_denied",
        `${quote(path, 200)} exists`,
        "it is not replaced; call again with a new name",
      );
    return /[/\\]$/.test(path) ? `${real}/` : real;
  }

  function input(path: string): string {
    const [root, named] = [realPath(workspace(), "workspace"), resolve(workspace(), path)];
    const real = realPath(named, "file");
    const isHidden = relative(root, real)
      .split(sep)
      .some((part) => part.startsWith("."));
    if (isInside(root, real) && !isHidden) return named;
    throw new TabreinError(
      "permission_denied",
      `${quote(path, 200)} is ${isInside(root, real) ? "a hidden file" : `outside the workspace ${quote(root)}`}`,
      "ask the person to copy it into the workspace under a plain name, or to upload it: `request-help`",
    );
  }

  function variable(name: string): void {
    if (!name.startsWith(SECRET_PREFIX))
      throw new TabreinError(
        "permission_denied",
        `only environment variables whose names start with ${SECRET_PREFIX} can be read here`,
        "ask the person to set one, for MCP in the server's configuration, or to type the value: `request-help`",
      );
  }

  return { workspace, output, input, variable };
}
