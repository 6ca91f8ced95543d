import { buffer } from "node:stream/consumers";
import { startSite } from "../harness/site.ts";

const SCRIPT = `
const $ = (id) => document.getElementById(id);
const worker = new Worker("/worker.js");
$("order").onclick = () => {
  const post = (path, more) => fetch(path, { method: "POST", ...more }).catch(() => {});
  post("/sent/fetch", { body: JSON.stringify({ item: { title: "Dune" }, password: "open-sesame" }) });
  post(location.origin.replace("127.0.0.1", "localhost") + "/sent/preflight", { method: "PUT", headers: { "x-shop": "1" }, body: "2 copies" });
  post("/sent/upload", { body: new FormData($("form")) });
  const xhr = new XMLHttpRequest();
  xhr.open("DELETE", "/sent/xhr");
  xhr.send();
  navigator.sendBeacon("/sent/beacon", "seen");
  worker.postMessage(0);
  frames[1].postMessage(0, "*");
  $("form").submit();
};`;

/** What one click on "Place order" sends, besides a beacon. */
export const ORDER = ["fetch", "form", "frame", "preflight", "upload", "worker", "xhr"];

/** A request that joins an open question counts as seen after this long. */
const SEEN_MS = 900;

/** A site under a strict CSP, with a login. `sent` has each request that would have changed something there. */
export async function startShop(scheme = "http") {
  const site = await startSite({ scheme });
  const sent = [];
  const csp = `default-src 'self'; connect-src 'self' ${site.otherOrigin}; frame-src 'self' ${site.otherOrigin}; form-action 'self'`;
  const serve = (path, type, body, headers = {}) =>
    site.add(path, (_, response) => response.writeHead(200, { "content-type": type, ...headers }).end(body));
  const receive = (name) =>
    site.add(`/sent/${name}`, async (request, response) => {
      const { method, headers } = request;
      const body = String(await buffer(request));
      if (method !== "OPTIONS")
        sent.push({ name, method, body, cookie: headers.cookie, origin: headers.origin, referer: headers.referer });
      const cors = { "access-control-allow-methods": "PUT", "access-control-allow-headers": "x-shop" };
      response.writeHead(200, { "content-type": "text/html", ...cors }).end("<h1>Thank you</h1>");
    });
  for (const name of [...ORDER, "beacon", "page"]) receive(name);
  serve("/shop.js", "text/javascript", SCRIPT);
  serve("/worker.js", "text/javascript", `onmessage = () => fetch("/sent/worker", { method: "POST", body: "w" })`);
  site.add("/frame", `<script>onmessage = () => fetch("/sent/frame", { method: "POST", body: "f" })</script>`);
  const url = serve(
    "/shop",
    "text/html",
    `<form id="form" method="post" action="/sent/form" target="answer" enctype="multipart/form-data"><input name="note" value="gift"><input type="file" name="list"></form>
    <form method="post" action="/sent/page"><input name="copies" value="2"><button>Pay now</button></form>
    <button id="order">Place order</button><iframe name="answer"></iframe><iframe src="${site.otherOrigin}/frame"></iframe><script src="/shop.js"></script>`,
    { "content-security-policy": csp, "set-cookie": "login=ann; SameSite=Strict" },
  );
  return { ...site, url, sent, receive, serve, names: () => sent.map(({ name }) => name).sort() };
}

/** Waits until a question shows all of an order. */
export async function untilShown(question, expect) {
  await expect.poll(async () => (await question.text()).match(/\/sent\/\w+/g)?.length).toBe(ORDER.length);
}

/** Waits until what a question shows counts as seen. Its timer starts after the next frame, so this one fires later. */
export const untilSeen = (question) =>
  question.evaluate(
    `new Promise((done) => requestAnimationFrame(() => setTimeout(() => setTimeout(done, ${SEEN_MS}))))`,
  );
