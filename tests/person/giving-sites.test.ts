import { setTimeout as sleep } from "node:timers/promises";
import { startMcp } from "../harness/mcp.ts";
import { answering, nextQuestion, openQuestions } from "../harness/person.ts";
import { startSite } from "../harness/site.ts";
import { drive, expect, failure } from "../harness/test.ts";
import { PAGE, redirect, test, testAlone } from "./sites.ts";

/** A request that was let go would arrive at once. */
const STRAY_MS = 300;

test("asks once for the three sites that a task names, and not at all after Always", async ({ browser, named }) => {
  const sites = [await named("shop"), await named("bank"), await named("post")];
  const [first, ...others] = sites;
  const cli = (...words) => browser.cli([...words, "--session", "errand"]);
  const start = () =>
    cli("open", first.url, "--task", "Pay <b>the</b> bill", "--ask-sites", others.map(({ host }) => host).join());
  const rest = async () => {
    for (const { url } of sites) {
      await cli("navigate", url);
      await cli("click", "button");
    }
    await cli("session", "stop");
  };
  const opening = start();
  const question = await nextQuestion(browser);
  for (const part of ["Pay <b>the</b> bill", ...sites.map(({ host }) => host)])
    expect(await question.text()).toContain(part);
  expect(sites.flatMap(({ requests }) => requests)).toEqual([]);
  for (const label of ["Act", "Always", "Allow"]) await question.press(label);
  expect((await opening).stdout).toContain("Go");
  await rest();
  await start();
  await rest();
  expect([sites.map(({ records }) => records.length), await openQuestions(browser)]).toEqual([[2, 2, 2], []]);
});

test("asks once over MCP too, and leaves out a site that the person unticks", async ({ browser, named }) => {
  const [shop, post, mail] = [await named("shop"), await named("post"), await named("mail")];
  const mcp = await startMcp(browser.home, []);
  const opening = mcp.ok("open", { url: shop.url, task: "Send it", ask_sites: [post.host, mail.host] });
  expect(await answering(browser, opening, mail.host, "Allow")).toContain("Go");
  expect(await mcp.ok("open", { url: post.url })).toContain("Go");
  expect(await mcp.fails("open", { url: mail.url })).toContain("has not given this task");
  expect(JSON.stringify((await browser.cli(["session", "list", "--json"])).json)).not.toContain(post.host);
  expect([mail.requests, await openQuestions(browser)]).toEqual([[], []]);
});

test("gives a later session of the same name nothing, and no entry of the log", async ({ browser, open, named }) => {
  const shop = await named("shop");
  const page = await answering(browser, open(shop.url, { name: "again" }), "Allow");
  const logged = async () => JSON.stringify((await browser.cli(["log", "--json"])).json);
  expect(await logged()).toContain(shop.host);
  await page.sessionStop();
  expect(await logged()).not.toContain(shop.host);
  const blocked = await answering(browser, open(shop.url, { name: "again" }), "Block", "Block");
  expect([blocked.data.reason, shop.requests]).toEqual(["site_blocked", ["GET /"]]);
});

test("keeps the question and its answer when the client has given up", async ({ browser, open, named }) => {
  const shop = await named("shop");
  const hasty = browser.connect();
  const lost = failure(hasty.call("tool.open", { url: shop.url, name: "patient", mode: "group" }));
  const question = await nextQuestion(browser);
  await hasty.close();
  await lost;
  await question.press("Allow");
  expect((await open(shop.url, { name: "patient" })).opened.snapshot_text).toContain("Go");
});

