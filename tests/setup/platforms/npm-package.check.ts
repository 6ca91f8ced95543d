import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { test as base, expect } from "vitest";
import { until } from "../../harness/browser.ts";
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
  "a git URL, as of the last commit": async () => `git+${pathToFileURL(ROOT)}`,
  "npm pack": async (folder) => {
    await run(["npm", "pack", "--pack-destination", folder], { cwd: ROOT, env });
    return `file:${(await run(["sh", "-c", 'ls "$0"/*.tgz', folder])).stdout.trim()}`;
  },
};

test.for(Object.keys(SOURCES))("set up from %s, it does a task", async (source, { person }) => {
  const atHome = { ...env, HOME: person.home, npm_config_userconfig: join(homedir(), ".npmrc") };
  const words = ["npx", "--yes", await SOURCES[source](person.folder), "setup", "--harness", "claude-code"];
  const setUp = run(words, { cwd: person.home, env: atHome });
  await Promise.race([setUp, until(() => person.has(".claude.json"), "the set-up", 600_000)]);
  const tabrein = (...more) =>
    person.run([person.path(".local/bin/tabrein"), ...more], { env: { PATH, TABREIN_SESSION: "npm" } });
  loadUnpacked(person);
  const [browser, site] = await Promise.all([openOwnBrowser(person, { PATH: "/usr/bin:/bin" }), startSite()]);
  try {
    expect(await setUp).toMatchObject({ code: 0, stdout: expect.stringContaining("Connected") });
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
