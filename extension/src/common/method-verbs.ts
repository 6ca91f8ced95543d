import { COMMANDS } from "#protocol/commands/index.ts";
import { type Verb, verbOf } from "#protocol/verbs.ts";

/** By wire method. It loads every command's definition, so the page script gets its verbs from the worker. */
export const VERBS: ReadonlyMap<string, Verb> = new Map(COMMANDS.map((command) => [command.method, verbOf(command)]));
