/** Adding a server to a TOML or YAML file as whole lines, so that the rest of its text stays as it is. */
import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { isMap, isScalar, parse, parseDocument } from "yaml";
import { isRecord } from "#protocol/messages.ts";

export type TextFormat = "toml" | "yaml";

/** The keys of the table of servers, and of one server in it. */
export type ServerPath = [table: string, name: string];

export interface Insertion {
  /** The whole file. */
  text: string;
  added: string;
}

/** A missing file is an empty one. Throws when it is not UTF-8. */
export function readSettings(path: string): string {
  return existsSync(path) ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path)) : "";
}

/** What a file holds. Throws, with the line, when it is not in its format. */
function valuesOf(format: TextFormat, text: string): Record<string, unknown> {
  try {
    const values: unknown = structuredClone(format === "yaml" ? parse(text) : parseToml(text.replace(/^\ufeff/, "")));
    return isRecord(values) ? values : {};
  } catch (error) {
    const { line, linePos } = error as { line?: number; linePos?: { line: number }[] };
    throw new Error(`line ${line ?? linePos?.[0]?.line} is not ${format.toUpperCase()}`);
  }
}

export function hasServer(format: TextFormat, text: string, [table, name]: ServerPath): boolean {
  const servers = valuesOf(format, text)[table];
  return isRecord(servers) && name in servers;
}

/** Whether two texts hold the same, but for the server that the second has. */
function differByServer(
  format: TextFormat,
  without: string,
  withIt: string,
  [table, name]: ServerPath,
  server: unknown,
): boolean {
  try {
    const before = valuesOf(format, without);
    return isDeepStrictEqual(valuesOf(format, withIt), {
      ...before,
      [table]: { ...(before[table] as object), [name]: server },
    });
  } catch {
    return false;
  }
}

export function serverLines(
  format: TextFormat,
  [table, name]: ServerPath,
  server: object,
  indent: string = "  ",
): string[] {
  if (format === "toml")
    return toToml({ [table]: { [name]: server } })
      .trimEnd()
      .split("\n");
  // JSON's strings and arrays are YAML's too.
  const fields = Object.entries(server).map(([key, value]) => `${indent}  ${key}: ${JSON.stringify(value)}`);
  return [`${table}:`, `${indent}${name}:`, ...fields];
}

/** Throws when the server cannot be added without rewriting some of the file. */
export function withServer(format: TextFormat, text: string, at: ServerPath, server: object): Insertion {
  const insertion =
    format === "yaml"
      ? withYamlServer(text, at, server)
      : insert(text, text.length, [...(text === "" ? [] : [""]), ...serverLines(format, at, server)]);
  if (differByServer(format, text, insertion.text, at, server)) return insertion;
  throw new Error(
    `its ${at[0]} is ${format === "yaml" ? "not a mapping with one key on each line" : "an inline table"}`,
  );
}

function withYamlServer(text: string, at: ServerPath, server: object): Insertion {
  const [table] = at;
  const { contents } = parseDocument(text);
  const pair = isMap(contents) ? contents.items.find(({ key }) => isScalar(key) && key.value === table) : undefined;
  const firstServer = isMap(pair?.value) ? pair.value.range[0] : 0;
  const indent = /\n( +)$/.exec(text.slice(0, firstServer))?.[1];
  const lines = serverLines("yaml", at, server, indent);
  const nextLine = pair ? text.indexOf("\n", pair.key.range[1]) + 1 : 0;
  return insert(text, nextLine || text.length, pair ? lines.slice(1) : lines);
}

function insert(text: string, offset: number, lines: string[]): Insertion {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const before = text.slice(0, offset);
  const added = (before === "" || before.endsWith("\n") ? "" : lineEnd) + lines.join(lineEnd) + lineEnd;
  return { text: before + added + text.slice(offset), added };
}

/** The file without the added lines. Nothing if the person has changed them, or has put settings below them. */
export function withoutServer(
  format: TextFormat,
  text: string,
  at: ServerPath,
  { added: written, value }: { added: string; value: object },
): string | undefined {
  // An editor may have changed the line ends.
  const added = written.replace(/\r?\n/g, text.includes("\r\n") ? "\r\n" : "\n");
  const offset = text.indexOf(added);
  if (offset < 0) return undefined;
  const [before, after] = [text.slice(0, offset), text.slice(offset + added.length)];
  // The added lines may have begun with the line end that the file's last line lacked.
  const joint = before === "" || after === "" || before.endsWith("\n") ? "" : (/\r?\n/.exec(added)?.[0] ?? "");
  const rest = before + joint + after;
  return differByServer(format, rest, text, at, value) ? rest : undefined;
}