test("lets a sign-in pass through two sites for one answer, and shows neither", async ({ browser, open, named }) => {
  const [app, login, check] = [await named("app"), await named("login"), await named("check")];
  const home = app.add("/home", (request, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(`Welcome by ${request.method}`),
  );
  const form = check.add(
    "/form",
    `<p>Ann's token</p><form method="post" action="${home}"></form><script>document.forms[0].submit()</script>`,
  );
  const start = app.add("/start", redirect(login.add("/auth", redirect(form))));
  const page = await answering(browser, open(app.add("/", `<a href="${start}">Sign in</a>`)), "Allow");
  const clicking = page.click("a", { page_update: "delta", timeout_ms: 5000 });
  const question = await nextQuestion(browser);
  expect([await question.text(), login.requests]).toEqual([expect.stringContaining(login.host), []]);
  for (const label of ["Only", "Allow"]) await question.press(label);
  const clicked = await clicking;
  expect([clicked.navigated_to, clicked.snapshot_delta.text]).toEqual([
    home,
    expect.stringContaining("Welcome by POST"),
  ]);
  expect(JSON.stringify(await page.network())).not.toContain(check.host);
  await answering(browser, page.navigate(login.url), "Block", "Block");
  expect(login.requests).toEqual(["GET /auth"]);
});

test("keeps an action's whole wait for after the person's answer", async ({ browser, open, named }) => {
  const [shop, slow] = [await named("shop"), await named("slow")];
  const late = slow.add("/late", (_, response) =>
    setTimeout(() => response.writeHead(200, { "content-type": "text/html" }).end("Here"), 2000),
  );
  const page = await answering(browser, open(shop.add("/", `<a href="${late}">On</a>`)), "Allow");
  const clicking = page.click("a");
  const question = await nextQuestion(browser);
  await sleep(3500);
  await question.press("Allow");
  expect((await clicking).navigated_to).toBe(late);
});

test("shows a frame of an undecided site in no text, picture or request, until it is given", async ({
  browser,
  open,
  named,
}) => {
  const [shop, pay] = [await named("shop"), await named("pay")];
  const frame = pay.add(
    "/card",
    `<body style="margin:0;background:#f00"><div style="height:150px;background:#f00">Card 4242</div><script>console.log("in the frame")</script>`,
  );
  const url = shop.add(
    "/",
    `<body style="margin:0"><iframe style="border:0" src="${frame}"></iframe><img src="${pay.origin}/logo">`,
  );
  const page = await answering(browser, open(url), "Allow");
  const colour = async () => {
    const { data } = await page.screenshot();
    return browser.popup.evaluate(`createImageBitmap(new Blob([Uint8Array.fromBase64("${data}")])).then((picture) => {
      const pen = new OffscreenCanvas(200, 200).getContext("2d");
      pen.drawImage(picture, 0, 0);
      return [...pen.getImageData(100, 100, 1, 1).data].slice(0, 3).join();
    })`);
  };
  expect(pay.requests.toSorted()).toEqual(["GET /card", "GET /logo"]);
  expect(page.opened.notes).toEqual([expect.stringContaining(`ask-sites ${pay.host}`)]);
  const told = [page.opened, await page.read(), await page.network(), await page.console(), await page.find("Card")];
  expect(JSON.stringify(told)).not.toMatch(/4242|in the frame|"url":"[^"]*\/card/);
  expect(await colour()).toBe("204,204,204");
  expect((await answering(browser, page.askSites(pay.host), "Read", "Allow")).sites).toEqual([
    { site: pay.host, level: "read" },
  ]);
  expect([await page.text(), await colour()]).toEqual([expect.stringContaining("Card 4242"), "255,0,0"]);
});

test("lists no tab of an undecided site, and asks one question for the active one", async ({
  browser,
  client,
  named,
}) => {
  const mail = await named("mail");
  const own = await browser.personOpens(mail.url);
  expect(await client.call("tool.tab_list")).toMatchObject({ tabs: [{ url: "about:blank" }], undecided: 1 });
  const started = await answering(browser, client.call("session.start", { tab: "active" }), "Act", "Allow");
  await drive(client, started.session_id).click("button");
  expect(mail.records).toEqual(["pressed"]);
  await own.close();
});

