import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { getAsset, isSea } from "node:sea";
import which from "which";

export const SKILL_FILE = "SKILL.md";
export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

/** The packaged binary's asset that names all its others. */
export const ASSET_INDEX = "index.json";

/** The files of a build that make up the program, by their path below `dist`, with forward slashes. */
export function builtFiles(dist: string): string[] {
  const below = (folder: string): string[] =>
    readdirSync(join(dist, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => statSync(join(dist, folder, name)).isFile())
      .map((name) => `${folder}/${name.replaceAll(sep, "/")}`);
  return [...below("lib"), ...below("extension"), SKILL_FILE, NOTICES_FILE, "package.json", "tabrein"];
}

/** The file that is running: the packaged binary, or the script that Node was given. */
export function runningProgram(): string {
  return isSea() ? process.execPath : realpathSync(process.argv[1] ?? "");
}

/** What `tabrein` is in the person's shell. What `npx` or `npm run` puts on the PATH lasts only for that run. */
export function installedCommand(): string | undefined {
  return which.sync("tabrein", { nothrow: true, all: true })?.find((path) => !/node_modules[/\\]\.bin/.test(path));
}

/** The files that come with the running program: embedded in it when it is packaged, otherwise next to it. */
export function bundledFiles(): string[] {
  return isSea() ? JSON.parse(getAsset(ASSET_INDEX, "utf8")) : builtFiles(dirname(runningProgram()));
}

export function readBundledFile(name: string): Buffer {
  return isSea() ? Buffer.from(getAsset(name)) : readFileSync(join(dirname(runningProgram()), name));
}
