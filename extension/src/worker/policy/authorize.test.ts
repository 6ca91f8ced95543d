import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "#protocol/limits.ts";
import { EFFECTS, PROFILE_NAMES } from "#protocol/profiles.ts";
import { LEVELS } from "#protocol/site-rules.ts";
import { authorize } from "./authorize.ts";
import { NO_GRANTS } from "./session-limits.ts";

const [SHOP, BANK] = ["https://shop.example.com", "https://bank.example.org"];

const CLICK = { name: "click", effect: "interact" };
const SCRIPT = { name: "evaluate", effect: "script", script: "1" };
const LOOK = { name: "snapshot", effect: "observe" };
const NAVIGATE = { name: "navigate", effect: "navigate" };
const BORROW = { name: "tab borrow", effect: "adopt" };

const at = (url) => ({ kind: "document", url });
const userTab = (tab = {}) => ({
  kind: "user-tab",
  tab: { id: 7, url: `${SHOP}/a`, title: "Mine", isActive: false, isShared: false, wasHeld: false, ...tab },
});

const permission = (name) => (name === "scripts" ? { level: "act", scripts: true } : { level: name });
const rulesOf = (rules) =>
  Object.entries(rules).map(([url, name]) => ({ site: new URL(url).host, ...permission(name) }));

function situation({
  rules = {},
  others = "scripts",
  given = {},
  grants = {},
  settings = {},
  limits = {},
  ...rest
} = {}) {
  return {
    limits: {
      settings: {
        enabled: true,
        disabledProfiles: [],
        secrets: [],
        otherSites: permission(others),
        sites: rulesOf(rules),
        ...settings,
      },
      grants: { ...NO_GRANTS, sites: rulesOf(given), ...grants },
      profile: "full",
      ...limits,
    },
    agent: "Ann",
    stop: { agents: [], newSessions: false },
    isHeld: () => false,
    tabGrants: [],
    ...rest,
  };
}

/** The verdict, or for a denial its reason. */
function outcome(intent, subject, facts) {
  const decision = authorize(intent, subject, situation(facts));
  return decision.verdict === "deny" ? (decision.error.data.reason ?? decision.error.code) : decision.verdict;
}

describe("settings and profiles", () => {
  test("with Tabrein switched off, only a command that says so works", () => {
    const off = { settings: { enabled: false } };
    expect(outcome({ name: "log", effect: "none" }, { kind: "browser" }, off)).toBe("switched_off");
    expect(outcome({ name: "ping", effect: "none", worksWhenOff: true }, { kind: "browser" }, off)).toBe("allow");
  });

  test("a profile that is switched off starts no session, and does not stop housekeeping", () => {
    const facts = { settings: { disabledProfiles: ["full"] } };
    expect(outcome(LOOK, { kind: "new-session" }, facts)).toBe("profile_disabled");
    expect(outcome(LOOK, { kind: "browser" }, facts)).toBe("allow");
  });

  test("a profile's denial names the profiles that would do", () => {
    const { error } = authorize(SCRIPT, at(SHOP), situation({ limits: { profile: "probe-readonly" } }));
    expect(error.hint).toContain("test-execute or full");
  });

  test("research sees a private host only when that was allowed", () => {
    const research = (more) => ({ limits: { profile: "research", ...more } });
    expect(outcome(LOOK, at("http://192.168.0.1"), research())).toBe("private_host");
    expect(outcome(LOOK, at(SHOP), research({ privateOrigins: [SHOP] }))).toBe("private_host");
    expect(outcome(LOOK, at("http://192.168.0.1"), research({ allowPrivate: true }))).toBe("allow");
  });
});