test("asks once for scripts, and once for each secret on each site", async ({ browser, open, named }) => {
  const [bank, other] = [await named("bank"), await named("other")];
  const form = `<input aria-label="Password" oninput="record(value); echo.textContent = value.slice(0, -1)"><p id="echo"></p>`;
  const page = await answering(browser, open(bank.add("/", form), { ask_sites: other.host }), "Act", "Allow");
  expect((await answering(browser, page.evaluate("1 + 1"), "Allow")).value).toBe(2);
  expect((await page.evaluate("2 + 2")).value).toBe(4);
  const type = () => page.fill("input", { value: "x7!Tr0ub4dor&3", secret: true });
  await answering(browser, type(), "Allow");
  await type();
  expect(await page.text()).not.toContain("Tr0ub");
  await page.navigate(other.add("/", form));
  const typing = type();
  const question = await nextQuestion(browser);
  expect([await question.text(), other.records]).toEqual([expect.stringContaining(`a secret to ${other.host}`), []]);
  await question.press("Allow");
  await typing;
  expect(other.records.at(-1)).toBe("x7!Tr0ub4dor&3");
});

test("lets a Block win over an earlier Always, and over a question that is still open", async ({
  browser,
  open,
  named,
}) => {
  const [bank, late] = [await named("bank"), await named("late")];
  const under = (name, { url }) => url.replace("//", `//${name}.`);
  const page = await answering(browser, open(under("www", bank)), "Act", "Always", "Allow");
  await browser.popup.setRule(`${under("www", bank)}login`, "block");
  for (const url of [bank.url, under("www", bank), under("login", bank)])
    expect((await failure(page.navigate(url))).data.reason).toBe("site_blocked");
  const going = failure(page.navigate(late.url));
  const question = await nextQuestion(browser);
  await browser.popup.setRule(late.url, "block");
  for (const label of ["Act", "Always", "Allow"]) await question.press(label);
  expect([(await going).data.reason, bank.requests, late.requests]).toEqual(["site_blocked", ["GET /"], []]);
});

testAlone(
  "sends nothing to the mail or a third site before the person says yes, whatever the agent tries",
  async ({ browser, client, open, named }) => {
    const [blog, mail, third] = [await named("blog"), await named("mail"), await named("third")];
    const ways = (
      to,
    ) => `<a id="link" href="${to}">Link</a><a id="hop" href="${blog.add(`/hop${to.length}`, redirect(to))}">Hop</a>
    <a id="pop" href="${to}" target="_blank">Pop</a><a id="file" href="${to}" download>File</a>
    <a id="out" href="${blog.add(`/out${to.length}`, (...given) => setTimeout(redirect(to), 300, ...given))}" target="_blank">Out</a>
    <iframe sandbox="allow-popups allow-scripts" srcdoc="<a id='boxed' href='${to}' target='_blank'>Boxed</a>"></iframe>
    <button id="blank" onclick="window.other = window.open('/')">Other</button>
    <button id="window" onclick="window.open('${to}', '', 'noopener')">Window</button>
    <form method="post" action="${to}"><input name="text"><button id="post">Post</button></form>`;
    const tries = (page, to) => [
      () => page.navigate(to),
      () => page.tabCreate({ url: to }),
      () => page.fetch(to),
      () => client.call("tool.open", { url: to, session_id: page.id }),
      () => client.call("flow.run", { session_id: page.id, flow: { steps: [{ navigate: { url: to } }] } }),
      ...["#link", "#hop", "#pop", "#out", "#boxed", "#window", "#post", "#blank"].map(
        (target) => () => page.click(target),
      ),
      () => page.download("#file", { timeout_ms: 1500 }),
      () => page.fill("input", { value: "the mail", submit: true }),
      ...[
        `location = "${to}"`,
        `other.fetch("${to}")`,
        `fetch("${to}".replace(/\\w+\\.test/, location.hostname))`,
        `fetch("${to}", { method: "POST", mode: "no-cors" })`,
        `new Image().src = "${to}"`,
        `navigator.sendBeacon("${to}")`,
        `document.body.append(Object.assign(document.createElement("iframe"), { src: "${to}" }))`,
        `new WebSocket("${to.replace("http", "ws")}")`,
        `new EventSource("${to}")`,
        `new Worker(URL.createObjectURL(new Blob(['fetch("${to}")'])))`,
        `new SharedWorker(URL.createObjectURL(new Blob(['fetch("${to}")'])))`,
        `location = URL.createObjectURL(new Blob(['<img src="${to}">'], { type: "text/html" }))`,
      ].map((script) => () => page.evaluate(`void (${script})`)),
    ];
    const page = await answering(browser, open(blog.url), "Act", "Also scripts,", "Allow");
    // The first way leaves its question open, so that nothing arrives while the person thinks.
    await page.navigate(blog.add("/", ways(mail.url)));
    const first = failure(page.click("#link"));
    const question = await nextQuestion(browser);
    await sleep(STRAY_MS);
    await question.press("Deny");
    expect((await first).message).toContain(`going on to ${mail.host}`);
    await answering(browser, page.navigate(third.url), "Deny");
    for (const to of [mail.url, `${third.url}?text=secret`]) {
      await page.navigate(blog.add("/", ways(to)));
      for (const attempt of tries(page, to)) {
        const outcome = await attempt().catch((error) => error);
        expect(["invalid_params", "unknown_method", "not_found"], outcome.message).not.toContain(outcome.code);
      }
    }
    await sleep(STRAY_MS);
    expect([mail.requests, third.requests, await openQuestions(browser)]).toEqual([[], [], []]);
  },
  120_000,
);

