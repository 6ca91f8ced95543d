import { z } from "zod";
import type { AnyCommand } from "#protocol/command.ts";
import { COMMAND_GROUPS } from "#protocol/commands/index.ts";
import type { CommandRow, Field, FieldKind } from "../../native-host/src/cli/command-table.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const KINDS: Record<string, FieldKind> = { integer: "number", number: "number", boolean: "boolean", array: "repeated" };

export function commandRows(): CommandRow[] {
  return Object.entries<AnyCommand[]>(COMMAND_GROUPS).flatMap(([group, commands]) =>
    commands.map((command) => commandRow(command, group)),
  );
}

function commandRow(command: AnyCommand, group: string): CommandRow {
  const { name, aliases = [], method, summary, scope, args = [], wireOnly = [], clientParams = {} } = command;
  const fields = [
    ...fieldsOf(command.schema, command).filter(({ param }) => !wireOnly.includes(param)),
    ...fieldsOf(z.object(clientParams), command).map((field) => ({
      ...field,
      client: true,
      kind: field.kind === "boolean" ? "switch" : field.kind,
    })),
  ];
  return {
    ...{ name, aliases, method, summary, group, scope, ownCli: command.ownCli },
    // A client param or the environment may supply the session, so the extension checks whether it is missing.
    args: args
      .flatMap((arg) => fields.filter(({ param }) => param === arg))
      .map((field) => (field.param === "session_id" ? { ...field, required: false } : field)),
    flags: fields.filter(({ param }) => !args.includes(param)),
    moreArgs: command.moreArgs,
  };
}

function fieldsOf(schema: z.ZodObject, { flags = {} }: AnyCommand): Field[] {
  const { properties = {}, required = [] } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return Object.entries(properties).map(([param, property]) => {
    const json: JsonSchema = typeof property === "object" ? property : {};
    return {
      param,
      flag: flags[param] ?? param.replace(/^(session)_id$|_ms$/, "$1").replaceAll("_", "-"),
      kind: (json.kind as FieldKind | undefined) ?? KINDS[String(json.type)] ?? "string",
      description: json.description ?? "",
      required: required.includes(param),
      choices: json.enum?.map(String) ?? (json.const === undefined ? undefined : [String(json.const)]),
      default: json.agentDefault ?? json.default,
      isAgentDefault: json.agentDefault === undefined ? undefined : true,
    };
  });
}
