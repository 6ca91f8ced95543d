import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isRecord } from "#protocol/messages.ts";
import { STORE_IDS } from "../../../manifests/extension-identity.ts";
import { RECEIPT_FILE, tabreinHome } from "../client/home.ts";
import { writeAtomically } from "./atomic-write.ts";

export interface Registration {
  browser: string;
  manifest: string;
  /** On Windows, the key whose default value names the manifest. */
  registry_key?: string;
  /** Set when it was registered for this one profile folder. */
  user_data_dir?: string;
}

export interface McpEntry {
  file: string;
  /** The keys that lead to the entry. */
  at: string[];
  value: object;
  /** The file was not there before. */
  created: boolean;
  /** How many of the keys were there before. */
  depth: number;
}

/** An entry in a TOML or YAML file. */
export interface McpLines extends Pick<McpEntry, "file" | "value" | "created"> {
  format: "toml" | "yaml";
  at: [table: string, name: string];
  /** The text that was put in. */
  added: string;
}

/** All that was written for one home. `update` renews it, `doctor` checks it and `uninstall` removes it. */
export interface Receipt {
  /** The version of the installed program. Missing while only skills were installed. */
  version?: string;
  /** The command line that starts the installed program. */
  command?: string[];
  /** The version that `update --rollback` goes back to. */
  previous_version?: string;
  /** What the browser launches. */
  host?: string;
  /** The SHA-256 of each file in the home, by its path below it. */
  files: Record<string, string>;
  /** `install` was run for all of the user's browsers, not only for single profile folders. */
  all_browsers: boolean;
  registrations: Registration[];
  extension_ids: string[];
  /** The symbolic link that puts the program on the PATH. */
  link?: string;
  /** The SHA-256 of each skill, by its path. */
  skills: Record<string, string>;
  mcp: McpEntry[];
  mcp_lines: McpLines[];
  /** Folders outside the home that had to be made. */
  folders: string[];
}

/** The extensions that the host lets in besides the unpacked one. */
export const storeIdsOf = (receipt: Receipt): string[] => [...STORE_IDS, ...receipt.extension_ids];

export function receiptPath(): string {
  return join(tabreinHome(), RECEIPT_FILE);
}

/** A missing or damaged receipt reads as an empty one, so that `install` can always repair. */
export function readReceipt(): Receipt {
  const empty = {
    files: {},
    all_browsers: false,
    registrations: [],
    extension_ids: [],
    skills: {},
    mcp: [],
    mcp_lines: [],
    folders: [],
  };
  try {
    const stored: unknown = JSON.parse(new TextDecoder().decode(readFileSync(receiptPath())));
    return isRecord(stored) ? { ...empty, ...stored } : empty;
  } catch {
    return empty;
  }
}

/** Saves the receipt after the work, even after a failure: what was written until then can be removed too. */
export function withReceipt<T>(work: (receipt: Receipt) => T): T {
  mkdirSync(tabreinHome(), { recursive: true, mode: 0o700 });
  const receipt = readReceipt();
  try {
    return work(receipt);
  } finally {
    writeAtomically(receiptPath(), `${JSON.stringify(receipt, null, 2)}\n`);
  }
}

/** Makes a folder outside the home, and notes each level that was not there. */
export function makeFolder(path: string, receipt: Receipt): void {
  if (existsSync(path)) return;
  makeFolder(dirname(path), receipt);
  mkdirSync(path, { recursive: true });
  if (!receipt.folders.includes(path)) receipt.folders.push(path);
}