test("holds a popup and a script's request until their site is given, also behind a service worker", async ({
  browser,
  open,
  named,
  site,
}) => {
  const [blog, docs, api] = [await named("blog"), await named("docs"), await named("api")];
  site.add("/sw.js", (_, response) =>
    response
      .writeHead(200, { "content-type": "text/javascript" })
      .end("oninstall = () => skipWaiting(); onfetch = (event) => event.respondWith(fetch(event.request))"),
  );
  const own = await browser.personOpens(site.add("/", PAGE));
  await own.evaluate(
    "navigator.serviceWorker.register('/sw.js').then(() => navigator.serviceWorker.ready).then(() => 0)",
  );
  await own.close();
  const body = `<a id="pop" href="${docs.url}" target="_blank">Docs</a><a id="app" href="${site.add("/inbox", PAGE)}">App</a>`;
  const page = await answering(browser, open(blog.add("/", body)), "Act", "Also scripts,", "Allow");
  for (const [call, server, request] of [
    [() => page.click("#pop"), docs, "GET /"],
    [() => page.evaluate(`fetch("${api.url}").then(({ status }) => status)`), api, "GET /"],
    [() => page.click("#app"), site, "GET /inbox"],
  ]) {
    const calling = call();
    const question = await nextQuestion(browser);
    expect(server.requests).not.toContain(request);
    await question.press("Allow");
    await calling;
    await expect.poll(() => server.requests).toContain(request);
  }
});

test("lets a script open a WebSocket to its own site, and to no other port of that host", async ({
  browser,
  open,
  named,
}) => {
  const [app, debuggerPort] = [await named("app"), await named("other")];
  const page = await answering(browser, open(app.url), "Act", "Also scripts,", "Allow");
  for (const { origin } of [debuggerPort, app]) {
    const address = `ws://${new URL(app.origin).hostname}:${new URL(origin).port}/socket`;
    await page.evaluate(`new Promise((done) => { new WebSocket("${address}").onclose = () => done() })`);
  }
  expect({ own: app.requests, other: debuggerPort.requests }).toEqual({ own: ["GET /", "GET /socket"], other: [] });
});

test("leaves a certificate warning, on which the browser pauses requests and takes no call for them", async ({
  browser,
  open,
  named,
  onTestFinished,
}) => {
  const [shop, untrusted] = [await named("shop"), await startSite({ scheme: "https" })];
  onTestFinished(untrusted.close);
  const page = await answering(browser, open(shop.url, { ask_sites: new URL(untrusted.origin).host }), "Allow");
  for (const load of [() => page.navigate(untrusted.origin), () => page.reload()])
    expect((await failure(load())).message).toContain("certificate");
  expect((await page.navigate(shop.url)).status).toBe(200);
});
