import { text } from "node:stream/consumers";
import { expect, failure, NEW_SESSION, testInPage as test } from "../harness/test.ts";

const after =
  (ms, body = "", status = 200) =>
  (_, response) =>
    setTimeout(() => response.writeHead(status).end(body), ms);

/** An action's budget is then too short for what the test holds back. */
const SOON = { timeout_ms: 1000 };

function heldBack(site, path) {
  const { promise, resolve } = Promise.withResolvers();
  site.add(path, async (_, response) => response.writeHead((await promise) ?? 200).end());
  return resolve;
}

test.for([
  [
    "a deferred script",
    `<script defer src="/slow.js"></script><script>addEventListener("DOMContentLoaded", bind)</script>`,
  ],
  ["an async script", `<script async src="/slow.js" onload="bind()"></script>`],
  ["a request", `<script>fetch("/slow.js").then(bind)</script>`],
  ["a timer", `<script>onload = () => setTimeout(bind, 600)</script>`],
  ["a timer after a late load", `<img src="/slow.js" alt=""><script>onload = () => setTimeout(bind, 200)</script>`],
])("acts in a new page only when %s has bound its handlers", async ([, loader], { open, site }) => {
  site.add("/slow.js", after(700));
  const form = `<button id="b">Apply</button><script>const bind = () => { b.onclick = () => record("applied") }</script>`;
  const page = await open(`<a href="${site.add("/next", form + loader)}">Next</a>`);
  await page.click("a");
  await page.click("#b");
  expect(site.records).toEqual(["applied"]);
});

const REDRAWN_FORM = `<div id="box"></div><button onclick="record([kind.value, owner.value])">Create</button><script>
  function draw(chosen, name) {
    box.innerHTML = '<label>Kind <select id="kind"><option>Bug<option>Feature</select></label> <label>Owner <input id="owner"></label>';
    [kind.value, owner.value] = [chosen, name];
    kind.onchange = (_, sent = [kind.value, owner.value]) => fetch("/form").then(() => draw(...sent));
  }
  draw("Bug", "");</script>`;

test("waits for the redraw that a choice has started, and the next ref holds", async ({ open, site }) => {
  site.add("/form", after(1300));
  const page = await open(REDRAWN_FORM);
  const owner = await page.ref('"Owner"');
  expect(await page.select("label=Kind", { values: ["Feature"] })).toMatchObject({ verified: "confirmed" });
  await page.fill(owner, { value: "Ida" });
  await page.click("button");
  expect(site.records).toEqual([["Feature", "Ida"]]);
});

test("names what it has waited for in vain, and the next action waits for that", async ({ open, site }) => {
  const release = heldBack(site, "/form");
  const page = await open(REDRAWN_FORM);
  expect(await page.select("label=Kind", { values: ["Feature"], ...SOON })).toMatchObject({
    verified: "unverified",
    document_change_known: false,
    notes: expect.arrayContaining([expect.stringContaining(`still waiting for GET ${site.origin}/form`)]),
  });
  setTimeout(release, 400);
  const { notes } = await page.fill("label=Owner", { value: "Ida" });
  expect(notes).toEqual([expect.stringMatching(/has now answered for combobox "Kind", which is confirmed/)]);
  await page.click("button");
  expect(site.records).toEqual([["Feature", "Ida"]]);
});

test("goes ahead, once and with a note, when a request or a navigation never ends", async ({ open, site }) => {
  site.add("/never", () => {});
  const page = await open(
    `<button id="load" onclick="fetch('/never')">Load</button><button id="b">B</button><a href="/never">Go</a>`,
    NEW_SESSION,
  );
  expect(await page.click("#load", SOON)).toMatchObject({ document_changed: false, document_change_known: false });
  expect((await page.click("#b", SOON)).notes).toEqual([
    `went ahead without waiting longer for GET ${site.origin}/never`,
  ]);
  expect((await page.click("#b")).notes).toBeUndefined();
  expect((await page.click("a", SOON)).notes).toEqual([expect.stringContaining("still waiting for the page")]);
});

