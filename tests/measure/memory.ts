// Watches the memory of host, worker and page script over a long run: node tests/measure/memory.ts [OPERATIONS]

import { drive, failure } from "../harness/agent.ts";
import { EXTENSION_ORIGIN, startBrowser } from "../harness/browser.ts";
import { startSite } from "../harness/site.ts";
import { heapOf, hostMemory } from "../sessions/memory.ts";

const total = Number(process.argv[2] ?? 20_000);

/** It never navigates, and each click replaces its rows, so that every ref that the page script gave out goes stale. */
const APP = `<input aria-label="Search"><button id="more" onclick="turn()">More</button><ul id="list"></ul><script>
  let turns = 0;
  function turn() {
    turns++;
    for (let part = 0; part < 4; part++) {
      console.log("turn", turns, part);
      fetch("/data?" + turns).then((response) => response.text());
    }
    list.innerHTML = Array.from({ length: 10 }, (_, row) => "<li>Order " + turns + "-" + row + " <button>Open</button></li>").join("");
  }
</script>`;
const ARTICLE = `<h1>Article</h1>${"<p>Some text with <a href='/article'>a link</a>.</p>".repeat(30)}<input><button>Like</button>`;

const [browser, site] = [await startBrowser(), await startSite()];
const connection = browser.connect({ ownerId: crypto.randomUUID() });
let operations = 0;
const client = {
  call(method, params) {
    operations++;
    return connection.call(method, params);
  },
};
const open = async (url) => drive(client, (await client.call("tool.open", { url })).session_id);
try {
  site.add("/data", "");
  const article = site.add("/article", ARTICLE);
  const [app, reader] = [await open(site.add("/app", APP)), await open(article)];
  await app.console();
  const useApp = async (round) => {
    await app.click("#more", { page_update: "delta" });
    await app.fill("input", { value: `order ${round}` });
    await app.press("Backspace");
    await app.snapshot();
    await app.find("Open");
    await app.assert({ css: "li" }, { count: 10 });
    await app.js("turns");
    await app.snapshot({ incremental: true });
    await app.getHtml("#list");
    await app.hover("#more");
    if (round % 50 === 0) await failure(app.click({ text: "Open" }));
  };
  const read = async (round) => {
    await reader.navigate(`${round % 2 ? article : article.replace("127.0.0.1", "localhost")}?${round}`);
    await reader.snapshot();
    await reader.click("button");
    await reader.fill("input", { value: "x" });
    await reader.find("link");
    await reader.assert("h1", { visible: true });
    await reader.js("document.title");
    await reader.scroll({ direction: "top" });
    await reader.waitFor("button");
    await (round % 10 === 0 ? reader.read() : reader.getHtml("h1"));
    if (round % 25 !== 0) return;
    const visitor = await open(article);
    await visitor.screenshot();
    await visitor.sessionStop();
  };

  console.log("operations  host RSS  worker heap  page heap  page nodes");
  let round = 0;
  for (let tenth = 1; tenth <= 10; tenth++) {
    while (operations < (total * tenth) / 10) await Promise.all([useApp(++round), read(round)]);
    const worker = await heapOf(
      browser,
      ({ type, url }) => type === "service_worker" && url.startsWith(EXTENSION_ORIGIN),
    );
    const page = await heapOf(browser, ({ url }) => url.endsWith("/app"));
    console.log(
      [operations, hostMemory(browser), worker.heap, page.heap, page.nodes]
        .map((figure) => String(figure).padStart(10))
        .join(" "),
    );
  }
  const turns = await app.js("turns");
  if (turns !== round) throw new Error(`the page counted ${turns} clicks in ${round} rounds`);
  console.log(`${round} navigations; memory in MiB`);
} finally {
  await connection.close();
  site.close();
  await browser.close();
}
