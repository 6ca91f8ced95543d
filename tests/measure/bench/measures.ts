import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { until } from "../../harness/browser.ts";
import { RECEIVER, TRANSFERS } from "../../sessions/large.ts";
import { TODOS } from "./pages.ts";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return [performance.now() - start, value];
}

/** Asks the page itself, over a connection that no tool has a part in. */
export async function inPage({ browser: { devtools } }, url, expression) {
  const { targetId } = (await devtools.targets()).find(
    (target) => target.type === "page" && target.url.startsWith(url),
  );
  const tab = await devtools.attach(targetId);
  return tab.evaluate(expression).finally(tab.detach);
}

/** Time for the page to load what it loads late, and for the tool before to come to rest. */
export const rest = () => sleep(250);

export async function clicks(entry, url) {
  const { tool } = entry;
  await tool.open(url);
  await tool.snapshot?.();
  await rest();
  const times = [];
  for (const start = Date.now(); times.length < 30 && (times.length < 3 || Date.now() - start < 1500); )
    times.push((await timed(() => tool.click("button")))[0]);
  assert.equal(await inPage(entry, url, "document.querySelector('output').textContent"), String(times.length));
  return { click: median(times) };
}

/** Before each snapshot the page gets a new sentence, which a cached one would lack. */
export async function snapshots(entry, url) {
  await entry.tool.open(url);
  const take = async () => {
    const mark = `Mark ${Math.random().toString(36).slice(2)}`;
    await inPage(entry, url, `document.querySelector("p").append(" ${mark}")`);
    await rest();
    const [ms, text] = await timed(entry.tool.snapshot);
    assert.ok(text.includes(mark), `${entry.name} left out a new sentence`);
    return [ms, text];
  };
  const [[first], [second], [third], [fourth, text]] = [await take(), await take(), await take(), await take()];
  return {
    firstSnapshot: first,
    snapshot: median([second, third, fourth]),
    tokens: countTokens(text),
    ...(entry.tool.page && (await losses(entry, url, text))),
  };
}

/** The words and the links that the page shows and a snapshot of Tabrein's lacks. */
async function losses(entry, url, text) {
  const shown = `[document.body.innerText, [...document.links].filter((link) => [link, ...link.children].some((part) => part.checkVisibility() && part.offsetWidth > 0)).length]`;
  const [words, links] = await inPage(entry, url, shown);
  const letters = text.replace(/\(@e\d+\)|[^\p{L}\p{N}]/gu, "");
  return {
    lostWords: words.match(/[\p{L}\p{N}]+/gu).filter((word) => !letters.includes(word)).length,
    lostLinks: Math.max(0, links - text.match(/\]\(@e\d+\)|@e\d+ link/g).length),
  };
}

export async function todos(entry, url, way) {
  await entry.tool.open(url);
  await until(() => inPage(entry, url, "document.querySelector('#new-todo') !== null"), "the app");
  await rest();
  const [ms, replies] = await timed(entry.tool[way]);
  const stored =
    "JSON.parse(localStorage['react-todos']).map((todo) => [todo.title, todo.completed]).concat(location.hash)";
  assert.deepEqual(
    await inPage(entry, url, stored),
    [...TODOS.map((todo, index) => [todo, index < 3]), "#/active"],
    entry.name,
  );
  await inPage(entry, url, "localStorage.clear()");
  return { [way]: ms, ...(way === "todos" && entry.tool.toolList && { todoTokens: countTokens(replies.join("\n")) }) };
}

export function footprint({ tool: { pids, toolList } }) {
  // A daemon that no measure has needed yet is not running.
  const ids = pids?.().join();
  const sizes = ids ? execFileSync("ps", ["-o", "rss=", "-p", ids], { encoding: "utf8" }) : undefined;
  return {
    memory: sizes?.match(/\d+/g).reduce((sum, kib) => sum + (kib * 1024) / 1e6, 0),
    listTokens: toolList && countTokens(toolList),
  };
}

/** Milliseconds of CPU that a process uses in five idle seconds. Linux only. */
export async function idleCpu(pid) {
  const used = () => Number(readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
  await sleep(1000);
  const before = used();
  await sleep(5000);
  return used() - before;
}

/** The host's memory in MB, three seconds after a 50 MB upload. */
export async function memoryAfterTransfer(entry, site) {
  const { browser, tool } = entry;
  await tool.open(site.add("/receiver", RECEIVER));
  const hasArrived = await TRANSFERS["a 50 MB upload"]({ browser, site, page: tool.page })();
  await until(hasArrived, "the upload");
  await sleep(3000);
  return footprint(entry).memory;
}
