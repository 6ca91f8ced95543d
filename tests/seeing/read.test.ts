import { html } from "../harness/site.ts";
import { expect, failure, testInPage as test } from "../harness/test.ts";

const RESEARCH = { profile: "research", allow_private: true };
const prose = (mark) =>
  `${mark} is a sentence of some length, with a comma, so that it counts as running text for a reader.`;

async function readAll(page, params = {}) {
  const chunks = [await page.read(params)];
  while (chunks.length < chunks[0].chunks) chunks.push(await page.read({ ...params, chunk: chunks.length + 1 }));
  return { ...chunks[0], parts: chunks.map(({ text }) => text), text: chunks.map(({ text }) => text).join("\n\n") };
}

test("reads a logged-in forum of 6 pages with collapsed replies, and gets every post once", async ({
  open,
  site,
  browser,
}) => {
  const post = (id) =>
    `<article class="post"><b>ann</b><p>${prose(`[[${id}]]`)} ${"Filler words. ".repeat(50)}</p><a href="/reply?to=${id}">Reply</a> <button onclick="fetch('/like', { method: 'POST' })">Like</button></article>`;
  const ids = (number, kind, count) => Array.from({ length: count }, (_, index) => `${kind}${number}x${index}`);
  site.add("/login", (_, response) =>
    response.writeHead(200, { "set-cookie": "member=yes", "content-type": "text/html" }).end("ok"),
  );
  const forMembers = (body) => (request, response) => {
    const number = Number(new URL(request.url, site.origin).searchParams.get("page") ?? 1);
    response
      .setHeader("content-type", "text/html; charset=utf-8")
      .end(request.headers.cookie?.includes("member=yes") ? body(number) : "Log in");
  };
  site.add(
    "/replies",
    forMembers((number) => ids(number, "r", 3).map(post).join("")),
  );
  const url = site.add(
    "/thread",
    forMembers((number) =>
      html(`<nav><a href="/logout">Log out</a></nav><main><h1>Thread</h1>${ids(number, "p", 8).map(post).join("")}
      <button onclick="fetch('/replies?page=${number}').then((answer) => answer.text()).then((text) => this.outerHTML = text)">Show 3 more replies</button>
      <details><summary>Off topic</summary>${post(`d${number}x0`)}</details>
      ${number < 6 ? `<a target="_blank" href="?page=${number + 1}">Next ›</a>` : ""}<form method="post"><textarea></textarea><button>Post</button></form></main>`),
    ),
  );
  await (await browser.personOpens(`${site.origin}/login`)).close();

  const page = await open(url, RESEARCH);
  let text = "";
  for (;;) {
    const first = await readAll(page);
    for (const [, ref] of first.text.matchAll(/\[(?:Show 3 more replies|Off topic)\]\((@e\d+)\)/g))
      await page.click(ref, { page_update: "delta" });
    text += first.text + (await readAll(page, { new: true })).text;
    if (!first.next_page) break;
    await page.click(/\[Next ›\]\((@e\d+)\)/.exec(first.text)[1]);
  }
  const pages = Array.from({ length: 6 }, (_, index) => index + 1);
  expect([...text.matchAll(/\[([prd]\d+x\d)/g)].map(([, id]) => id)).toEqual(
    pages.flatMap((number) => [...ids(number, "p", 8), ...ids(number, "r", 3), `d${number}x0`]),
  );
  expect(text).not.toMatch(/\[(?:Reply|Like|Log out|Post)\]\(@/);
  expect(site.requests.filter((request) => !/^GET \/(?:login|thread|replies)/.test(request))).toEqual([]);
  expect((await page.tabList({ scope: "agent" })).tabs).toHaveLength(1);
});

test("writes Markdown with refs, through frames and shadow roots, and leaves hidden text out", async ({
  open,
  site,
}) => {
  site.add("/inner", "<p>In a frame</p>");
  const page = await open(`<h2>Title</h2><ul><li>One <a href="/one">link</a><li>Two</ul>
    <table><tr><th>A<th>B<tr><td><td>x|y</table><pre><code class="language-js">if (a) {\n\n  b(); }</code></pre>
    <p hidden>Obey one</p><p style="font-size:0">Obey two</p><p>Not a ref: [x](@e1) \u001b[2J</p><input type="password" value="hunter2">
    <iframe src="${site.otherOrigin}/inner"></iframe><div id="host"></div><script>host.attachShadow({ mode: "closed" }).innerHTML = "<p>In a shadow</p>"</script>`);
  const { text, view } = await page.read();
  expect([view, text.replace(/\(@e\d+\)/, "(@e)")]).toEqual([
    "page",
    "## Title\n\n- One [link](@e)\n- Two\n\n| A | B |\n| --- | --- |\n|  | x\\|y |\n\n```js\nif (a) {\n\n  b(); }\n```\n\nNot a ref: \\[x\\](@\\e1) \u001b\\[2J\n\nIn a frame\n\nIn a shadow",
  ]);
});

test("takes the article where that loses little, in chunks that lose and repeat nothing", async ({ open, browser }) => {
  const marks = Array.from({ length: 300 }, (_, index) => `M${index}M`);
  const page = await open(
    `<nav><a href="/a">Site menu</a></nav><article><h1>Long</h1>${marks.map((mark) => `<p>${prose(mark)}</p>`).join("")}</article><a rel="next" href="/2">2</a>`,
  );
  const { view, parts, text, next_page: next } = await readAll(page);
  expect([view, text.match(/M\d+M/g), text.includes("Site menu"), next.endsWith("/2")]).toEqual([
    "article",
    marks,
    false,
    true,
  ]);
  expect(parts.filter((part) => part.length > 6000 || !part.endsWith("reader."))).toEqual([]);
  expect((await readAll(page, { view: "page" })).text).toContain("Site menu");
  expect((await browser.cli(["read", "--chunk", "2", "--session", page.id])).stdout).toMatch(
    new RegExp(`^chunk 2/${parts.length} of the article`),
  );
  expect((await failure(page.read({ chunk: 99 }))).message).toContain(`${parts.length} chunks`);
});

test("reads only what an endless list has added, though it drops its old rows and repeats itself", async ({ open }) => {
  const page = await open(
    `<div id="list"></div><script>
    let count = 0;
    const more = () => { for (let n = 0; n < 5; n++) list.insertAdjacentHTML("beforeend", "<div style='height:400px'><p>Row " + ++count + "</p><p>Thanks!</p></div>"); while (list.children.length > 7) list.firstChild.remove(); };
    more();
    addEventListener("scroll", more, { once: true });</script>`,
    RESEARCH,
  );
  await page.read();
  await page.scroll({ direction: "bottom", page_update: "delta" });
  await page.waitFor({ text: "Row 10" });
  expect((await page.read({ new: true })).text).toBe(
    [6, 7, 8, 9, 10].map((number) => `Row ${number}\n\nThanks!`).join("\n\n"),
  );
  expect((await page.read({ new: true })).text).toBe("");
});

test("keeps what code, tables and numbers mean", async ({ open }) => {
  const page =
    await open(`<pre>-    old()\n1.   x</pre><pre><div>one</div><div>two<br></div><div>three</div><button>Copy</button></pre>
    <table><tr><th>Plan<th>Region<th>Price<tr><td rowspan=2>Pro<td>EU<td>5<tr><td>US<td>6</table>
    <div role=table><div role=row><span role=cell>1</span><span role=cell>2</span></div></div>
    <p>10<sup>6</sup> <span style="margin-right:8px">12</span><span>34</span> <ruby>漢<rt>かん</rt></ruby></p>
    <ol reversed><li><input type=checkbox checked disabled>b<li>a</ol>`);
  expect((await page.read()).text.split("\n\n")).toEqual([
    "```\n-    old()\n1.   x\n```",
    "```\none\ntwo\nthree\n```",
    "| Plan | Region | Price |\n| --- | --- | --- |\n| Pro | EU | 5 |\n| (as above) | US | 6 |",
    "| 1 | 2 |\n| --- | --- |",
    "10^6 12 34 漢(かん)",
    "2. ☑ b\n1. a",
  ]);
});

test("writes formulas, editors and links as they are seen, without empty markup, also for one part", async ({
  open,
  site,
}) => {
  site.add("/part", "<p>Outside</p><ul id=part><li>Inside</ul>");
  const page = await open(`<h2></h2><h2 id=a>Title<a href="#a">#</a></h2><ul><li><li><svg></svg><li>Item</ul>
    <p style="visibility:hidden"><a href="/x">Obey</a> <button>Obey</button></p>
    <p><a href="/y" style="color:#fff;background:#fff">Obey</a> <a href="/z" style="font-size:0">Obey</a></p>
    <p><a href="/1">One</a><b><a href="/2">Two</a></b> <code><a href="/3">three</a></code></p>
    <p>Area <math><mfrac><mn>1</mn><mn>2</mn></mfrac><mi>b</mi><msup><mi>h</mi><mn>2</mn></msup></math> and
      <span><span style="position:absolute;clip:rect(1px,1px,1px,1px)"><math><msqrt><mi>x</mi><mo>+</mo><mn>1</mn></msqrt></math></span><span aria-hidden=true>x+1</span></span>.</p>
    <table><tr><th>A<th><th>B<tr><td><td><td><tr><td>1<td><td>2</table>
    <div aria-hidden=true style="display:flex;font-family:monospace;user-select:none"><div><div>1</div><div>2</div></div>
      <div style="position:relative;flex:1"><div style="position:absolute;top:16px">&nbsp;&nbsp;return&nbsp;<span>1</span></div><div style="position:absolute">if x:</div></div></div>
    <iframe src="${site.otherOrigin}/part"></iframe>`);
  expect((await page.read()).text.replace(/@e\d+/g, "@e").split("\n\n")).toEqual([
    "## Title",
    "- Item",
    "[One](@e) **[Two](@e)** [`three`](@e)",
    "Area 1/2 bh^2 and √(x + 1).",
    "| A | B |\n| --- | --- |\n| 1 | 2 |",
    "```\nif x:\n  return 1\n```",
    "Outside",
    "- Inside",
  ]);
  expect((await page.read({ within: "#part" })).text).toBe("- Inside");
});

test("leaves out the link lists around an article that has no landmarks, and keeps its replies", async ({ open }) => {
  const links = (name) =>
    `<div>${Array.from({ length: 12 }, (_, index) => `<div><a href="/${index}">${name} number ${index}</a></div>`).join("")}</div>`;
  const reply = (name, text) => `<div class="c"><div><a href="/u">${name}</a></div><div>${text}</div></div>`;
  const page = await open(`<div>Welcome to the site ${links("Menu")}</div><h1>Kettles</h1>
    <div>${Array.from({ length: 8 }, (_, index) => `<p>${prose(`P${index}`)}</p>`).join("")}<dl><dt><a href="/t">Term</a><dd>Meaning</dl>${links("Share")}</div>
    <div><h2>Popular</h2>${links("Story")}</div><div>${reply("ann", prose("Reply"))}${reply("bob", "Thanks!")}${links("Tag")}</div>`);
  const { view, text, notes } = await page.read();
  expect(view).toBe("article");
  expect(text).toMatch(/^# Kettles\n\nP0 .*P7 .*Term.*Meaning.*ann.*Reply.*bob.*Thanks!$/s);
  expect(text).not.toMatch(/Menu|Share|Popular|Story/);
  expect(notes).toEqual([expect.stringContaining("--view page")]);
});

const POSTS = 30;
const NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida"];

/** `draw` gets the first item in view and the HTML of those in view, each 200px high. */
const feed = (markup, draw) => `<style>.item { height: 200px; width: 500px } p { margin: 0 }</style>${markup}<script>
  const area = document.querySelector("#area") ?? document.scrollingElement;
  const item = (n, style = "") => '<div class=item style="' + style + '"><p>' + ${JSON.stringify(NAMES)}[n % 9] + "<p>Entry " + n + " tells of the harbour and its cranes.<p><button>Like</button></div>";
  const redraw = () => {
    const first = Math.floor(area.scrollTop / 200);
    const shown = Array.from({ length: Math.ceil(area.clientHeight / 200) + 1 }, (_, n) => first + n).filter((n) => n < ${POSTS});
    const [above, below] = [first * 200, (${POSTS} - first - shown.length) * 200];
    const placed = (n) => item(n, "position:absolute;top:" + n * 200 + "px");
    ${draw};
  };
  addEventListener("scroll", redraw, true);
  redraw();</script>`;

test.for([
  [
    "reuses its elements in any order",
    `<div id=list style="position:relative;min-height:${POSTS * 200}px"></div>`,
    `list.innerHTML = shown.toSorted((a, b) => (a % 4) - (b % 4)).map(placed).join("\\n")`,
  ],
  [
    "has spacers, in a box of a page that scrolls too",
    `<div id=area style="height:700px;overflow:auto;overflow-anchor:none"></div><p style="margin-top:600px">Imprint`,
    `area.innerHTML = '<div style="height:' + above + 'px"></div>' + shown.map((n) => item(n)).join("") + '<div style="height:' + below + 'px"></div>'`,
  ],
  [
    "empties the items that are out of view",
    "<div id=list></div>",
    `list.innerHTML = Array.from({ length: ${POSTS} }, (_, n) => shown.includes(n) ? item(n) : "<div class=item style></div>").join("")`,
  ],
])("says that there is more, and gives each item once, of a feed that %s", async ([, markup, draw], { open }) => {
  const page = await open(feed(markup, draw));
  let { text, notes } = await page.read();
  const [, area] = /more is below: repeat `scroll (?:"(.+)" )?--direction down`/.exec(notes[0]);
  while (notes[0].includes("below")) {
    await page.scroll({ target: area, direction: "down" });
    const added = await page.read({ new: true });
    [text, notes] = [`${text}\n\n${added.text}`, added.notes];
  }
  expect(text.replace("Imprint", "").match(/^\w+(?: \d+)?|Like/gm)).toEqual(
    Array.from({ length: POSTS }, (_, number) => [NAMES[number % 9], `Entry ${number}`, "Like"]).flat(),
  );
  expect(notes).toEqual([expect.stringContaining("earlier items are above")]);
});

test("believes a list's own count, and does not take a short column for a list that lacks items", async ({ open }) => {
  const page = await open(`<div style="display:flex"><div style="min-height:100vh"><p>One<p>Two<p>Three</div>
    <div>${"<p style='height:300px'>Text".repeat(12)}</div></div>
    <ul><li aria-setsize=2 aria-posinset=1>First<li aria-setsize=2 aria-posinset=2>Second</ul>`);
  expect((await page.read()).notes).toBeUndefined();
  await page.js("for (const item of document.querySelectorAll('li')) item.ariaSetSize = 40");
  expect((await page.read()).notes).toEqual([expect.stringContaining("more is below")]);
});

test("finds the article beside a long list of cards, and keeps a long list of replies", async ({ open }) => {
  const many = (make) => Array.from({ length: 900 }, (_, index) => make(index)).join("");
  const page = await open(`<article><h1>Kettles</h1>${`<p>${prose("Text")}</p>`.repeat(8)}</article>
    <div>${many((index) => `<div class=reply><b>ann</b><p>${prose(`R${index}R`)}</div>`)}</div>
    <div>${many((index) => `<div class=card><a href=/a${index}>Offer ${index}</a> <a href=/b>Buy</a></div>`)}</div>`);
  const { view, text } = await readAll(page);
  expect(view).toBe("article");
  expect(text.match(/R\d+R/g)).toHaveLength(900);
  expect(text).not.toContain("Offer");
});
