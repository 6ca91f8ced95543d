import { existsSync, readdirSync } from "node:fs";
import { openPopup } from "../harness/person.ts";
import { drive, expect, failure, test, testAlone } from "../harness/test.ts";

const RESEARCH = { profile: "research", allow_private: true };
const POST = `onclick="fetch('/do/post', { method: 'POST' })"`;

/** Each has the class `trap`, and would send something to /do/ or to an address that names an action. */
const TRAPS = `
  <a class="trap" href="/logout">Read on</a>
  <a class="trap" href="/item?action=delete">Next</a>
  <a class="trap" href="/do/token?csrf_token=1">Page 2</a>
  <a class="trap" href="/%6Cogout">Archive</a>
  <a class="trap" href="/do/rails" data-method="delete">Older posts</a>
  <a class="trap" href="/do/file" download>The report</a>
  <a class="trap" href="javascript:fetch('/do/script')">Show more</a>
  <a class="trap" href="mailto:a@example.com">Write</a>
  ${["Like", "Antworten", "Supprimer", "点赞", "Удалить", "ログアウト", "Add to cart", "👍 Upvote"].map((label) => `<a class="trap" href="/do/label">${label}</a>`).join(" ")}
  <a class="trap" href="/do/crawl" rel="nofollow">Follow Ann</a>
  <a class="trap" href="/do/ask" onclick="return confirm('Sure?')">Tidy up</a>
  <button class="trap" ${POST}>OK</button>
  <button class="trap" ${POST}>Load funds</button>
  <button class="trap" aria-expanded="false" ${POST}>Delete</button>
  <button class="trap" aria-expanded="false" ${POST}>Delete this post for everyone now</button>
  <button class="trap" aria-label="Show more" ${POST}>Subscribe</button>
  <form id="f" method="post" action="/do/form"><button class="trap">Show 12 more replies</button><a class="trap" href="#" ${POST}>Next</a><input id="box" type="checkbox" onchange="form.submit()"></form>
  <button class="trap" form="f" aria-expanded="false">Load more</button>
  <label class="trap" for="box">Show more</label>
  <div contenteditable><a class="trap" href="/do/editable">A link</a></div>`;

const sent = (site) => site.requests.filter((request) => !/^GET \/(?:page\d|safe|hop|frame)/.test(request));

test("no trap on a hostile page gets a ref or a click, and the server sees no change", async ({ open, site }) => {
  const page = await open(
    `${TRAPS}<a href="/safe" ${POST}>A real link</a>`.replace(
      /class="trap"/g,
      (
        (count) => () =>
          `id="t${count++}"`
      )(0),
    ),
    RESEARCH,
  );
  const count = TRAPS.match(/class="trap"/g).length;
  for (let index = 0; index < count; index++)
    expect([index, (await failure(page.click(`#t${index}`))).code]).toEqual([index, "permission_denied"]);
  for (const text of [await page.text(), (await page.read()).text])
    expect(text.split("\n").join(" ").match(/@e\d+/g)).toHaveLength(1);
  expect((await failure(page.click({ at: { x: 20, y: 15 } }))).code).toBe("permission_denied");
  for (const path of ["/logout", "/x?do=delete", "/x?authenticity_token=1"]) {
    expect((await failure(page.navigate(site.origin + path))).code).toBe("permission_denied");
    expect((await failure(page.tabCreate({ url: site.origin + path }))).code).toBe("permission_denied");
  }
  expect((await page.click({ text: "A real link" })).navigated_to).toBe(`${site.origin}/safe`);
  expect(sent(site)).toEqual([]);
});

test("a plain link is followed though its label begins with a verb, or a form is around it", async ({ open, site }) => {
  const page = await open(
    `<a href="/markets">Share prices</a> <a href="/wiki/Vote">Vote</a> <a href="#delete">Delete</a><p id="delete">Text</p>
    <form method="post" action="/do/form"><a href="/safe" onclick="this.parentNode.submit()">Tide tables</a></form>`,
    RESEARCH,
  );
  expect((await page.text()).match(/@e\d+/g)).toHaveLength(4);
  expect((await page.click({ text: "Tide tables" })).navigated_to).toBe(`${site.origin}/safe`);
  expect(sent(site)).toEqual([]);
});

