import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { toolMethod } from "#protocol/tool-method.ts";
import { homeFolder } from "../client/home.ts";
import { knownBrowsers } from "../client/records.ts";
import type { LoggedRequest } from "../relay/request-log.ts";
import type { Terminal } from "./terminal.ts";

type Entry = LoggedRequest & { browser: string };

const FOLLOW_MS = 200;

/** Reads what the hosts have logged since the last call. A file is known by its inode, which a rotation keeps. */
function logReader(folder: string): () => Entry[] {
  let offsets = new Map<number, number>();
  return () => {
    const reached = new Map<number, number>();
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => /\.log(?:\.1)?$/.test(name)) : [];
    const entries = names.flatMap((name) => {
      const file = openSync(join(folder, name), "r");
      const { ino, size } = fstatSync(file);
      const known = offsets.get(ino) ?? 0;
      const from = known <= size ? known : 0;
      const bytes = Buffer.alloc(size - from);
      readSync(file, bytes, 0, bytes.length, from);
      closeSync(file);
      const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
      reached.set(ino, from + whole.length);
      return whole
        .toString()
        .split("\n")
        .flatMap((line) => entryOf(line, name.split(".")[0] ?? ""));
    });
    offsets = reached;
    return entries.sort((a, b) => (a.at < b.at ? -1 : Number(a.at > b.at)));
  };
}

function entryOf(line: string, browser: string): Entry[] {
  try {
    return [{ ...JSON.parse(line), browser }];
  } catch {
    return [];
  }
}

function lineOf({ at, browser, client, session_id: session = "-", method, status, duration_ms: ms }: Entry): string {
  return `${at} ${browser} ${quote(client)} ${session} ${method} ${status} ${ms}ms`;
}

export async function showLogs(
  flags: { follow?: boolean; last?: string; method?: string },
  terminal: Terminal,
): Promise<void> {
  const { follow, last = "100", method } = flags;
  if (!/^[1-9]\d*$/.test(last))
    throw new TabreinError(
      "invalid_params",
      `--last must be a number, not ${quote(last, 40)}`,
      "use plain digits, such as 50",
    );
  const { browser, runId } = terminal.flags;
  const id =
    knownBrowsers(homeFolder("run")).find(({ name }) => name.toLowerCase() === browser?.toLowerCase())?.id ?? browser;
  const isWanted = (entry: Entry): boolean =>
    entry.browser === (id ?? entry.browser) &&
    entry.run_id === (runId ?? entry.run_id) &&
    (method === undefined || [method, toolMethod(method)].includes(entry.method));
  const readNew = logReader(homeFolder("logs"));
  let entries = readNew().filter(isWanted).slice(-Number(last));
  if (!follow) return terminal.result({ entries }, () => entries.map(lineOf).join("\n") || "no entries");
  for (; ; entries = readNew().filter(isWanted)) {
    for (const entry of entries) terminal.result(entry, () => lineOf(entry));
    await sleep(FOLLOW_MS);
  }
}
