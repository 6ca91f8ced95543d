import { expect, failure, testInPage as test } from "../harness/test.ts";

const BUY = `<button id="buy" onclick="record(event.isTrusted && 'buy')">Buy</button>`;
const TALL = `<div style="height:3000px"></div>`;

test.for([
  [
    "under a sticky header",
    `<header style="position:fixed;top:0;left:0;right:0;height:70%;background:white" onclick="record('header')">Shop</header>${TALL}${BUY}${TALL}`,
  ],
  [
    "in a nested scroller",
    `${TALL}<div style="height:200px;overflow:auto">${TALL}<div style="width:200px;overflow:auto"><div style="padding-left:900px">${BUY}</div></div></div>`,
  ],
  ["on a page with smooth scrolling", `<style>html { scroll-behavior: smooth }</style>${TALL}${BUY}`],
  [
    "wrapped over two lines",
    `<p style="width:20ch;font:16px/3 monospace" onclick="event.target === this && record('text')">0123456789012345 <a id="buy" href="#" onclick="record('buy')">Buy it</a> and so on</p>`,
  ],
  ["on a zoomed page", `<style>html { zoom: 1.75 }</style><div style="margin:300px 200px">${BUY}</div>`],
  ["in a scaled and turned box", `<div style="margin:200px;transform:scale(1.5) rotate(20deg)">${BUY}</div>`],
  [
    "half covered",
    `${BUY}<div style="position:absolute;left:0;top:0;width:35px;height:50px" onclick="record('cover')"></div>`,
  ],
  [
    "that appears late",
    `<script>setTimeout(() => document.body.insertAdjacentHTML("beforeend", \`${BUY}\`), 700)</script>`,
  ],
  [
    "that becomes enabled",
    `${BUY}<script>buy.disabled = true; setTimeout(() => { buy.disabled = false }, 700)</script>`,
  ],
  [
    "that slides in",
    `<style>#buy { animation: slide 1s linear } @keyframes slide { from { translate: 600px } }</style>${BUY}<script>onclick = ({ target }) => target !== buy && record("miss")</script>`,
  ],
  [
    "that a script moves",
    `${BUY}<script>let x = 600; const step = () => { buy.style.marginLeft = (x -= 15) + "px"; if (x > 0) requestAnimationFrame(step) }; step(); onclick = ({ target }) => target !== buy && record("miss")</script>`,
  ],
  [
    "that pulses in place",
    `<style>#buy { animation: pulse .5s infinite } @keyframes pulse { to { scale: 1.2 } }</style>${BUY}`,
  ],
  [
    "that jumps away from the pointer once",
    `<div id="gap" onclick="record('gap')"></div>${BUY}<script>buy.onpointermove = () => { gap.style.height = "100px" }</script>`,
  ],
  [
    "that a field's blur pushes away",
    `<input autofocus onblur="gap.style.height = '100px'"><div id="gap" onclick="record('gap')"></div>${BUY}`,
  ],
  [
    "that is a div with only a listener",
    `<div id="buy">Buy</div><script>buy.addEventListener("click", () => record("buy"))</script>`,
  ],
])("clicks a button %s, exactly once", async ([, body], { open, site }) => {
  const page = await open(body);
  await page.click({ text: "Buy" });
  expect(site.records).toEqual(["buy"]);
});

test("clicks on a page that the browser has zoomed", async ({ open, site, browser }) => {
  const page = await open(
    site.add("/zoomed", `<div style="margin:300px 400px">${BUY}</div>`).replace("127.0.0.1", "localhost"),
  );
  await browser.inWorker(`chrome.tabs.setZoom(${page.opened.tab_id}, 1.5)`);
  await expect.poll(() => page.js("devicePixelRatio")).toBe(1.5);
  await page.click("#buy").finally(() => browser.inWorker(`chrome.tabs.setZoom(${page.opened.tab_id}, 0)`));
  expect(site.records).toEqual(["buy"]);
});

