import { setTimeout as sleep } from "node:timers/promises";
import { JsonLines } from "../../native-host/src/client/framing.ts";
import { until } from "../harness/browser.ts";
import { openPopup } from "../harness/person.ts";
import { SENDING_PAGE, startBusyAgent, WORK_PAGE } from "./busy-agent.ts";
import { startDeciding } from "./busy-person.ts";
import { leftovers, tabsOf } from "./leftovers.ts";
import { seeded } from "./seeded.ts";

/** What a fault may cost an agent. */
const EXPECTED = /^(?:connection_lost|tab_gone|session_ended|permission_denied)$/;

const tally = (words) =>
  Object.fromEntries(Object.entries(Object.groupBy(words, String)).map(([word, { length }]) => [word, length]));

/** Counts the replies that come a second time on one connection, which the client would drop unseen. */
function watchReplies() {
  const { decode } = JsonLines.prototype;
  const seen = new WeakMap();
  const replies = { count: 0, repeated: [], stop: () => Object.assign(JsonLines.prototype, { decode }) };
  JsonLines.prototype.decode = function (bytes) {
    const frame = decode.call(this, bytes);
    if (frame.id === undefined) return frame;
    if (!seen.has(this)) seen.set(this, new Set());
    if (seen.get(this).has(frame.id)) replies.repeated.push(frame);
    seen.get(this).add(frame.id);
    replies.count++;
    return frame;
  };
  return replies;
}

/** Breaks things at random while four agents work, one of them under Ask before sending. All lists in `wrongs` have to be empty. */
export async function runFaults({ browser, site, seed, count }) {
  const random = seeded(seed);
  const url = site.add("/work", WORK_PAGE);
  const persons = await browser.personOpens(`${url}?person`);
  await persons.detach();
  const sendingUrl = site.add("/send", SENDING_PAGE).replace(site.origin, site.otherOrigin);
  const popup = await openPopup(browser);
  await popup.setRule(new URL(sendingUrl).host, "confirm");
  await popup.detach();
  await (await popup.settings()).detach();
  const before = await tabsOf(browser);
  const person = startDeciding(browser, seeded(seed + 1));
  const replies = watchReplies();
  const ledger = { actions: [], errors: [], mocks: [], videos: [] };
  const probe = browser.connect();
  const agents = ["isolated", "group", "isolated"].map((mode, index) =>
    startBusyAgent({ name: `agent${index}`, mode, browser, url, ledger, random: seeded(seed * 10 + index) }),
  );
  const asker = { name: "agent-asks", mode: "group", url: sendingUrl, asks: true };
  agents.push(startBusyAgent({ ...asker, browser, ledger, random: seeded(seed * 10 + 3) }));
  const backInMs = { "kill the host": [], "stop the worker": [] };
  const timed = async (kind, cause) => {
    const startedAt = performance.now();
    await cause();
    await until(() => probe.call("system.ping").catch(() => false), "the service", 45_000);
    backInMs[kind].push(Math.round(performance.now() - startedAt));
  };
  const closed = [];
  const faults = {
    "kill the host": (kind) => timed(kind, browser.killHost),
    "stop the worker": (kind) => timed(kind, browser.stopWorker),
    "close a tab": async () => {
      const theirs = (await tabsOf(browser)).filter((tab) => tab.url.includes("?agent"));
      const { targetId, url: address } = theirs[random.below(theirs.length)] ?? {};
      if (address) closed.push({ page: address.split("?")[1], recordsBefore: site.records.length });
      await browser.devtools.send("Target.closeTarget", { targetId }).catch(() => {});
    },
    "drop a client": () => random.pick(agents).drop(),
  };

  const done = [];
  let allowed = [];
  try {
    while (done.length < count) {
      // Each fault falls into work, however slow the machine is.
      const due = site.records.length + 1 + random.below(6);
      await until(() => site.records.length >= due, "the agents to work", 45_000);
      await sleep(random.below(150));
      const kind = random.pick(Object.keys(faults));
      await faults[kind](kind);
      done.push(kind);
    }
  } finally {
    await Promise.all(agents.map((agent) => agent.finish()));
    allowed = await person.stop();
    replies.stop();
  }

  // An owner that went away while the host was down has 10 s to come back.
  await until(async () => (await leftovers(browser, probe, before)).length === 0, "the clean-up", 20_000).catch(
    () => {},
  );
  const left = await leftovers(browser, probe, before);
  await probe.close();

  const times = tally(site.records);
  const sent = site.records.filter((record) => record.startsWith(asker.name));
  const unallowed = sent.filter((record) => !allowed.some((text) => text.includes(record)));
  // The limit in docs/rules.md: the browser sends what is paused and not yet parked when its tab is closed.
  const sentAsTabClosed = unallowed.filter((record) =>
    closed.some(
      ({ page, recordsBefore }) => record.startsWith(`${page}/`) && site.records.includes(record, recordsBefore),
    ),
  );
  const meant = new Set(ledger.actions.map(({ record }) => record));
  return {
    faults: tally(done),
    replies: replies.count,
    actions: tally(ledger.actions.map(({ outcome }) => outcome)),
    sentWithConsent: sent.length - unallowed.length,
    sentAsTabClosed: sentAsTabClosed.length,
    mocked: ledger.mocks.filter(({ path, answer }) => answer === path).length,
    videos: ledger.videos.length,
    backInMs,
    wrongs: {
      ranTwice: Object.keys(times).filter((record) => times[record] > 1),
      onWrongTab: Object.keys(times).filter((record) => !meant.has(record)),
      falseSuccess: ledger.actions.filter(({ record, outcome }) => outcome === "success" && !times[record]),
      sentUnallowed: unallowed.filter((record) => !sentAsTabClosed.includes(record)),
      falselyUnsent: ledger.actions.filter(
        ({ record, told }) => sentAsTabClosed.includes(record) && told.includes("was not sent"),
      ),
      // Only of calls that were answered: the browser sends a paused request when a fault closes its tab.
      mockMissed: ledger.mocks.filter(({ path }) => site.requests.includes(`GET ${path}`)),
      brokenVideos: ledger.videos.filter((isWebm) => !isWebm),
      answeredTwice: replies.repeated,
      oddErrors: ledger.errors
        .filter(({ code }) => !EXPECTED.test(code))
        .map(({ code, message }) => `${code}: ${message}`),
      left,
    },
  };
}
