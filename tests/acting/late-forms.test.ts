import { json } from "node:stream/consumers";
import { expect, testInPage as test } from "../harness/test.ts";
import { seeded } from "../sessions/seeded.ts";

const SEED = Number(process.env.SEED ?? 24);
const FORMS = Number(process.env.FORMS ?? 20);

/** Runs in the page. Each field has its own way to save, to show that, and to take a refusal. */
function app(fields) {
  const state = Object.fromEntries(fields.map(({ name }) => [name, { value: "", error: "", drawn: 0 }]));
  const options = (value) =>
    ["", "Kiel", "Riga"].map((port) => `<option ${port === value ? "selected" : ""}>${port}`).join("");
  const controlOf = ({ kind, name, redraw }, { value, drawn }) => {
    const id = `id="${name}${redraw === "new id" ? drawn : ""}" data-name="${name}"`;
    if (kind === "check") return `<input type="checkbox" ${id} ${value ? "checked" : ""}>`;
    if (kind === "select") return `<select ${id}>${options(value)}</select>`;
    return kind === "input" ? `<input ${id} value="${value}">` : `<textarea ${id}>${value}</textarea>`;
  };
  const draw = (field) => {
    const own = state[field.name];
    const box = document.getElementById(`box-${field.name}`);
    const control = box.querySelector("[data-name]");
    const error = own.error && `<span style="color:#c00">${own.error}</span>`;
    own.drawn++;
    if (own.isGone) box.innerHTML = "";
    else if (control && field.redraw === "none") {
      control[field.kind === "check" ? "checked" : "value"] = own.value;
      box.lastChild.innerHTML = error;
    } else box.innerHTML = `<label>${field.name} ${error} ${controlOf(field, own)}</label><p></p>`;
  };
  const post = (field, value) => {
    const body = JSON.stringify({ name: field.name, value });
    if (field.transport === "fetch") return fetch("/save", { method: "POST", body }).then((answer) => answer.json());
    return new Promise((resolve, reject) => {
      const request = Object.assign(new XMLHttpRequest(), { responseType: "json", onerror: reject });
      request.onload = () => resolve(request.response);
      request.open("POST", "/save");
      request.send(body);
    });
  };
  const save = async (field, value) => {
    const own = state[field.name];
    if (field.showsAtOnce) own.value = value;
    else draw(field);
    const { isTaken } = await post(field, value).catch(() => ({}));
    if (field.drawsAfter) await new Promise((resolve) => setTimeout(resolve, field.drawsAfter));
    own.value = isTaken || field.onRefusal.startsWith("keeps") ? value : "";
    own.error = !isTaken && field.onRefusal.endsWith("error") ? "Not saved" : "";
    own.isGone = isTaken ? field.leavesWhenTaken : field.onRefusal === "removes";
    draw(field);
  };
  fields.forEach(draw);
  let timer = 0;
  window.bind = () =>
    document.addEventListener("input", ({ target }) => {
      const field = fields.find(({ name }) => name === target.dataset.name);
      const value = field.kind === "check" ? target.checked : target.value;
      clearTimeout(timer);
      if (field.debounce) timer = setTimeout(save, field.debounce, field, value);
      else save(field, value);
    });
}

const LOADERS = [
  "<script>bind()</script>",
  '<script async src="/slow.js" onload="bind()"></script>',
  '<script>import("/slow.js").then(bind)</script>',
  "<script>setTimeout(bind, 300)</script>",
];

const POLL = '<script>setInterval(() => fetch("/missing", { method: "POST" }), 150)</script>';

function fieldFrom({ pick, below }, name) {
  const answer = pick(["takes", "takes", "takes", "refuses", "fails", "hangs up"]);
  return {
    name,
    answer,
    kind: pick(["input", "textarea", "check", "select"]),
    transport: pick(["fetch", "xhr"]),
    debounce: pick([0, 0, 250]),
    latency: pick([0, 60, 350]),
    drawsAfter: pick([0, 0, 220]),
    showsAtOnce: below(3) > 0,
    redraw: pick(["none", "same id", "new id"]),
    // A refusal with status 200 that the page hides altogether is one that no person could know of either.
    onRefusal: pick([
      "undoes",
      "undoes with an error",
      "keeps with an error",
      "removes",
      ...(answer === "refuses" ? [] : ["keeps"]),
    ]),
    leavesWhenTaken: below(40) === 0,
    isLate: below(15) === 0,
  };
}

function act(page, { kind, name }, params) {
  const target = `[data-name=${name}]`;
  if (kind === "check") return page.check(target, params);
  return kind === "select"
    ? page.select(target, { values: ["Riga"], ...params })
    : page.fill(target, { value: "Riga", ...params });
}

test("never confirms what the app refused, nor rejects what it took", { timeout: FORMS * 10_000 }, async ({
  open,
  site,
}) => {
  const random = seeded(SEED);
  let [fields, answered, release] = [[], new Set(), undefined];
  site.add("/slow.js", (_, response) =>
    setTimeout(() => response.setHeader("content-type", "text/javascript").end(), 300),
  );
  site.add("/save", async (request, response) => {
    const { name } = await json(request);
    const { answer, latency, isLate } = fields.find((field) => field.name === name);
    await (isLate ? release.promise : new Promise((resolve) => setTimeout(resolve, latency)));
    answered.add(name);
    if (answer === "hangs up") request.socket.destroy();
    else response.writeHead(answer === "fails" ? 500 : 200).end(JSON.stringify({ isTaken: answer === "takes" }));
  });
  const tally = { taken: 0, confirmed: 0, refused: 0, late: 0 };
  for (let form = 0; form < FORMS; form++) {
    [fields, answered] = [["Port", "Berth", "Owner"].map((name) => fieldFrom(random, name)), new Set()];
    const boxes = fields.map(({ name }) => `<div id="box-${name}"></div>`).join("");
    const page = await open(
      `${boxes}<script>(${app})(${JSON.stringify(fields)})</script>${random.pick(LOADERS)}${random.pick(["", POLL])}`,
    );
    for (const field of fields) {
      release = Promise.withResolvers();
      const reply = await act(page, field, field.isLate ? { timeout_ms: 2000 } : {}).catch((error) => error);
      const verdict = reply.code === "value_rejected" ? "rejected" : reply.verified;
      const story = `seed ${SEED}, form ${form}: ${JSON.stringify(field)} gave ${reply.message ?? JSON.stringify(reply)}`;
      if (field.isLate) {
        tally.late++;
        expect(verdict, story).toBe("unverified");
        release.resolve();
        const { notes = [], failed_requests: failed } = await page.hover("body");
        const isConfirmed = notes.some((note) => note.includes(field.name) && note.endsWith("is confirmed"));
        expect(isConfirmed, `${story}, then ${notes}`).toBe(field.answer === "takes" && !field.leavesWhenTaken);
        expect(Boolean(failed) || notes.some((note) => note.includes(field.name)), story).toBe(true);
      } else if (field.answer === "takes") {
        tally.taken++;
        tally.confirmed += Number(verdict === "confirmed");
        expect(["confirmed", "unverified"], story).toContain(verdict);
      } else {
        tally.refused++;
        expect(["rejected", "unverified"], story).toContain(verdict);
      }
      expect(answered, story).toContain(field.name);
    }
  }
  console.log(tally);
  expect(tally.confirmed).toBeGreaterThanOrEqual(0.95 * tally.taken);
  expect(Math.min(tally.taken, tally.refused, tally.late)).toBeGreaterThan(0);
});