test.for([
  `<div role="dialog" aria-label="Cookie settings" style="position:fixed;inset:0;background:white" onclick="record('banner')">BUTTONS</div>`,
  `<div style="position:fixed;inset:0" onclick="record('backdrop')"></div><div style="position:fixed;bottom:0">Cookie settings BUTTONS</div>`,
  `<dialog id="d" aria-label="Cookie settings">BUTTONS</dialog><script>d.showModal()</script>`,
])("clicks neither a covered button nor its cover, and names the way out: %s", async (cover, { open, site }) => {
  const page = await open(BUY + cover.replace("BUTTONS", "<button>Reject all</button> <button>Accept</button>"));
  const error = await failure(page.click("#buy", { timeout_ms: 700 }));
  expect(error).toMatchObject({ code: "timeout", data: { reason: "element_obscured" } });
  expect(error.message).toMatch(/^button "Buy" is covered by .*"Cookie settings/);
  expect(error.hint).toMatch(/@e\d+ button "Reject all", @e\d+ button "Accept"/);
  expect(site.records).toEqual([]);
});

test.for([
  ["element_disabled", `<fieldset disabled>${BUY}</fieldset>`],
  ["element_disabled", `<div id="buy" role="button" aria-disabled="true" onclick="record(1)">Buy</div>`],
  ["element_not_visible", `<details><summary>More</summary>${BUY}</details>`],
  [
    "element_not_stable",
    `<style>#buy { animation: slide 1s linear infinite } @keyframes slide { to { translate: 600px } }</style>${BUY}`,
  ],
  ["element_obscured", `<div inert>${BUY}</div>`],
  ["element_obscured", `<div style="pointer-events:none">${BUY}</div>`],
])("fails with %s", async ([reason, body], { open, site }) => {
  const page = await open(body);
  expect(await failure(page.click("#buy", { timeout_ms: 900 }))).toMatchObject({ code: "timeout", data: { reason } });
  expect(site.records).toEqual([]);
});

test("does not click a cover that appears as the pointer arrives", async ({ open, site }) => {
  const page = await open(
    `${BUY}<div id="ad" hidden style="position:fixed;inset:0" onclick="record('ad')" onmousedown="record('ad')">Offer</div><script>buy.onpointermove = () => { ad.hidden = false }</script>`,
  );
  expect((await failure(page.click("#buy", { timeout_ms: 700 }))).data.reason).toBe("element_obscured");
  expect(site.records).toEqual([]);
});

test("opens a menu that reacts to the press, once", async ({ open, site }) => {
  const page = await open(
    `<button onpointerdown="menu.hidden = false; record('opened')">Sort</button><div id="menu" hidden style="position:fixed;inset:0">Newest</div>`,
  );
  expect((await page.click({ text: "Sort" })).document_changed).toBe(true);
  expect(site.records).toEqual(["opened"]);
});

test("clicks a card beside the button in its middle", async ({ open, site }) => {
  const page = await open(
    `<div id="card" style="width:400px;text-align:center" onclick="record(event.target.id)"><button id="delete">Delete</button></div>`,
  );
  await page.click("#card");
  expect(site.records).toEqual(["card"]);
});

test.for([
  ["is transparent", `<input id="box" type="checkbox" style="opacity:0" aria-label="Gift wrap">`],
  ["is hidden behind its label", `<input id="box" type="checkbox" hidden><label for="box">Gift wrap</label>`],
  [
    "is clipped inside its label",
    `<label><input id="box" type="checkbox" style="position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)"><span>Gift wrap, see <a href="/terms">the terms and conditions of wrapping</a></span></label>`,
  ],
  [
    "is a switch",
    `<div id="box" role="switch" aria-checked="false" onclick="this.checked = !this.checked; this.ariaChecked = this.checked; this.onchange()">Gift wrap</div>`,
  ],
])("ticks and unticks a checkbox that %s", async ([, body], { open, site }) => {
  const page = await open(`${body}<script>box.onchange = () => record(box.checked)</script>`);
  const ref = await page.ref("Gift wrap");
  expect(await page.check(ref)).toMatchObject({ checked: true, changed: true });
  expect(await page.check(ref)).toMatchObject({ checked: true, changed: false });
  await page.uncheck(ref);
  expect(site.records).toEqual([true, false]);
});

test.for([`onclick="return false"`, `onchange="setTimeout(() => { this.checked = false }, 50)"`])(
  "says so when a checkbox does not stay ticked: %s",
  async (handler, { open }) => {
    const page = await open(`<input type="checkbox" ${handler}><button>No</button><input type="radio" checked>`);
    expect((await failure(page.check("[type=checkbox]"))).code).toBe("value_rejected");
    expect((await failure(page.check("button"))).code).toBe("invalid_params");
    expect((await failure(page.uncheck("[type=radio]"))).code).toBe("invalid_params");
  },
);

test("reaches an icon-only button by its ref, and a canvas by coordinates", async ({ open, site }) => {
  const page =
    await open(`<body style="margin:0"><canvas width="200" height="100" style="display:block;margin:50px" onclick="record([event.offsetX, event.offsetY])"></canvas>
    <button onclick="record('trash')"><svg class="lucide lucide-trash" width="16" height="16"></svg></button>`);
  await page.click(await page.ref('button icon "trash"'));
  await page.click(await page.ref("canvas"), { at: { x: 20, y: 30 } });
  expect((await page.click({ at: { x: 60, y: 70 } })).used_target.role).toBe("canvas");
  expect((await failure(page.click({ at: { x: 9000, y: 1 } }))).code).toBe("invalid_params");
  expect(site.records).toEqual(["trash", [20, 30], [10, 20]]);
});

test("sends buttons, double clicks, modifiers and hovers", async ({ open, site }) => {
  const page = await open(
    `<p id="a" ondblclick="record('double')" oncontextmenu="record('menu'); return false" onclick="event.shiftKey && record('shift')">A</p><p id="b" onmouseenter="record('over')">B</p>`,
  );
  await page.click("#a", { click_count: 2 });
  await page.click("#a", { button: "right" });
  await page.click("#a", { modifiers: ["Shift"] });
  await page.hover("#b");
  expect(site.records).toEqual(["double", "menu", "shift", "over"]);
});

test("drags and drops with the browser's own drag and drop", async ({ open, site }) => {
  const page =
    await open(`<div id="card" draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</div><p id="wall" style="height:100px">Wall</p>
    <div id="done" style="height:100px" ondragover="return false" ondrop="record(event.dataTransfer.getData('text')); return false">Done</div>`);
  await page.drag(await page.ref("Card"), { to: "#done" });
  expect((await failure(page.drag("#card", { to: "#wall" }))).code).toBe("value_rejected");
  expect(site.records).toEqual(["card"]);
});

test.for([true, false])(
  "reorders a SortableJS list (driven by the pointer: %s)",
  async (forceFallback, { open, site }) => {
    const page =
      await open(`<style>li { height: 40px }</style><ul id="list"><li id="a">A<li id="b">B<li id="c">C<li id="d">D</ul><script src="/node_modules/sortablejs/Sortable.min.js"></script>
    <script>new Sortable(list, { forceFallback: ${forceFallback}, onEnd: () => record([...list.children].map((item) => item.id).join("")) })</script>`);
    await page.drag("#a", { to: "#c" });
    expect(site.records).toEqual(["bcad"]);
  },
);

test("scrolls the page, an area in it, and an element into view", async ({ open }) => {
  const page = await open(
    `<div id="area" style="height:200px;overflow:auto"><p id="inside" style="height:1000px">In</p></div>${TALL}<p id="end">End</p>`,
  );
  expect(await page.scroll()).toMatchObject({ at_end: false, scroll_y: await page.js("Math.round(scrollY)") });
  expect(await page.js("scrollY")).toBeGreaterThan(500);
  expect(await page.scroll({ direction: "top" })).toMatchObject({ at_end: true, scroll_y: 0 });
  await page.scroll("#inside", { dy: 120 });
  expect(await page.js("[area.scrollTop, scrollY]")).toEqual([120, 0]);
  expect((await page.scroll("#end")).at_end).toBe(true);
});

test("scrolls the main pane of an app whose page does not scroll", async ({ open }) => {
  const page = await open(`<main id="pane" style="position:fixed;inset:0;overflow:auto">${TALL}</main>`);
  expect((await page.scroll({ direction: "bottom" })).at_end).toBe(true);
  expect(await page.js("pane.scrollTop")).toBeGreaterThan(2000);
});

test("clicks a card beside its cross, a checkbox through its drawing, and nothing in a faded menu", async ({
  open,
  site,
}) => {
  const page =
    await open(`<div id="card" onclick="record('card')" style="display:grid;place-items:center;width:200px;height:80px">
      <span onclick="event.stopPropagation(); record('cross')">××××</span></div>
    <div><input id="box" type="checkbox" style="position:absolute;opacity:0;z-index:-1"><div onclick="box.click()" style="height:30px"></div></div>
    <div style="opacity:0"><button onclick="record('faded')">Faded</button></div>`);
  await page.click("#card");
  await page.check("#box");
  expect((await failure(page.click("button", { timeout_ms: 300 }))).data.reason).toBe("element_not_visible");
  expect(site.records).toEqual(["card"]);
});

test("right-clicks once when the page draws its menu under the pointer", async ({ open, site }) => {
  const page =
    await open(`<p id="slide">Slide</p><div id="menu" hidden style="position:fixed;width:90px;height:60px;background:#ccc">Copy</div><script>
    slide.oncontextmenu = (event) => {
      event.preventDefault();
      record("menu");
      menu.hidden = false;
      Object.assign(menu.style, { left: event.clientX - 5 + "px", top: event.clientY - 5 + "px" });
    };</script>`);
  await page.click("#slide", { button: "right" });
  expect(site.records).toEqual(["menu"]);
});

test("clicks the shape under a label that takes no pointer events", async ({ open, site }) => {
  const page = await open(`<svg><g><rect width="120" height="40" fill="tan" onclick="record('node')" />
    <g style="pointer-events:none"><text x="20" y="25">times7</text></g></g></svg>`);
  await page.click("text=times7");
  expect(site.records).toEqual(["node"]);
});

test("scrolls a cell out from under a wide sticky column", async ({ open, site }) => {
  const page =
    await open(`<div style="display:flex;overflow:auto;width:500px"><div style="position:sticky;left:0;flex:0 0 380px;background:#eee">Names</div>
    <div style="flex:0 0 600px"></div><button onclick="record('cell')">Cell</button><div style="flex:0 0 600px"></div></div>`);
  await page.click("button");
  expect(site.records).toEqual(["cell"]);
});

test("overrides aria-disabled with force, and nothing else", async ({ open, site }) => {
  const page = await open(
    `<button id="a" aria-disabled="true" onclick="record('a')">A</button><button id="b" disabled>B</button>`,
  );
  expect((await failure(page.click("#a", { timeout_ms: 300 }))).hint).toContain("--force");
  await page.click("#a", { force: true });
  expect((await failure(page.click("#b", { force: true, timeout_ms: 300 }))).message).toContain("disabled");
  expect(site.records).toEqual(["a"]);
});

test("holds the button down", async ({ open, site }) => {
  const page = await open(`<button id="b">Unlock</button><script>let timer;
    b.onpointerdown = () => { timer = setTimeout(() => { record("held"); b.remove() }, 400) }; b.onpointerup = () => clearTimeout(timer)</script>`);
  await page.click("#b", { hold_ms: 900 });
  expect(site.records).toEqual(["held"]);
});

test("keeps the second click of a double click from the dialog that the first has opened", async ({ open, site }) => {
  const page = await open(`<p id="cell" onclick="shade.hidden = false">Plugin</p>
    <div id="shade" hidden style="position:fixed;inset:0" onclick="record('closed')"></div>`);
  expect((await page.click("#cell", { click_count: 2 })).notes).toEqual([expect.stringContaining("the first click")]);
  expect(site.records).toEqual([]);
});

test("clicks a row beside the tag in its middle", async ({ open, site }) => {
  const page =
    await open(`<div role="option" style="display:grid;grid-template-columns:1fr auto 1fr" onclick="record(event.target.textContent === 'Alerts on')">
    <b>Riga</b><span style="background:#cfc">Alerts on</span><i>3 new</i></div>`);
  await page.click({ role: "option" });
  expect(site.records).toEqual([false]);
});

test("clicks a text under its own object's clear pane", async ({ open, site }) => {
  const page = await open(`<div style="position: relative; cursor: pointer" onclick="record('badge')">
    <p>Beta</p><p>soon</p><div style="position: absolute; inset: 0"></div></div>`);
  await page.click("p:first-child");
  await expect.poll(() => site.records).toEqual(["badge"]);
});

test("gives the second click of a double click to its item drawn anew, and to no other", async ({ open, site }) => {
  const page = await open(`<ul id="list"></ul><script>
    let names = ["Oars", "Sails"];
    const draw = () => { list.innerHTML = names.map((name) => "<li style='cursor: pointer'>" + name).join("") };
    list.onclick = ({ target }) => { names = names.filter((name) => name !== "Oars" || name !== target.textContent); draw() };
    list.onmousedown = ({ target, detail }) => detail === 2 && record(target.textContent);
    draw()</script>`);
  expect((await page.click("text=Sails", { click_count: 2 })).notes).toBeUndefined();
  expect((await page.click("text=Oars", { click_count: 2 })).notes).toEqual([
    expect.stringContaining("the first click"),
  ]);
  expect(site.records).toEqual(["Sails"]);
});

test("clicks again when the page has drawn the button anew between press and release", async ({ open, site }) => {
  const page = await open(`<div id="box"></div><script>
    const draw = () => { box.innerHTML = "<button onclick='record(1)'>Add</button>" };
    draw();
    box.addEventListener("focusin", () => queueMicrotask(draw), { once: true })</script>`);
  expect((await page.click("text=Add")).notes).toBeUndefined();
  expect(site.records).toEqual([1]);
});
