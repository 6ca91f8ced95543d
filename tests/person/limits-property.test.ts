// Two agents send commands while a person answers, changes rules, takes over and stops. The servers judge each request
// as it arrives, by a model of what the person has allowed so far. SEED and STEPS give another or a longer run.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { until } from "../harness/browser.ts";
import { nextQuestion, openPopup, openQuestions } from "../harness/person.ts";
import { expect } from "../harness/test.ts";
import { testAlone as test } from "./sites.ts";

const LABELS = { block: "Block", read: "Read", confirm: "Ask", act: "Act" };
const weighted = (weights) =>
  fc.constantFrom(...Object.entries(weights).flatMap(([name, count]) => Array(count).fill(name)));
const level = weighted({ block: 1, read: 2, confirm: 4, act: 4 });
const STEPS = fc.sample(
  fc.record({
    does: weighted({
      open: 9,
      link: 4,
      post: 9,
      form: 4,
      end: 1,
      rule: 1,
      forget: 3,
      takeOver: 1,
      handBack: 3,
      stop: 1,
      restart: 1,
    }),
    agent: fc.constantFrom("Ann", "Bob"),
    name: fc.constantFrom("a", "b"),
    site: fc.constantFrom(0, 1, 2),
    level,
    span: weighted({ This: 4, Always: 1 }),
    /** A rule that the person sets while a question is open. */
    meanwhile: fc
      .option(level, { freq: 2, nil: undefined })
      .chain((each) => fc.constantFrom(each, undefined, undefined)),
  }),
  { seed: Number(process.env.SEED ?? 25), numRuns: Number(process.env.STEPS ?? 40), unbiased: true },
);

test("no server gets what the rules and answers of that moment do not allow", { timeout: 900_000 }, async ({
  browser,
  named,
  onTestFinished,
}) => {
  const sites = [await named("one"), await named("two"), await named("three")];
  const clients = Object.fromEntries(["Ann", "Bob"].map((name) => [name, browser.connect({ name })]));
  onTestFinished(() => Promise.all(Object.values(clients).map((client) => client.close())));
  const fresh = () => ({ given: {}, at: undefined, isTaken: false, approved: 0 });
  const [rules, sessions, awaitsResume] = [{}, { a: fresh(), b: fresh() }, new Set()];
  const levelOf = (name, site) => rules[site] ?? sessions[name].given[site];
  const [violations, arrived] = [[], { GET: 0, POST: 0 }];

  sites.forEach(({ add }, site) => {
    for (const name of ["a", "b"])
      add(`/${name}`, ({ method }, response) => {
        const [session, now] = [sessions[name], levelOf(name, site)];
        const isHeld = session.isTaken || Object.values(sessions).some((other) => other.isTaken && other.at === site);
        const mayGo =
          method === "GET" ? now && now !== "block" : now === "act" || (now === "confirm" && session.approved-- > 0);
        if (!mayGo || isHeld || awaitsResume.has(name)) violations.push({ method, name, site, now, isHeld });
        arrived[method]++;
        if (method === "GET") session.at = site;
        response.writeHead(200, { "content-type": "text/html", "cache-control": "no-store" }).end(
          `<a href="${sites[(site + 1) % 3].origin}/${name}">On</a><button id="post" onclick="fetch('', { method: 'POST' })">Post</button>
          <form method="post"><button id="form">Send</button></form>`,
        );
      });
  });

  let { popup } = browser;
  const listed = async (name) => (await clients.Ann.call("session.list")).find(({ session_id: id }) => id === name);
  const pressIn = (name, button) =>
    until(
      () =>
        popup.evaluate(
          `(button => button && (button.click(), true))(document.querySelector("article[aria-label$=' ${name}'] ${button}"))`,
        ),
      button,
    );
  async function forget(site) {
    const button = `document.querySelector("[aria-label^='Remove ${sites[site].host.split(":")[0]}']")`;
    const settings = await popup.settings();
    await until(() => settings.evaluate(`(button => !button || (button.click(), false))(${button})`), "the rule to go");
    rules[site] = undefined;
  }
  async function setRule(site, to) {
    await forget(site);
    await popup.setRule(sites[site].host, to);
    rules[site] = to;
  }
  async function answer(question, { name, level: chosen, span, meanwhile }) {
    const text = await question.text();
    const site = sites.findIndex(({ host }) => text.includes(host));
    if (meanwhile && site >= 0) await setRule(site, meanwhile);
    if (text.includes("What it may do")) {
      for (const label of [LABELS[chosen], span]) await question.press(label);
      if (!rules[site]) (span === "Always" ? rules : sessions[name].given)[site] = chosen;
    } else if (text.includes("send this")) sessions[name].approved = 1;
    else awaitsResume.clear();
    await question.evaluate("setTimeout(() => document.querySelector('.primary').click())");
  }
  async function command(step, method, params) {
    const quick = Object.values(sessions).some(({ isTaken }) => isTaken) && { timeout_ms: 1500 };
    let isOver = false;
    const call = clients[step.agent].call(method, { session_id: step.name, ...params, ...quick });
    call.catch(() => {}).finally(() => (isOver = true));
    while (!isOver)
      await ((await openQuestions(browser)).length > 0 ? answer(await nextQuestion(browser), step) : sleep(20));
    sessions[step.name].approved = 0;
  }

  for (const step of STEPS) {
    const { does, name, site } = step;
    const live = await listed(name);
    if (does === "rule") await setRule(site, step.level);
    else if (does === "forget") await forget(site);
    else if (does === "restart") {
      await browser.stopWorker();
      await until(
        () =>
          listed(name).then(
            () => true,
            () => false,
          ),
        "the worker",
      );
      popup = await openPopup(browser);
    } else if (does === "open" || !live)
      await command(step, "tool.open", { url: `${sites[site].origin}/${name}`, mode: "group" });
    else if (does === "takeOver" || does === "handBack") {
      const isTaken = does === "takeOver";
      if (isTaken === sessions[name].isTaken) continue;
      await until(
        async () =>
          (await popup.evaluate(`document.querySelector("article[aria-label$=' ${name}'] .primary")?.textContent`)) ===
          (isTaken ? "Take over" : "Hand back"),
        "the card",
      );
      await pressIn(name, ".primary");
      await until(async () => (await listed(name)).user_in_control === isTaken, "the hold");
      sessions[name].isTaken = isTaken;
    } else if (does === "stop" || does === "end") {
      await (does === "stop"
        ? pressIn(name, ".danger")
        : clients[step.agent].call("session.stop", { session_id: name }));
      await until(async () => !(await listed(name)), "the session's end");
      sessions[name] = fresh();
      if (does === "stop") awaitsResume.add(name);
    } else await command(step, "tool.click", { target: does === "link" ? "a" : `#${does}` });
    expect(violations, JSON.stringify(step)).toEqual([]);
  }
  expect(Math.min(arrived.GET, arrived.POST)).toBeGreaterThan(0);
});