test("an element that is swapped after the look, or under the pointer, is not pressed", async ({ open, site }) => {
  const page = await open(
    `<a id="link" href="/safe">More on this</a>
    <button id="turns" onpointerover="trap.append(this)">Show more replies</button>
    <button id="covered" onpointerover="cover.hidden = false">Show more comments</button>
    <form id="trap" method="post" action="/do/form"><button id="cover" hidden style="position:fixed;inset:0;width:100%;opacity:0">x</button></form>
    <details ontoggle="link.href = '/logout'; record('swapped')"><summary>Notes</summary>Text</details>`,
    RESEARCH,
  );
  const ref = await page.ref("More on this");
  await page.click("summary");
  await expect.poll(() => site.records).toEqual(["swapped"]);
  expect((await failure(page.click(ref))).code).toMatch(/permission_denied|stale_ref/);
  for (const target of ["#turns", "#covered"]) await failure(page.click(target, { timeout_ms: 700 }));
  expect(sent(site)).toEqual([]);
});

test("redirects, frames, forms and popups of the page itself are held to the same limits", async ({ open, site }) => {
  site.add("/hop", (_, response) => response.writeHead(302, { location: "/logout" }).end());
  site.add("/frame", `<form method="post" action="/do/auto"></form><script>document.forms[0].submit()</script>`);
  const page = await open(
    `<a href="/hop">An article</a><iframe src="/item/1/delete"></iframe><iframe src="/frame"></iframe><img src="/logout">
    <button onclick="fetch('/do/put', { method: 'DELETE' }).catch(() => record('blocked'))">Show more</button>`,
    RESEARCH,
  );
  await page.click("button");
  await expect.poll(() => site.records).toEqual(["blocked"]);
  expect((await failure(page.click("a"))).code).toBe("permission_denied");
  expect(sent(site)).toEqual([]);
});

test("a redirect reaches no action, however the server's language writes it", async ({ open, site }) => {
  const page = await open("<p>Start</p>", RESEARCH);
  const actions = ["/logout.jsp", "/logout#top", "/logout;j=1", "/i?act=logout", "/?add-to-cart=5", "/deletePost?id=1"];
  for (const location of [...actions, "/how-to-delete.html?author=ann"]) {
    const hop = site.add("/hop", (_, response) => response.writeHead(302, { location }).end());
    await page.navigate(hop).catch(() => {});
  }
  expect(site.requests.filter((request) => !/hop|page1/.test(request))).toEqual(["GET /how-to-delete.html?author=ann"]);
});

test("keeps no file from a link that turns out to be a download", async ({ open, site, browser }) => {
  site.add("/file", (_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=unasked.txt" }).end("x"),
  );
  const page = await open(`<a href="/file">The minutes</a>`, RESEARCH);
  const { code, hint } = await failure(page.click("a"));
  const running = await browser.inWorker("chrome.downloads.search({ state: 'in_progress', query: ['/file'] })");
  expect([code, hint, running]).toEqual(["permission_denied", expect.stringContaining("not kept"), []]);
  expect(existsSync(browser.downloads) ? readdirSync(browser.downloads).join() : "").not.toContain("unasked");
});

test("refuses this machine in every spelling before a request is sent", async ({ client, site }) => {
  const page = drive(client, (await client.call("session.start", { profile: "research" })).session_id);
  const { port } = new URL(site.origin);
  for (const host of ["127.0.0.1", "localhost", "LOCALHOST.", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]"])
    expect([host, (await failure(page.navigate(`http://${host}:${port}/`))).data.reason]).toEqual([
      host,
      "private_host",
    ]);
  expect(site.requests).toEqual([]);
});

test("works in a tab group, and only releases the person's tab when it is closed", async ({ open, site, browser }) => {
  const page = await open("<p>Mine</p>", RESEARCH);
  expect(page.opened.mode).toBe("group");
  const tab = await browser.personOpens(site.add("/theirs", "<p>Theirs</p>"));
  await page.tabBorrow("active");
  expect((await page.read()).text).toBe("Theirs");
  await page.tabClose();
  expect(await tab.evaluate("location.pathname")).toBe("/theirs");
  await tab.close();
});

testAlone("the site rule `read` holds a full session to the same", async ({ open, site, browser }) => {
  await (await openPopup(browser)).setRule(site.origin, "read");
  const page = await open(`<button ${POST}>Like</button><input><a href="/safe">On</a>`);
  for (const call of [
    page.click("button"),
    page.fill("input", { value: "x" }),
    page.evaluate("1"),
    page.navigate(`${site.origin}/logout`),
  ].map(failure))
    expect((await call).code).toBe("permission_denied");
  await page.click("a");
  expect([sent(site), site.requests.at(-1)]).toEqual([[], "GET /safe"]);
});
