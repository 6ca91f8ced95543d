import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A key's string and number values by name, the default one under "", and its subkeys. */
export interface RegistryKey {
  [name: string]: string | number | RegistryKey;
}

const regExe = (): string => join(process.env.SystemRoot ?? "C:\\Windows", "System32", "reg.exe");

export function setDefaultValue(key: string, value: string): void {
  execFileSync(regExe(), ["add", key, "/ve", "/t", "REG_SZ", "/d", value, "/f"], { stdio: "pipe", windowsHide: true });
}

export function deleteKey(key: string): void {
  execFileSync(regExe(), ["delete", key, "/f"], { stdio: "pipe", windowsHide: true });
}

/** Goes through an export, which is Unicode. `reg query` would garble what the console's code page lacks. */
export function readKey(key: string): RegistryKey | undefined {
  const folder = mkdtempSync(join(tmpdir(), "tabrein-"));
  const file = join(folder, "key.reg");
  try {
    spawnSync(regExe(), ["export", key, file, "/y"], { stdio: "ignore", windowsHide: true });
    return existsSync(file) ? parseExport(readFileSync(file, "utf16le")) : undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function parseExport(text: string): RegistryKey {
  const root: RegistryKey = {};
  const unquote = (quoted: string): string => quoted.replace(/\\(.)/g, "$1");
  let rootPath: string | undefined;
  let key = root;
  for (const line of text.split(/\r?\n/)) {
    const path = /^\[(.*)\]$/.exec(line)?.[1];
    if (path) {
      rootPath ??= path;
      key = root;
      for (const name of path.slice(rootPath.length).split("\\").filter(Boolean)) {
        const known = key[name];
        const child = typeof known === "object" ? known : {};
        key[name] = child;
        key = child;
      }
    }
    const [matched, name = "", string, dword] = /^(?:@|"(.*?)")=(?:"(.*)"|dword:(\w+))$/.exec(line) ?? [];
    if (matched) key[unquote(name)] = dword ? Number.parseInt(dword, 16) : unquote(string ?? "");
  }
  return root;
}
