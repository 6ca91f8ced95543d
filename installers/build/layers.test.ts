import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const ROOT = join(import.meta.dirname, "..", "..");
const WORKER = "commands pipeline features actions sessions policy cdp base".split(" ").map((name) => `worker/${name}`);
const PAGE = "record reading actions overlay screen targets structure aria dom libraries"
  .split(" ")
  .map((name) => `page/${name}`);

/** From the top down. */
const LAYERS = [...WORKER, ...PAGE, "ui", "common", "protocol"];

/** The files that the project's own lint rules refuse, by rule. */
function refused(files) {
  const folder = mkdtempSync(join(tmpdir(), "tabrein-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  copyFileSync(join(ROOT, "biome.json"), join(folder, "biome.json"));
  for (const [name, text] of Object.entries(files)) {
    const path = join(folder, "extension", "src", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  const biome = join(ROOT, "node_modules", "@biomejs", "biome", "bin", "biome");
  const flags = ["--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = spawnSync(process.execPath, [biome, "lint", ...flags], { cwd: folder, encoding: "utf8" });
  return (rule) =>
    [...stdout.matchAll(new RegExp(`${rule},file=\\S*?extension/src/([^,]+)`, "g"))].map(([, file]) => file);
}

const importing = (from, to) => {
  const path = posix.relative(posix.dirname(from), to).replace(/^(?!\.)/, "./");
  return `import type { Other } from "${path}";\n\nexport type Own = Other[];\n`;
};

test("the linter refuses every import that goes upwards, of a type too, and allows those of the worker and the page script that go down", () => {
  const fileFor = (from, to, folder) => [`${from}/${folder}${to.replace("/", "-")}.ts`, `${to}/other.ts`];
  const pairs = (layers, test) =>
    layers.flatMap((from, index) =>
      layers
        .filter((_, other) => test(other - index, from))
        .flatMap((to) => ["", "inner/"].map((folder) => fileFor(from, to, folder))),
    );
  const upwards = pairs(LAYERS, (distance) => distance < 0);
  // Policy is pure, so it imports no other layer of the worker.
  const downwards = [WORKER, PAGE].flatMap((layers) =>
    pairs(layers, (distance, from) => distance > 0 && from !== "worker/policy"),
  );
  const by = refused(Object.fromEntries([...upwards, ...downwards].map(([from, to]) => [from, importing(from, to)])));
  expect(by("noRestrictedImports").sort()).toEqual(upwards.map(([from]) => from).sort());
}, 30_000);

test("the linter refuses a cycle of types", () => {
  const [a, b] = ["worker/base/a.ts", "worker/base/b.ts"];
  expect(refused({ [a]: importing(a, b), [b]: importing(b, a) })("noImportCycles").sort()).toEqual([a, b]);
}, 30_000);
