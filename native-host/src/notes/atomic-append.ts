import { closeSync, fstatSync, fsyncSync, ftruncateSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { errnoOf } from "../client/records.ts";

const HEAD_BYTES = 64 * 1024;

function bytesAt(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}

/**
 * Whether the file lacks a final line break, as an editor may leave it. If another writer is in the middle of a line,
 * the file grows, so this waits and checks again.
 */
async function endsMidLine(file: number): Promise<boolean> {
  for (;;) {
    const { size } = fstatSync(file);
    if (size === 0 || bytesAt(file, size - 1, 1).toString() === "\n") return false;
    if (size === 3 && new TextDecoder().decode(bytesAt(file, 0, 3)) === "") return false;
    await sleep(50);
    if (fstatSync(file).size === size) return true;
  }
}

/**
 * Adds a record in one write to a file that is open for appending, so that the records of two writers never mix.
 * `compose` gets the start of the file, and gives the record without its line ending.
 */
export async function appendAtomically(path: string, compose: (head: string) => string): Promise<void> {
  let file: number | undefined;
  try {
    // Validates the record first, so that a refused one leaves no empty file behind.
    compose("");
    mkdirSync(dirname(path), { recursive: true });
    file = openSync(path, "a+");
    const stats = fstatSync(file);
    if (!stats.isFile() || stats.nlink > 1)
      throw new TabreinError("permission_denied", `${quote(path)} is a link or a device`, "name a plain file");
    const head = new TextDecoder().decode(bytesAt(file, 0, HEAD_BYTES));
    if (head.includes("\0"))
      throw new TabreinError(
        "invalid_params",
        `${quote(path)} is not UTF-8 text`,
        "save it as UTF-8, or name a new file",
      );
    const ending = /\r?\n/.exec(head)?.[0] ?? "\n";
    const record = compose(head);
    const bytes = Buffer.from(((await endsMidLine(file)) ? ending : "") + record + ending);
    const written = writeSync(file, bytes);
    if (written < bytes.length) {
      ftruncateSync(file, fstatSync(file).size - written);
      throw new TabreinError(
        "limit_exceeded",
        `there is no room for the record in ${quote(path)}`,
        "free some space; the file is as it was",
      );
    }
    fsyncSync(file);
  } catch (error) {
    if (error instanceof TabreinError) throw error;
    throw new TabreinError(
      "invalid_params",
      `cannot write ${quote(path)} (${errnoOf(error)})`,
      "name a file that can be written",
    );
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
