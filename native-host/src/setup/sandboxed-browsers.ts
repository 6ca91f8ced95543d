import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { BROWSERS } from "../../../manifests/browsers.ts";

export interface SandboxedBrowser {
  kind: "snap" | "flatpak";
  message: string;
  fix: string;
}

/** The browsers that this user has run as a Snap or a Flatpak. */
export function sandboxedBrowsers(): SandboxedBrowser[] {
  if (process.platform !== "linux") return [];
  return BROWSERS.flatMap(({ name, linux }) =>
    (
      [
        ["snap", "Snap", linux?.snap && join(homedir(), "snap", linux.snap)],
        ["flatpak", "Flatpak", linux?.flatpak && join(homedir(), ".var", "app", linux.flatpak)],
      ] as const
    )
      .filter(([, , folder]) => folder && existsSync(folder))
      .map(([kind, label, folder]) => ({
        kind,
        message: `${name} has been run as a ${label} (${folder}), whose sandbox keeps it from starting Tabrein's host`,
        fix: "use a browser from a .deb or .rpm package, and run `tabrein install` again",
      })),
  );
}
