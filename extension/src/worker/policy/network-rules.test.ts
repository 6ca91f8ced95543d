import { expect, test } from "vitest";
import { LIMITS } from "#protocol/limits.ts";
import { networkRules } from "./network-rules.ts";

test("keeps within the browser's limits when every session has sites of its own", () => {
  const tabs = Array.from({ length: LIMITS.sessions }, (_, id) => {
    const [site, url] = [`site${id}.com`, `https://site${id}.com/`];
    const limits = {
      profile: "research",
      sites: [site, `api${id}.com:8443`],
      settings: { sites: [{ site: "bank.com", level: "block" }], otherSites: { level: "undecided" } },
      grants: { sites: [{ site, level: "read" }], refused: [] },
    };
    return { id, limits, urls: [url], destination: url, isWatched: true };
  });
  const rules = networkRules(tabs, new Map());
  expect(rules.filter(({ condition }) => condition.regexFilter).length).toBeLessThan(1000);
  expect(rules.length).toBeLessThan(5000);
  const [first] = rules.filter(({ condition }) => condition.regexFilter?.includes("192"));
  expect(first.condition.tabIds).toHaveLength(LIMITS.sessions);
});
