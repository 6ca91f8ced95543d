import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { drive } from "../harness/agent.ts";

const BUTTONS = 12;

/** Tells the server of each action, as `page/what`. Its address has the page's name. */
export const WORK_PAGE = `<script>const did = (what) => record(location.search.slice(1) + "/" + what)</script>
  <input oninput="did(value)">
  ${Array.from({ length: BUTTONS }, (_, index) => `<button id="b${index}" onclick="did(id)">Step ${index}</button>`).join("")}`;

/** For a site whose rule holds what is sent. A request that waits must not keep the page from answering. */
export const SENDING_PAGE = WORK_PAGE.replace(
  "record(",
  `((text) => fetch("/record", { method: "POST", body: JSON.stringify(text) }).catch(() => {}))(`,
);

const WEBM = "GkXfo";

/**
 * An agent that works until it is told to finish, and picks itself up after each failure. No two of its actions leave
 * the same record. `ledger` gets every action that it sends, and every error. One that `asks` sends no script, which the person would have to allow.
 */
export function startBusyAgent({ name, mode, browser, url, random, ledger, asks = false }) {
  let client = browser.connect({ name, ownerId: randomUUID() });
  let page = null;
  let place = null;
  let count = 0;
  let isFinishing = false;

  async function arrive(go) {
    place = null;
    const next = `${name}-${++count}`;
    await go(`${url}?${next}`);
    const refs = (await page.text()).match(/@e\d+(?= button)/g);
    place = { name: next, refs, used: 0 };
  }

  async function act(whats, send) {
    const actions = whats.map((what) => ({ record: `${place.name}/${what}`, outcome: "unanswered" }));
    ledger.actions.push(...actions);
    const settle = (outcome, told) => actions.map((action) => Object.assign(action, { outcome, told }));
    try {
      settle("success", JSON.stringify(await send()));
    } catch (error) {
      settle(error.code, error.message + JSON.stringify(error.data));
      throw error;
    }
  }

  const open = () =>
    arrive(async (address) => {
      const asker = client;
      page = drive(asker, (await asker.call("tool.open", { url: address, mode })).session_id);
    });
  const navigate = () => arrive((address) => page.navigate(address));
  const changeTab = () =>
    arrive(async (address) => {
      const { tab_id: kept } = await page.tabCreate({ url: address });
      for (const { tab_id: id } of (await page.tabList({ scope: "agent" })).tabs)
        if (id !== kept) await page.tabClose(id);
    });
  const restart = async () => {
    const old = page;
    page = null;
    await old?.sessionStop();
  };
  const click = (targetOf) => {
    const index = place.used++;
    return act([`b${index}`], () => page.click(targetOf(index)));
  };
  const mock = async () => {
    const path = `/mocked/${name}/${++count}`;
    await page.routeAdd(path, { body: path });
    const answer = await page.js(`fetch("${path}").then((response) => response.text(), () => "failed")`);
    ledger.mocks.push({ path, answer });
    await page.routeClear();
  };
  // After a lost answer, the agent does not know whether a video is being taken.
  const unlessOutOfTurn = (error) => (/^(?:invalid_params|not_found)$/.test(error.code) ? null : Promise.reject(error));
  const film = async () => {
    const video = await page.videoStop().catch(unlessOutOfTurn);
    if (video) ledger.videos.push(video.data.startsWith(WEBM));
    else await page.videoStart().catch(unlessOutOfTurn);
  };
  const steps = [
    () => click((index) => `#b${index}`),
    () => click((index) => place.refs[index]),
    () => act([`v${++count}`], () => page.fill("input", { value: `v${count}` })),
    ...(asks ? [] : [() => act([`s${++count}`], () => page.evaluate(`did("s${count}")`)), mock, film]),
    () => {
      const ids = [`b${place.used++}`, `b${place.used++}`];
      const flow = { steps: ids.map((id) => ({ click: { target: `#${id}` } })) };
      return act(ids, () => client.call("flow.run", { session_id: page.id, flow }));
    },
  ];

  let recover = navigate;
  const work = (async () => {
    while (!isFinishing) {
      const asker = client;
      try {
        if (!page) await open();
        else if (!place) await recover();
        else if (place.used > BUTTONS - 2) await random.pick([navigate, navigate, changeTab, restart])();
        else await random.pick(steps)();
        recover = navigate;
      } catch (error) {
        if (asker !== client) page = null;
        else ledger.errors.push(error);
        if (error.code === "session_ended") page = null;
        // A session that was refused may not ask again for a while.
        if (error.code === "permission_denied") await restart().catch(() => {});
        // A lost answer keeps its place: the same tab and the same refs have to work afterwards.
        if (error.code === "tab_gone") [place, recover] = [null, changeTab];
        await sleep(20);
      }
    }
  })();

  return {
    /** Hangs up in the middle of whatever it does, and comes back as another owner. */
    async drop() {
      const old = client;
      client = browser.connect({ name, ownerId: randomUUID() });
      page = null;
      await old.close();
    },
    async finish() {
      isFinishing = true;
      await work;
      await client.close();
    },
  };
}
