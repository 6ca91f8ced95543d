import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export type HomeFolder = "bin" | "captures" | "extension" | "logs" | "profiles" | "run" | "tabrein-previous";

/** Lists what was installed, and marks a folder as a home. */
export const RECEIPT_FILE = "tabrein-install.json";

export function tabreinHome(): string {
  return resolve(process.env.TABREIN_HOME || homeAroundProgram() || join(homedir(), ".tabrein"));
}

export function homeFolder(folder: HomeFolder, home: string = tabreinHome()): string {
  return join(home, folder);
}

/** An installed program knows its home without the environment, which a browser on Windows does not pass to it. */
function homeAroundProgram(): string | undefined {
  const program = process.argv[1];
  if (!program || !/tabrein(\.exe)?$/i.test(program) || !existsSync(program)) return undefined;
  const home = join(realpathSync(program), "..", "..");
  return existsSync(join(home, RECEIPT_FILE)) ? home : undefined;
}
