import { execFileSync } from "node:child_process";
import { globSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

/** A built checkout of Tabrein, driven by its own harness. `suffix` marks its rows. */
export async function loadBuild(root, suffix) {
  const load = (path) => import(pathToFileURL(join(root, "tests", path)).href);
  const { startBrowser } = await load("harness/browser.ts");
  const [bench] = globSync("{,measure/}bench", { cwd: join(root, "tests") });
  const { BINARY, CONTESTANTS } = await load(`${bench}/contestants.ts`);
  const { stopSpawner } = await load(`${bench}/spawner.ts`);
  const packageBinary = () =>
    execFileSync(
      process.execPath,
      [join(root, "installers/package/package.ts"), basename(BINARY).slice("tabrein-".length)],
      { cwd: root, stdio: ["ignore", 2, 2] },
    );
  return { suffix, startBrowser, contestants: CONTESTANTS, stopSpawner, packageBinary };
}
