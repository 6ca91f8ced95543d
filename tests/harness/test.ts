import { test as base } from "vitest";
import { drive } from "./agent.ts";
import { startBrowser } from "./browser.ts";
import { startSite } from "./site.ts";

export { describe, expect } from "vitest";
export { drive, failure } from "./agent.ts";

const fixtures = {
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  site: async ({}, use) => {
    const site = await startSite();
    await use(site);
    site.close();
  },
  client: async ({ browser }, use) => {
    const client = browser.connect();
    await use(client);
    await client.call("session.stop_all").catch(() => {});
    await client.close();
  },
  /** Serves a body, or takes an address, and opens it in a new session. */
  open: async ({ site, client }, use) => {
    let pages = 0;
    await use(async (body, params = {}) => {
      const url = /^http/.test(body) ? body : site.add(`/page${++pages}`, body);
      const opened = await client.call("tool.open", { url, ...params });
      return Object.assign(drive(client, opened.session_id), { opened, url });
    });
  },
};

function testIn(start, scope) {
  // biome-ignore lint/correctness/noEmptyPattern: as above
  const browser = async ({}, use) => {
    const started = await start();
    await use(started);
    await started.close();
  };
  return base.extend({ browser: [browser, { scope }], ...fixtures });
}

/** A test in a headless browser that it shares with others, one after the other. */
export const test = testIn(startBrowser, "worker");

/** A test in a browser of its own, for those that break it or change its settings. */
export const testAlone = testIn(startBrowser, "test");

/** The tests of one file in a browser that is started in a way of their own. */
export const testWith = (start) => testIn(start, "file");
