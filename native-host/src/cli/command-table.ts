/** What the CLI knows of the commands. The build derives it from their definitions, so that the CLI need not load zod. */
export interface CommandRow {
  name: string;
  aliases: string[];
  method: string;
  summary: string;
  group: string;
  scope: string;
  /** Its command line is written by hand. */
  ownCli?: boolean;
  /** Positional arguments, in order. */
  args: Field[];
  flags: Field[];
}

export type FieldKind =
  "string" | "number" | "id" | "boolean" | "switch" | "duration" | "point" | "list" | "repeated" | "target";

export interface Field {
  param: string;
  /** Without dashes. */
  flag: string;
  kind: FieldKind;
  description: string;
  required: boolean;
  choices?: string[];
  default?: unknown;
  /** A client acts on it, and it is not sent. */
  client?: boolean;
}
