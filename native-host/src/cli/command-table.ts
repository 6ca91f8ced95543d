import type { ClientCommand } from "#protocol/client-side.ts";

/** What the CLI knows of a command. The build derives it from the definition, so that the CLI need not load zod. */
export interface CommandRow extends ClientCommand {
  aliases: string[];
  summary: string;
  group: string;
  /** Its command line is written by hand. */
  ownCli?: boolean;
  /** Positional arguments, in order. */
  args: Field[];
  flags: Field[];
  /** The params of those flags that may also be given as further arguments. */
  moreArgs?: string[];
}

export type FieldKind =
  | "string"
  | "number"
  | "id"
  | "boolean"
  | "switch"
  | "duration"
  | "point"
  | "list"
  | "repeated"
  | "markup"
  | "target"
  | "fields"
  | "variables";

export interface Field {
  param: string;
  /** Without dashes. */
  flag: string;
  kind: FieldKind;
  description: string;
  required: boolean;
  choices?: string[];
  default?: unknown;
  /** The wire has another default, so this one has to be sent. */
  isAgentDefault?: boolean;
  /** A client acts on it, and it is not sent. */
  client?: boolean;
}