describe("site rules", () => {
  test.for([
    ["block", "site_blocked", "site_blocked", "site_blocked"],
    ["read", "allow", "site_read_only", "site_read_only"],
    ["undecided", "ask", "ask", "ask"],
    ["confirm", "allow", "allow", "scripts_need_act"],
    ["act", "allow", "allow", "ask"],
    ["scripts", "allow", "allow", "allow"],
  ])("%s: to look is %s, to click %s, and a script %s", ([rule, look, click, script]) => {
    const facts = { rules: { [SHOP]: rule } };
    const outcomes = [LOOK, CLICK, SCRIPT].map((intent) => outcome(intent, at(SHOP), facts));
    expect(outcomes).toEqual([look, click, script]);
  });

  test("a frame is judged by its own site", () => {
    expect(outcome(CLICK, at(BANK), { rules: { [BANK]: "read" } })).toBe("site_read_only");
  });

  test("a tab can leave a blocked site, though its document cannot be used", () => {
    const facts = { rules: { [SHOP]: "block" } };
    expect(outcome(NAVIGATE, { kind: "tab", url: SHOP }, facts)).toBe("allow");
    expect(outcome(NAVIGATE, at(SHOP), facts)).toBe("site_blocked");
    expect(outcome(NAVIGATE, { kind: "destination", url: SHOP }, facts)).toBe("site_blocked");
  });

  test.for([
    ["read", "action_url"],
    ["undecided", "ask"],
    ["act", "allow"],
  ])("under %s, an address that looks like an action gives %s", ([rule, expected]) => {
    expect(outcome(NAVIGATE, { kind: "destination", url: `${BANK}/logout` }, { rules: { [BANK]: rule } })).toBe(
      expected,
    );
  });

  test("what a task was given holds for that host and port, and yields to any rule", () => {
    const facts = { others: "undecided", given: { [SHOP]: "act" } };
    const urls = [SHOP, "https://www.shop.example.com", `${SHOP}:8443`, "https://example.com"];
    expect(urls.map((url) => outcome(CLICK, at(url), facts))).toEqual(["allow", "allow", "ask", "ask"]);
    expect(outcome(SCRIPT, at(SHOP), facts)).toBe("ask");
    expect(outcome(CLICK, at(SHOP), { ...facts, rules: { [SHOP]: "read" } })).toBe("site_read_only");
  });

  test("to read any public site leaves out private hosts, sites that were refused, and those set to ask", () => {
    const grants = { readsPublic: true, refused: ["no.example.net"] };
    const facts = { others: "undecided", rules: { [BANK]: "undecided" }, grants };
    const urls = [SHOP, BANK, "http://192.168.0.1", "https://no.example.net"];
    expect(urls.map((url) => outcome(LOOK, at(url), facts))).toEqual(["allow", "ask", "ask", "site_refused"]);
    expect(outcome(CLICK, at(SHOP), facts)).toBe("site_read_only");
  });

  test("a secret is allowed for one site, and no other secret with it", () => {
    const facts = { grants: { secrets: [{ id: "a", site: "shop.example.com" }] } };
    const typing = (secretId, url) => outcome({ ...CLICK, secretId }, at(url), facts);
    expect([typing("a", SHOP), typing("b", SHOP), typing("a", BANK)]).toEqual(["allow", "ask", "ask"]);
  });

  test("scripts are asked for with the whole of the first, and one that is too long to read is refused", () => {
    const ask = (length) =>
      authorize({ ...SCRIPT, script: "x".repeat(length) }, at(SHOP), situation({ rules: { [SHOP]: "act" } }));
    expect(ask(LIMITS.askedScriptCharacters).question.script).toHaveLength(LIMITS.askedScriptCharacters);
    expect(ask(LIMITS.askedScriptCharacters + 1).error.code).toBe("limit_exceeded");
  });
});

describe("the person's tabs", () => {
  test.for([
    [{ isActive: true }, "allow"],
    [{ isShared: true }, "allow"],
    [{}, "ask"],
    [{ isActive: true, wasHeld: true }, "ask"],
    [{ isActive: true, url: "chrome://settings" }, "permission_denied"],
  ])("%j gives %s", ([tab, expected]) => {
    expect(outcome(BORROW, userTab(tab))).toBe(expected);
  });

  test("an Allow is for the tab on that origin, and is no Allow to act there", () => {
    const facts = { tabGrants: [authorize(BORROW, userTab(), situation()).grant], rules: { [SHOP]: "read" } };
    expect(outcome(BORROW, userTab(), facts)).toBe("allow");
    expect(outcome(BORROW, userTab({ url: BANK }), facts)).toBe("origin_changed");
    expect(outcome(CLICK, at(SHOP), facts)).toBe("site_read_only");
  });
});

describe("Stop", () => {
  const stop = { agents: ["Bob"], newSessions: false };

  test("holds the stopped agent in any session, and its sessions under any client's name", () => {
    expect(authorize(LOOK, at(SHOP), situation({ stop, agent: "Bob", sessionAgent: "Ann" })).question.agent).toBe(
      "Bob",
    );
    expect(authorize(LOOK, at(SHOP), situation({ stop, sessionAgent: "Bob" })).question.agent).toBe("Bob");
  });

  test("lets another agent go on, and has it ask for a new session until the first Allow", () => {
    const fresh = { stop: { ...stop, newSessions: true } };
    expect(outcome(CLICK, at(SHOP), fresh)).toBe("allow");
    expect(outcome(LOOK, { kind: "new-session" }, fresh)).toBe("ask");
    expect(outcome(LOOK, { kind: "new-session" }, { stop })).toBe("allow");
  });
});

test("nothing in a session is allowed during a hold or after Stop, whatever else is so", () => {
  const url = fc.constantFrom(SHOP, `${BANK}/logout`, "about:blank");
  const subject = fc.oneof(
    fc.constant({ kind: "session" }),
    fc.record({ kind: fc.constantFrom("tab", "document", "destination"), url }),
    fc.record({ isActive: fc.boolean(), isShared: fc.boolean() }).map(userTab),
  );
  const facts = fc.record({
    others: fc.constantFrom(...LEVELS, "undecided", "scripts"),
    limits: fc.record({ profile: fc.constantFrom(...PROFILE_NAMES) }),
    given: fc.constantFrom({}, { [SHOP]: "scripts" }, { [BANK]: "act" }),
    tabGrants: fc.subarray([{ origin: SHOP, tabId: 7 }]),
  });
  const person = fc.constantFrom({ isHeld: () => true }, { stop: { agents: ["Ann"] } });
  fc.assert(
    fc.property(fc.constantFrom(...EFFECTS, "none"), subject, facts, person, (effect, what, usual, stepped) => {
      expect(outcome({ name: "any", effect }, what, { ...usual, ...stepped })).not.toBe("allow");
    }),
    { seed: 1, numRuns: 1000 },
  );
});
