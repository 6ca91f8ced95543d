import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "#protocol/limits.ts";
import { EFFECTS, PROFILE_NAMES } from "#protocol/profiles.ts";
import { SITE_RULES } from "../../common/site-rules.ts";
import { authorize } from "./authorize.ts";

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

function situation({ rules = {}, settings = {}, limits = {}, ...rest } = {}) {
  const sites = Object.entries(rules).map(([url, rule]) => ({ site: new URL(url).host, rule }));
  return {
    limits: {
      settings: { enabled: true, disabledProfiles: [], defaultRule: "act", sites, ...settings },
      profile: "full",
      ...limits,
    },
    agent: "Ann",
    stop: { agents: [], newSessions: false },
    tabUrl: `${SHOP}/`,
    grants: [],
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
    ["ask", "allow", "ask", "ask"],
    ["ask-scripts", "allow", "allow", "ask"],
    ["act", "allow", "allow", "allow"],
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
    ["ask", "ask"],
    ["act", "allow"],
  ])("under %s, an address that looks like an action gives %s", ([rule, expected]) => {
    expect(outcome(NAVIGATE, { kind: "destination", url: `${BANK}/logout` }, { rules: { [BANK]: rule } })).toBe(
      expected,
    );
  });

  test("an Allow for the session covers clicks on that origin, and no script", () => {
    const facts = { settings: { defaultRule: "ask" }, limits: { allowedOrigins: [SHOP] } };
    expect(outcome(CLICK, at(SHOP), facts)).toBe("allow");
    expect(outcome(CLICK, at(`${SHOP}:8443`), facts)).toBe("ask");
    expect(outcome(SCRIPT, at(SHOP), facts)).toBe("ask");
  });
});

describe("an Allow for one request", () => {
  const granted = (subject, facts) => ({ ...facts, grants: [authorize(SCRIPT, subject, situation(facts)).grant] });

  test("holds on the origin that the person was shown", () => {
    expect(outcome(SCRIPT, at(`${SHOP}/other`), granted(at(SHOP), { rules: { [SHOP]: "ask" } }))).toBe("allow");
  });

  test("does not follow the tab to another origin, even one that needs no Allow", () => {
    const moved = { ...granted(at(SHOP), { rules: { [SHOP]: "ask" } }), tabUrl: BANK };
    expect(outcome(SCRIPT, at(BANK), moved)).toBe("origin_changed");
    expect(outcome(LOOK, at(BANK), moved)).toBe("allow");
  });

  test("does not follow a frame to another origin", () => {
    const facts = granted(at(BANK), { rules: { [BANK]: "ask" } });
    const inFrame = (url) => outcome(SCRIPT, { kind: "script-frame", url }, facts);
    expect([BANK, SHOP, "https://third.example.net"].map(inFrame)).toEqual([
      "allow",
      "origin_changed",
      "origin_changed",
    ]);
  });

  test("is asked for with the whole script, and one that is too long to read is refused", () => {
    const ask = (length) =>
      authorize({ ...SCRIPT, script: "x".repeat(length) }, at(SHOP), situation({ rules: { [SHOP]: "ask" } }));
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
    const facts = { grants: [authorize(BORROW, userTab(), situation()).grant], rules: { [SHOP]: "ask" } };
    expect(outcome(BORROW, userTab(), facts)).toBe("allow");
    expect(outcome(BORROW, userTab({ url: BANK }), facts)).toBe("origin_changed");
    expect(outcome(CLICK, at(SHOP), facts)).toBe("ask");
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
    settings: fc.record({ defaultRule: fc.constantFrom(...SITE_RULES) }),
    limits: fc.record({ profile: fc.constantFrom(...PROFILE_NAMES), allowedOrigins: fc.subarray([SHOP, BANK]) }),
    grants: fc.subarray([{ origin: SHOP, tabOrigin: SHOP }, { origin: BANK }, { origin: SHOP, userTabId: 7 }]),
  });
  const person = fc.constantFrom({ hold: "taken" }, { hold: "input" }, { hold: "help" }, { stop: { agents: ["Ann"] } });
  fc.assert(
    fc.property(fc.constantFrom(...EFFECTS, "none"), subject, facts, person, (effect, what, usual, stepped) => {
      expect(outcome({ name: "any", effect }, what, { ...usual, ...stepped })).not.toBe("allow");
    }),
    { seed: 1, numRuns: 1000 },
  );
});
