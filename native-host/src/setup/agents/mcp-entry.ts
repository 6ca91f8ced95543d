import { accessSync, constants, existsSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "#protocol/errors.ts";
import { tabreinHome } from "../../client/home.ts";
import { writeAtomically } from "../atomic-write.ts";
import { type McpEntry, type McpLines, makeFolder, type Receipt } from "../receipt.ts";
import type { McpConfiguration } from "./harnesses.ts";
import { JsonSettings } from "./json-settings.ts";
import { hasServer, readSettings, type ServerPath, serverLines, withoutServer, withServer } from "./text-settings.ts";

const SERVER_NAME = "tabrein";

export type McpOutcome =
  | { status: "added" | "unchanged"; file: string }
  | { status: "kept" | "manual"; file: string; reason: string; snippet: string };

type Change = "added" | "unchanged" | "kept";
type Removal = "removed" | "gone" | "changed";

/** What starts the server. Its paths are absolute, since an agent that was started from the desktop has no shell PATH. */
export function serverEntry(
  program: string[],
  { extra, flags = [], isOneCommand }: Partial<McpConfiguration> = {},
): object {
  const words = [...program, "mcp", ...flags];
  const env = process.env.TABREIN_HOME ? { TABREIN_HOME: tabreinHome() } : undefined;
  if (isOneCommand) return { ...extra, command: words, ...(env && { environment: env }) };
  return { ...extra, command: words[0], args: words.slice(1), ...(env && { env }) };
}

/** Adds `tabrein mcp` to a harness's servers. What cannot be edited safely is left alone, with a snippet to paste. */
export function addMcpEntry(configuration: McpConfiguration, program: string[], receipt: Receipt): McpOutcome {
  const { file, format } = configuration;
  const value = serverEntry(program, configuration);
  const at = [...configuration.at, SERVER_NAME];
  const path: ServerPath = [configuration.at.join("."), SERVER_NAME];
  const snippet =
    format === "json"
      ? JSON.stringify(
          at.reduceRight<object>((inner, key) => ({ [key]: inner }), value),
          null,
          2,
        )
      : serverLines(format, path, value).join("\n");
  try {
    const status =
      format === "json" ? addToJson(file, at, value, receipt) : addLines({ file, format, at: path }, value, receipt);
    // The person may have narrowed their entry with --profile, and a fresh one would undo that.
    return status === "kept"
      ? { status, file, reason: `it already has a "${SERVER_NAME}" server of its own`, snippet }
      : { status, file };
  } catch (error) {
    return { status: "manual", file, reason: messageOf(error), snippet };
  }
}

/** Replacing a file would work even when the person has made it read-only. */
function checkWritable(file: string): void {
  if (existsSync(file)) accessSync(file, constants.W_OK);
}

function addToJson(file: string, at: string[], value: object, receipt: Receipt): Change {
  const settings = new JsonSettings(file);
  const earlier = receipt.mcp.find((entry) => entry.file === file);
  if (hasEntry(settings, { at, value })) {
    // The receipt may have been lost.
    if (!earlier) receipt.mcp.push({ file, created: false, depth: at.length - 1, at, value });
    return "unchanged";
  }
  const depth = at.findIndex((_, index) => settings.get(at.slice(0, index + 1)) === undefined);
  if (depth < 0 && !(earlier && hasEntry(settings, earlier))) return "kept";
  const entry = { file, created: !existsSync(file), depth, ...earlier, at, value };
  checkWritable(file);
  settings.add(at, value);
  makeFolder(dirname(file), receipt);
  settings.save();
  receipt.mcp = [...receipt.mcp.filter((other) => other !== earlier), entry];
  return "added";
}

function addLines(place: Pick<McpLines, "file" | "format" | "at">, value: object, receipt: Receipt): Change {
  const { file, format, at } = place;
  const present = readSettings(file);
  const earlier = receipt.mcp_lines.find((entry) => entry.file === file);
  if (
    earlier &&
    present.replaceAll("\r", "").includes(earlier.added.replaceAll("\r", "")) &&
    isDeepStrictEqual(earlier.value, value)
  )
    return "unchanged";
  const rest = (earlier && withoutServer(format, present, at, earlier)) ?? present;
  if (hasServer(format, rest, at)) return "kept";
  const { text, added } = withServer(format, rest, at, value);
  const entry = { ...place, created: earlier?.created ?? !existsSync(file), value, added };
  checkWritable(file);
  makeFolder(dirname(file), receipt);
  writeAtomically(file, text);
  receipt.mcp_lines = [...receipt.mcp_lines.filter((other) => other !== earlier), entry];
  return "added";
}

/** Takes an entry out again, with whatever was made only to hold it. One that the person changed stays. */
export function removeMcpEntry(entry: McpEntry | McpLines): Removal {
  return "added" in entry ? removeLines(entry) : removeFromJson(entry);
}

function removeLines({ file, format, at, created, ...written }: McpLines): Removal {
  const text = readSettings(file);
  if (!hasServer(format, text, at)) return "gone";
  const rest = withoutServer(format, text, at, written);
  if (rest === undefined) return "changed";
  if (created && rest === "") rmSync(file);
  else writeAtomically(file, rest);
  return "removed";
}

function removeFromJson(entry: McpEntry): Removal {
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
