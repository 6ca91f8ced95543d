import { append, note, sources } from "../../../extension/src/protocol/commands/research.ts";
import type { Params } from "../../../extension/src/protocol/frames.ts";
import { validate } from "../../../extension/src/protocol/validate.ts";
import { appendRecord } from "./append.ts";
import { addNote, listSources } from "./notes.ts";

/** Does one of the commands that need no browser. */
export async function keepNotes(method: string, { workspace = ".", ...params }: Params): Promise<unknown> {
  if (method === note.method) return addNote(validate(note, params), String(workspace));
  if (method === append.method) return appendRecord(validate(append, params), String(workspace));
  return listSources(validate(sources, params), String(workspace));
}
