import fc from "fast-check";
import { expect, test } from "vitest";
import { LEVELS } from "#protocol/site-rules.ts";
import { settingsFrom1 } from "../../extension/src/worker/base/migrations.ts";
import { mayScript, mayUseProxy, NO_GRANTS, ownLevel } from "../../extension/src/worker/policy/session-limits.ts";

/** What each rule of format 1 let an agent do without a question. */
const ALLOWED_1 = { block: "block", read: "read", ask: "read", confirm: "confirm", "ask-scripts": "act", act: "act" };
const SITES = ["a.com", "www.a.com", "mail.a.com", "a.com:8080", "localhost", "localhost:3000"];
const URLS = [...SITES, "b.com", "x.mail.a.com", "mail.a.com:8080"].map((site) => `http://${site}/`);

/** As format 1 chose it: the most specific that covers the address. */
function rule1({ defaultRule, sites }, address) {
  const { hostname, port } = new URL(address);
  const rank = ({ site }) => site.split(".").length * 2 + Number(site.includes(":"));
  const covering = sites.filter(({ site }) =>
    [hostname, `${hostname}:${port}`].some((name) => `.${name}`.endsWith(`.${site}`)),
  );
  return covering.sort((a, b) => rank(b) - rank(a))[0]?.rule ?? defaultRule;
}

const limitsFrom = (old) => ({ settings: settingsFrom1(old), grants: NO_GRANTS, profile: "full" });

test("settings of format 1 keep every rule, and give an agent nothing that it did not have", () => {
  const rule = fc.constantFrom(...Object.keys(ALLOWED_1));
  const sites = fc.uniqueArray(fc.record({ site: fc.constantFrom(...SITES), rule }), { selector: ({ site }) => site });
  fc.assert(
    fc.property(fc.record({ defaultRule: rule, sites, hasChosen: fc.boolean() }), (old) => {
      const limits = limitsFrom(old);
      expect(limits.settings.sites.map(({ site }) => site)).toEqual(old.sites.map(({ site }) => site));
      for (const url of URLS) {
        const before = rule1(old, url);
        expect(LEVELS.indexOf(ownLevel(limits, url))).toBeLessThanOrEqual(LEVELS.indexOf(ALLOWED_1[before]));
        if (mayScript(limits, url) || mayUseProxy(limits)) expect(before).toBe("act");
      }
    }),
    { seed: 25, numRuns: 500 },
  );
});

test.for([
  [{}, { level: "undecided" }, false],
  [{ defaultRule: "act" }, { level: "undecided" }, false],
  [{ defaultRule: "act", hasChosen: true }, { level: "act", scripts: true }, true],
  [{ defaultRule: "ask-scripts" }, { level: "act" }, true],
  [{ defaultRule: "read" }, { level: "read" }, true],
])("of %j, other sites get %j, and chosen is %s", ([old, otherSites, hasChosen]) => {
  expect(settingsFrom1(old)).toMatchObject({ otherSites, hasChosen });
});

test("Ask stays undecided, whatever holds for other sites", () => {
  const limits = limitsFrom({ defaultRule: "act", hasChosen: true, sites: [{ site: "a.com", rule: "ask" }] });
  expect(["http://mail.a.com", "http://b.com"].map((url) => ownLevel(limits, url))).toEqual(["undecided", "act"]);
});
