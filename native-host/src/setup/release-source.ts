import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isSea } from "node:sea";
import { fileURLToPath } from "node:url";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { binaryName, CHECKSUMS_FILE, TARGETS, thisTarget } from "../../../manifests/release.ts";
import { sha256 } from "./atomic-write.ts";
import { findProgram } from "./find-browser.ts";

const DOWNLOAD_MS = 15 * 60_000;
const SOURCES = `give a release's folder or base URL (it has ${CHECKSUMS_FILE}), or a built checkout; nothing was changed`;

interface Release {
  binary: string;
  read: (name: string) => Promise<Buffer>;
}

/** The command line of the program that `from` offers. A release's binary is verified, and put into `staging`. */
export async function obtainProgram(from: string, staging: string): Promise<string[]> {
  const remote = /^https?:\/\//i.test(from) && URL.canParse(from);
  const path = localPath(from);
  if (!remote && (from === "" || !existsSync(path)))
    throw new TabreinError("not_found", `${quote(from, 300)} does not exist`, SOURCES);
  const script = remote ? undefined : [path, join(path, "tabrein"), join(path, "dist", "tabrein")].find(isBuiltScript);
  if (script) return underNode(script);

  const { binary, read } = remote ? releaseAt(new URL(from)) : releaseIn(path);
  const expected = checksumOf(binary, await read(CHECKSUMS_FILE));
  const bytes = await read(binary);
  if (sha256(bytes) !== expected)
    throw new TabreinError(
      "invalid_params",
      `the checksum of ${binary} is not the one in ${CHECKSUMS_FILE}`,
      "the file is damaged or was altered, so get it again; nothing was changed",
    );
  const program = join(staging, process.platform === "win32" ? "tabrein.exe" : "tabrein");
  writeFileSync(program, bytes, { mode: 0o755 });
  return [program];
}

function localPath(from: string): string {
  try {
    return from.startsWith("file://") ? fileURLToPath(from) : resolve(from);
  } catch (error) {
    throw new TabreinError("invalid_params", `${quote(from, 300)} names no local file: ${messageOf(error)}`, SOURCES);
  }
}

export function isBuiltScript(path: string): boolean {
  const marks = [path, join(dirname(path), "extension", "manifest.json")];
  return basename(path) === "tabrein" && marks.every((file) => existsSync(file) && statSync(file).isFile());
}

export function underNode(script: string): string[] {
  const node = isSea() ? findProgram("node") : process.execPath;
  if (!node)
    throw new TabreinError("not_found", `${script} needs Node, and none is on the PATH`, "update from a release");
  return [node, script];
}

function binaryForThisMachine(): string {
  const target = thisTarget();
  if (target) return binaryName(target);
  throw new TabreinError(
    "unsupported",
    `no binary is made for ${process.platform}-${process.arch}`,
    "use the npm package",
  );
}

function releaseIn(path: string): Release {
  const isFile = statSync(path).isFile();
  const folder = isFile ? dirname(path) : path;
  return {
    binary: isFile ? basename(path) : binaryForThisMachine(),
    read: async (name) => {
      if (existsSync(join(folder, name))) return readFileSync(join(folder, name));
      throw new TabreinError("not_found", `there is no ${name} in ${folder}`, SOURCES);
    },
  };
}

function releaseAt(url: URL): Release {
  const named = TARGETS.map(binaryName).find((name) => url.pathname.endsWith(`/${name}`));
  const folder = named ? url.pathname.slice(0, -named.length) : url.pathname.replace(/\/?$/, "/");
  return {
    binary: named ?? binaryForThisMachine(),
    read: async (name) => {
      const address = Object.assign(new URL(url), { pathname: folder + name });
      try {
        const response = await fetch(address, { signal: AbortSignal.timeout(DOWNLOAD_MS) });
        if (!response.ok) throw new Error(`HTTP ${response.status}`);
        return Buffer.from(await response.arrayBuffer());
      } catch (error) {
        const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
        throw new TabreinError("not_found", `cannot download ${url.origin}${address.pathname} (${cause})`, SOURCES);
      }
    },
  };
}

function checksumOf(binary: string, checksums: Buffer): string {
  for (const [, hash = "", name] of new TextDecoder().decode(checksums).matchAll(/^([\da-f]{64}) [ *]?(.*?)\s*$/gim))
    if (name === binary) return hash.toLowerCase();
  throw new TabreinError("not_found", `${CHECKSUMS_FILE} has no line for ${binary}`, SOURCES);
}
