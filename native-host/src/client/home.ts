import { homedir } from "node:os";
import { join, resolve } from "node:path";

export type HomeFolder = "bin" | "captures" | "extension" | "logs" | "profiles" | "run";

export function tabreinHome(): string {
  return resolve(process.env.TABREIN_HOME || join(homedir(), ".tabrein"));
}

export function homeFolder(folder: HomeFolder, home: string = tabreinHome()): string {
  return join(home, folder);
}
