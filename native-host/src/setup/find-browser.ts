import { homedir } from "node:os";
import { join } from "node:path";
import which from "which";
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { BROWSERS, type KnownBrowser } from "../../../manifests/browsers.ts";

const INSTALL_COMMANDS: Record<string, string> = {
  "apt-get": "sudo apt-get install chromium",
  dnf: "sudo dnf install chromium",
  pacman: "sudo pacman -S chromium",
  zypper: "sudo zypper install chromium",
  brew: "brew install --cask google-chrome",
};

export const findProgram = (name: string): string | null => which.sync(name, { nothrow: true });

/** The names and paths that a browser's executable may have on this platform. */
export function executablesOf({ commands, mac, windows }: KnownBrowser): string[] {
  if (process.platform === "darwin") return ["/", homedir()].map((root) => join(root, "Applications", mac.app));
  if (process.platform !== "win32") return commands;
  return ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].flatMap((variable) => {
    const root = process.env[variable];
    return root && windows.app ? [join(root, windows.app)] : [];
  });
}

/** `TABREIN_CHROME`, or else the first Chromium-family browser on this machine. */
export function findBrowser(): string {
  const named = process.env.TABREIN_CHROME;
  const candidates = named ? [named] : BROWSERS.flatMap(executablesOf);
  for (const candidate of candidates) {
    const path = findProgram(candidate);
    if (path) return path;
  }
  if (named)
    throw new TabreinError(
      "not_found",
      `TABREIN_CHROME names ${quote(named)}, which is not a program`,
      "set it to a browser's executable, or unset it",
    );
  const command = Object.entries(INSTALL_COMMANDS).find(([manager]) => findProgram(manager))?.[1];
  throw new TabreinError(
    "not_found",
    "no Chromium-family browser was found",
    `${command ? `run \`${command}\`` : "install Chromium or Chrome"}, or set TABREIN_CHROME to a browser's executable`,
  );
}

export function hasDisplay(): boolean {
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}
