import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../../native-host/src/setup/find-browser.ts";
import { ROOT } from "../../harness/site.ts";

export const RELEASE = join(ROOT, "dist", "release");

/** A check that cannot run fails: it is never skipped. */
export function program(name) {
  const path = findProgram(name);
  if (!path) throw new Error(`this check needs ${name} on the PATH; docs/install.md names its package`);
  return path;
}

export function released(name) {
  if (!existsSync(join(RELEASE, name))) throw new Error(`this check needs ${name}; run \`npm run package\``);
  return join(RELEASE, name);
}