const BACKGROUND = {
  "polls on an interval": `setInterval(() => fetch("/poll"), 100)`,
  "polls after each answer": `(async () => { for (;;) await fetch("/poll?at=" + Date.now()) })()`,
  "polls with XHR and timers": `(function poll() { const request = new XMLHttpRequest(); request.open("POST", "/poll");
    request.onloadend = () => setTimeout(poll, 50); request.send() })()`,
  "reads a stream": `fetch("/stream").then(async ({ body }) => { for await (const _ of body) clock.append(".") })`,
  "has server events": `new EventSource("/stream").onmessage = () => setTimeout(() => clock.append("."), 300)`,
  "draws each frame": `(function draw() { clock.textContent = performance.now(); requestAnimationFrame(draw) })()`,
  "has a clock": `(function tick() { clock.textContent = Date.now(); setTimeout(tick, 200) })()`,
  "animates for ever": `clock.animate({ transform: ["none", "rotate(1turn)"] }, { duration: 500, iterations: Infinity })`,
};

test.for(Object.keys(BACKGROUND))(
  "does not take it for an action's work that a page %s",
  async (kind, { open, site }) => {
    site.add("/poll", after(250, "", 503));
    site.add("/stream", (request, response) => {
      response.writeHead(200, {
        "content-type": request.headers.accept === "*/*" ? "text/plain" : "text/event-stream",
      });
      const timer = setInterval(() => response.write(`data: ${"x".repeat(2000)}\n\n`), 80);
      response.on("close", () => clearInterval(timer));
    });
    const page = await open(`<button id="start">Start</button><input><p id="clock">.</p>
    <script>start.onclick = () => { ${BACKGROUND[kind]} }</script>`);
    expect((await page.click("#start")).document_change_known).toBe(true);
    for (const value of ["a", "b"]) {
      const {
        verified,
        document_change_known: isKnown,
        notes,
        failed_requests: failed,
      } = await page.fill("input", { value });
      expect({ verified, isKnown, notes, failed }).toEqual({ verified: "confirmed", isKnown: true });
    }
  },
);

test("waits for a write to the address that a poll uses too, and not for the long poll that it wakes", async ({
  open,
  site,
}) => {
  let wake = () => {};
  site.add("/graphql", async (request, response) => {
    if ((await text(request)) === "query") wake = () => response.end();
    else setTimeout(() => [wake(), response.writeHead(500).end()], 400);
  });
  const page = await open(`<button onclick="send('mutation')">Save</button><script>
    const send = (body) => fetch("/graphql", { method: "POST", body });
    setInterval(async () => { if (!window.isOn) for (window.isOn = true; ; ) await send("query") }, 20)</script>`);
  expect(await page.click("button")).toMatchObject({
    document_change_known: true,
    failed_requests: [{ method: "POST", url: `${site.origin}/graphql`, status: 500 }],
  });
});

test("masks a failed request's credentials, and leaves out one that was tried again with success", async ({
  open,
  site,
  browser,
}) => {
  let tries = 0;
  site.add("/flaky", (_, response) => response.writeHead(tries++ === 0 ? 401 : 200).end());
  const page =
    await open(`<button id="a" onclick="fetch('/gone?access_token=hunter2hunter2')">A</button><button id="b">B</button><script>
    const save = () => fetch("/flaky", { method: "PUT", body: "x" });
    b.onclick = () => save().then(({ ok }) => ok || save())</script>`);
  const { stderr } = await browser.cli(["click", "#a", "-q", "--session", page.id]);
  expect(stderr).toMatch(/^request failed: GET http:\S+\/gone\?access_token=\S+ \(HTTP 404\)\n$/);
  expect(stderr).not.toContain("hunter2");
  expect((await page.click("#b")).failed_requests).toBeUndefined();
  expect(tries).toBe(2);
});

