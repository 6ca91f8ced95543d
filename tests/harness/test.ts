import assert from "node:assert/strict";
import { test as base } from "vitest";
import { drive } from "./agent.ts";
import { startBrowser } from "./browser.ts";
import { startSite } from "./site.ts";

export { describe, expect } from "vitest";
export { drive, failure } from "./agent.ts";

const fixtures = {
  mode: "isolated",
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
  open: async ({ site, client, mode }, use) => {
    let pages = 0;
    await use(async (body, params = {}) => {
      const url = /^http/.test(body) ? body : site.add(`/page${++pages}`, body);
      const opened = await client.call("tool.open", { url, ...(mode === "group" && { mode }), ...params });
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

/** The same where no Agent Window is needed: a session in a tab group starts in little more than half the time. */
export const testInGroup = test.extend({ mode: "group" });

export const NEW_SESSION = {};

/**
 * A test of what happens inside a page. Starting a session costs more than most such tests do, so those of one file open
 * their pages one after the other in the same tab. Refs go on counting there. An `open` with params, such as
 * `NEW_SESSION`, starts a session.
 */
export const testInPage = test.extend({
  standing: [
    async ({ browser }, use) => {
      const standing = { client: browser.connect(), id: undefined, opens: 0 };
      await use(standing);
      await standing.client.call("session.stop_all");
      await standing.client.close();
    },
    { scope: "file" },
  ],
  open: async ({ site, standing, task }, use) => {
    const { client } = standing;
    let [pages, isUsedUp] = [0, false];
    await use(async (body, params = undefined) => {
      const url = /^http/.test(body) ? body : site.add(`/page${++pages}`, body);
      const mine = ++standing.opens;
      const opened = await client.call("tool.open", { url, ...(params ?? { session_id: standing.id }) });
      if (params) isUsedUp = true;
      else Object.assign(standing, { id: opened.session_id, shows: mine });
      const call = (...given) => {
        assert.ok(params || standing.shows === mine, "a later `open` has replaced this page");
        return client.call(...given);
      };
      return Object.assign(drive({ call }, opened.session_id), { opened, url });
    });
    const listed =
      standing.id && client.call("tool.tab_list", { session_id: standing.id, scope: "agent" }).catch(() => {});
    if (!isUsedUp && task.result?.state !== "fail" && (await listed)?.tabs.length === 1) return;
    standing.id = undefined;
    await client.call("session.stop_all");
  },
});

/** A test in a browser of its own, for those that break it or change its settings. */
export const testAlone = testIn(startBrowser, "test");

/** The tests of one file in a browser that is started in a way of their own. */
export const testWith = (start, scope = "file") => testIn(start, scope);
