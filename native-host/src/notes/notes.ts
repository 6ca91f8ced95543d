import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ParamsOf, ResultOf } from "#protocol/command.ts";
import type { note, sources } from "#protocol/commands/research.ts";
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { parseWebUrl } from "#protocol/url.ts";
import { writablePath } from "../client/writable.ts";
import { checkRecord, plainText } from "./append.ts";
import { appendAtomically } from "./atomic-append.ts";

/** A note begins with `## <time> · <address>`. The list of sources is these lines, so it cannot drift from the notes. */
const HEADING = /^## (\d{4}-\d\d-\d\dT\S+) · <?(https?:[^\s>]+)/gm;

function fileOf(topic: string, workspace: string): string {
  const name = topic
    .normalize()
    .trim()
    .replace(/\.md$/i, "")
    .replace(/[\s<>:"|?*]+/g, "-");
  if (!/^[\p{L}\p{N}][^/\\\p{C}]*$/u.test(name) || Buffer.byteLength(name) > 200)
    throw new TabreinError(
      "invalid_params",
      `the topic ${quote(topic, 80)} cannot name a file`,
      "use a few words without slashes, such as rust-async",
    );
  return writablePath(join("notes", `${name}.md`), workspace);
}

export async function addNote(
  { topic, text, source }: ParamsOf<typeof note>,
  workspace: string,
): Promise<{ path: string }> {
  checkRecord(text, "note");
  const path = fileOf(topic, workspace);
  const url =
    source === undefined ? undefined : Object.assign(new URL(parseWebUrl(source)), { username: "", password: "" });
  // What is quoted from a page must not be mistaken for the heading of a note.
  const body = plainText(text).replace(/^(?=## \d{4}-)/gm, "\\");
  await appendAtomically(path, () => `## ${new Date().toISOString()}${url ? ` · <${url.href}>` : ""}\n\n${body}\n`);
  return { path };
}

export function listSources({ topic }: ParamsOf<typeof sources>, workspace: string): ResultOf<typeof sources> {
  const path = fileOf(topic, workspace);
  const text = existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
  const latest = new Map([...text.matchAll(HEADING)].map(([, at = "", url = ""]) => [url, at]));
  return { sources: [...latest].map(([url, at]) => ({ url, at })) };
}
