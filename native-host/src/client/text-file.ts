import { closeSync, openSync, readSync, statSync } from "node:fs";
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { errnoOf } from "./records.ts";
import { realPath } from "./workspace.ts";

/** The text of a file that a person or an agent has written, with `\n` for each line break. `-` is stdin. */
export function readTextFile(path: string, what: string, maxBytes: number): string {
  const name = path === "-" ? "stdin" : quote(path);
  const real = path === "-" ? undefined : realPath(path, what);
  if (real && statSync(real).isDirectory())
    throw new TabreinError("invalid_params", `${name} is a folder`, `name the ${what}'s file`);
  const bytes = readAtMost(real, maxBytes + 1, name);
  if (bytes.length > maxBytes)
    throw new TabreinError("limit_exceeded", `${name} has more than ${maxBytes} bytes`, `split the ${what}`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new TabreinError("invalid_params", `${name} is not UTF-8 text`, 'save it as UTF-8 (in Excel, "CSV UTF-8")', {
      file: path,
    });
  }
}

/** A pipe or a device has no size, and may have no end. */
function readAtMost(path: string | undefined, maxBytes: number, name: string): Buffer {
  const buffer = Buffer.allocUnsafeSlow(maxBytes);
  let [file, length] = [0, 0];
  try {
    if (path !== undefined) file = openSync(path, "r");
    for (let read = 1; read > 0 && length < maxBytes; length += read)
      read = readSync(file, buffer, length, maxBytes - length, null);
    return buffer.subarray(0, length);
  } catch (error) {
    throw new TabreinError(
      "invalid_params",
      `${name} cannot be read (${errnoOf(error)})`,
      "name a file that you may read",
    );
  } finally {
    if (file !== 0) closeSync(file);
  }
}
