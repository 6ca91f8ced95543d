import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where programs keep this user's settings, on macOS or by the XDG convention. */
export function settingsFolder(platform: NodeJS.Platform): string {
  return platform === "darwin"
    ? join(homedir(), "Library", "Application Support")
    : resolve(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"));
}