test("gives up early on a target that stays hidden, although the page polls", async ({ open, site }) => {
  site.add("/poll", after(150));
  const page = await open(`<button hidden>Save</button><script>setInterval(() => fetch("/poll"), 100)</script>`);
  const { message, data } = await failure(page.click("button"));
  expect(message).toContain("not shown");
  expect(data.elapsed_ms).toBeLessThan(15_000);
});

test("waits for what an app draws when only the fragment of its address changes", async ({ open, site }) => {
  site.add("/folder", after(300, "Offers"));
  const page = await open(`<button id="b" onclick="record(textContent)">Inbox</button>
    <script>onhashchange = async () => { b.textContent = await (await fetch("/folder")).text() }</script>`);
  await page.navigate(`${page.url}#offers`);
  await page.click("#b");
  expect(site.records).toEqual(["Offers"]);
});

test("waits for the answer of a worker", async ({ open }) => {
  const page = await open(`<input id="i"><script>
    const store = new Worker(URL.createObjectURL(new Blob(["onmessage = () => setTimeout(() => postMessage('refused'), 300)"])));
    i.oninput = () => store.postMessage(i.value); store.onmessage = ({ data }) => { i.value = data }</script>`);
  expect((await failure(page.fill("#i", { value: "x" }))).code).toBe("value_rejected");
});

test("leaves a page's calls alone that has globals of its own named like the browser's", async ({ open, site }) => {
  const page =
    await open(`<button id="b">Load</button><script>const URL = "/items"; var performance = [3], Map = 1, Request = 2;
    b.onclick = () => setTimeout(() => fetch(URL).then(({ status }) => record(status)), 50)</script>`);
  expect((await page.click("#b")).failed_requests).toMatchObject([{ status: 404 }]);
  expect(site.records).toEqual([404]);
});

test("does not wait for another site's statistics", async ({ open, site }) => {
  site.add("/collect", () => {});
  const page = await open(
    `<input oninput="fetch('${site.otherOrigin}/collect', { method: 'POST', mode: 'no-cors' })">`,
  );
  expect(await page.fill("input", { value: "x" })).toMatchObject({
    verified: "confirmed",
    document_change_known: true,
  });
  await expect.poll(() => site.requests).toContain("POST /collect");
});

test("follows a debounce that sets its timer again for as long as keys come", async ({ open, site }) => {
  site.add("/save", after(0, "", 500));
  const page = await open(`<textarea id="t"></textarea><script>let last, timer;
    const check = () => { const left = last + 40 - Date.now(); timer = left > 0 ? setTimeout(check, left) : void fetch("/save", { method: "POST" }) };
    t.oninput = () => { last = Date.now(); timer ??= setTimeout(check, 40) }</script>`);
  expect((await page.type("harbour ".repeat(15), "#t")).verified).toBe("unverified");
});

test.for(["", "history.replaceState(0, '', '?clean')"])(
  "follows a page that submits a form as it stops loading: %s",
  async (then, { open, site }) => {
    const home = site.add("/signed-in", (_, response) =>
      setTimeout(() => response.writeHead(200, { "content-type": "text/html" }).end("Welcome"), 300),
    );
    const relay = site.add(
      "/relay",
      `<form method="post" action="${home}"></form><script>
      addEventListener("DOMContentLoaded", () => { document.forms[0].submit(); ${then} })</script>`,
    );
    const page = await open(`<a href="${relay}">Sign in</a>`);
    expect((await page.click("a")).navigated_to).toBe(home);
    expect((await page.navigate(relay)).final_url).toBe(home);
  },
);

test.for([
  "navigation.onnavigate = (event) => event.preventDefault()",
  "onclick = () => (form.submit(), stop(), false)",
])("does not wait for a submission that the page calls off: %s", async (script, { open, site }) => {
  const page = await open(
    `<form id="form" method="post" action="/called-off"><button>Send</button></form><script>${script}</script>`,
  );
  const clicked = await page.click("button");
  expect([clicked.notes, clicked.document_change_known]).toEqual([undefined, true]);
  expect(site.requests).not.toContain("POST /called-off");
});
