import { existsSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "#protocol/errors.ts";
import { tabreinHome } from "../../client/home.ts";
import { type McpEntry, makeFolder, type Receipt } from "../receipt.ts";
import type { McpConfiguration } from "./harnesses.ts";
import { JsonSettings } from "./json-settings.ts";

const SERVER_NAME = "tabrein";

export type McpOutcome =
  | { status: "added" | "unchanged"; file: string }
  | { status: "kept" | "manual"; file: string; reason: string; snippet: string };

interface Server {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** Adds `tabrein mcp` to a harness's servers. What cannot be edited safely is left alone, with a snippet to paste. */
export function addMcpEntry(configuration: McpConfiguration, program: string[], receipt: Receipt): McpOutcome {
  const { file, format, extra } = configuration;
  const [command = "", ...args] = [...program, "mcp"];
  const env = process.env.TABREIN_HOME ? { env: { TABREIN_HOME: tabreinHome() } } : {};
  const value: Server = { ...extra, command, args, ...env };
  const at = [...configuration.at, SERVER_NAME];
  const snippet = snippetFor(format, at, value);
  if (format !== "json")
    return { status: "manual", file, reason: `Tabrein does not edit ${format.toUpperCase()}`, snippet };
  try {
    const settings = new JsonSettings(file);
    if (hasEntry(settings, { at, value })) return { status: "unchanged", file };
    const earlier = receipt.mcp.find((entry) => entry.file === file);
    const depth = at.findIndex((_, index) => settings.get(at.slice(0, index + 1)) === undefined);
    // The person may have narrowed their entry with --profile, and a fresh one would undo that.
    if (depth < 0 && !(earlier && hasEntry(settings, earlier)))
      return { status: "kept", file, reason: `it already has a "${SERVER_NAME}" server of its own`, snippet };
    const entry = { file, created: !existsSync(file), depth, ...earlier, at, value };
    settings.add(at, value);
    makeFolder(dirname(file), receipt);
    settings.save();
    receipt.mcp = [...receipt.mcp.filter((other) => other !== earlier), entry];
    return { status: "added", file };
  } catch (error) {
    return { status: "manual", file, reason: messageOf(error), snippet };
  }
}

/** Takes an entry out again, with whatever was made only to hold it. One that the person changed stays. */
export function removeMcpEntry(entry: McpEntry): "removed" | "gone" | "changed" {
  const { file, at, depth, created } = entry;
  const settings = new JsonSettings(file);
  if (settings.get(at) === undefined) return "gone";
  if (!hasEntry(settings, entry)) return "changed";
  settings.remove(at);
  for (let level = at.length - 1; level > depth && settings.isBare(at.slice(0, level)); level--)
    settings.remove(at.slice(0, level));
  if (created && settings.isBare([])) rmSync(file);
  else settings.save();
  return "removed";
}

function hasEntry(settings: JsonSettings, { at, value }: Pick<McpEntry, "at" | "value">): boolean {
  return isDeepStrictEqual(structuredClone(settings.get(at)), value);
}

/** JSON's strings and arrays are also TOML's and YAML's. */
function snippetFor(format: McpConfiguration["format"], at: string[], server: Server): string {
  const json = JSON.stringify;
  if (format === "json")
    return json(
      at.reduceRight<object>((inner, key) => ({ [key]: inner }), server),
      null,
      2,
    );
  if (format === "yaml")
    return [
      ...at.map((key, level) => `${"  ".repeat(level)}${key}:`),
      ...Object.entries(server).map(([key, value]) => `${"  ".repeat(at.length)}${key}: ${json(value)}`),
    ].join("\n");
  return [
    `[${at.join(".")}]`,
    `command = ${json(server.command)}`,
    `args = ${json(server.args)}`,
    ...Object.entries(server.env ?? {}).map(([name, value]) => `env.${name} = ${json(value)}`),
  ].join("\n");
}
