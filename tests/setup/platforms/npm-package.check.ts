import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { test as base, expect } from "vitest";
import { ROOT, startSite } from "../../harness/site.ts";
import { loadUnpacked, openOwnBrowser } from "../own-browser.ts";
import { person, run } from "../person.ts";
import { CHECKOUT } from "../shop.ts";

const test = base.extend({ person });

// The machine's own Node and npm, and none of the settings of the `npm run` that started this check.
const PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !folder.includes("node_modules"))
  .join(delimiter);
const inherited = Object.entries(process.env).filter(
  ([name]) => !name.startsWith("npm_") || name === "npm_config_registry",
);
const env = { ...Object.fromEntries(inherited), PATH, HOME: homedir() };

const SOURCES = {
  "a git URL, as of the last commit": async () => [`git+${pathToFileURL(ROOT)}`, "--install-links"],
  "npm pack": async (folder) => {
    await run(["npm", "pack", "--pack-destination", folder], { cwd: ROOT, env });
    return [(await run(["sh", "-c", 'ls "$0"/*.tgz', folder])).stdout.trim()];
  },
};

test.for(Object.keys(SOURCES))("installed from %s, it does a task", async (source, { person }) => {
  const words = [
    "npm",
    "install",
    "--global",
    "--prefix",
    person.path("npm"),
    ...(await SOURCES[source](person.folder)),
  ];
  const installed = await run(words, { cwd: person.home, env });
  expect(installed.code, installed.stderr).toBe(0);
  const tabrein = (...more) =>
    person.run([join(person.path("npm"), "bin", "tabrein"), ...more], { env: { PATH, TABREIN_SESSION: "npm" } });
  expect((await tabrein("install")).code).toBe(0);
  loadUnpacked(person);
  const [browser, site] = await Promise.all([openOwnBrowser(person, { PATH: "/usr/bin:/bin" }), startSite()]);
  try {
    await browser.connected();
    await tabrein("open", site.add("/", CHECKOUT));
    await tabrein("fill", "#email", "--value", "npm@example.com");
    await tabrein("click", "--text", "Continue");
    expect(site.records).toEqual([{ email: "npm@example.com" }]);
    expect((await tabrein("doctor")).code).toBe(0);
  } finally {
    site.close();
    await browser.close();
  }
});
