/** Checks the files of a request, and hands them to a page script, which keeps them for the next upload or paste. */
import type { UploadedFile } from "#protocol/commands/files.ts";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { quote } from "#protocol/text.ts";
import { base64Size } from "../base/base64.ts";
import type { Progress } from "../base/progress.ts";
import type { Frame } from "../cdp/frame.ts";

/** A multiple of 4, so that each piece is base64 by itself. */
const PIECE = 1024 * 1024;

async function byteSize({ name, data }: UploadedFile, progress: Progress): Promise<number> {
  const body = data.slice(0, -2);
  let isBase64 = data.length % 4 === 0 && !/[^A-Za-z\d+/=]|=[^=]/.test(data.slice(-2));
  for (let at = 0; isBase64 && at < body.length; at += PIECE) {
    // Other agents' requests come in between.
    if (at > 0) await progress.sleep(0);
    isBase64 = !/[^A-Za-z\d+/]/.test(body.slice(at, at + PIECE));
  }
  if (!isBase64) {
    throw new TabreinError(
      "invalid_params",
      `the data of ${quote(name, 80)} is not base64`,
      "encode the file's bytes, with padding and without line breaks",
    );
  }
  return base64Size(data);
}

export async function checkFiles(
  files: UploadedFile[],
  progress: Progress,
): Promise<{ name: string; byte_size: number }[]> {
  const given = await Promise.all(
    files.map(async (file) => ({ name: file.name, byte_size: await byteSize(file, progress) })),
  );
  if (given.reduce((sum, file) => sum + file.byte_size, 0) <= LIMITS.uploadBytes) return given;
  throw new TabreinError(
    "limit_exceeded",
    `the files have more than ${LIMITS.uploadBytes / 2 ** 20} MiB`,
    "upload fewer at a time, or ask the person to do it",
  );
}

export async function stageFiles(files: UploadedFile[], frame: Frame, progress: Progress): Promise<void> {
  for (const [index, { name, type, path, data }] of files.entries())
    for (let at = 0; at === 0 || at < data.length; at += PIECE) {
      const piece = { index, name, type, path, base64: data.slice(at, at + PIECE), isFirst: index + at === 0 };
      await frame.call("stageFile", piece, progress);
    }
}
