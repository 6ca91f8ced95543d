import type { ClientCommand } from "#protocol/client-side.ts";
import type { AnyCommand, ParamsOf, ResultOf } from "#protocol/command.ts";
import { append, note, sources } from "#protocol/commands/research.ts";
import type { Params } from "#protocol/messages.ts";
import { validate } from "#protocol/validate.ts";
import { appendRecord } from "../notes/append.ts";
import { addNote, listSources } from "../notes/notes.ts";

interface LocalHandler {
  command: AnyCommand;
  run(params: never, workspace: string): unknown;
}

function handle<C extends AnyCommand>(
  command: C,
  run: (params: ParamsOf<C>, workspace: string) => ResultOf<C> | Promise<ResultOf<C>>,
): LocalHandler {
  return { command, run };
}

/** The commands whose scope is `client`. */
const HANDLERS = [handle(note, addNote), handle(append, appendRecord), handle(sources, listSources)];

export async function runLocally({ name }: ClientCommand, params: Params, workspace: string): Promise<unknown> {
  const handler = HANDLERS.find(({ command }) => command.name === name);
  if (!handler) throw new Error(`${name} has no handler`);
  return handler.run(validate(handler.command, params) as never, workspace);
}
