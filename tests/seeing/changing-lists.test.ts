import fc from "fast-check";
import { expect, testInGroup as test } from "../harness/test.ts";

/** Each is the list's tag, and the markup of one row. A flat row is its nodes, side by side with the next row's. */
const LAYOUTS = {
  table: ["table", "<tr><td>_</td><td>_</td><td>_</td><td>_</td><td>_</td><td><button></button></td></tr>"],
  cards: ["div", `<div class="card"><div><small>_</small><p>_</p></div><p>_ _ _</p><div><button></button></div></div>`],
  items: ["ul", "<li>_ _ _ _ _ <button></button></li>"],
  flat: ["div", "_ _ _ _ _ <button></button><br>"],
};

const LANGUAGES = [
  ["en", "USD", "Book", ["Open", "Held"], ["Ann", "Anna", "Bob", "Bob Jr", "Item 1", "Item 11", "Item 2"]],
  ["de", "EUR", "Buchen", ["Frei", "Belegt"], ["Jörg", "Jürgen", "Saal 1", "Saal 2", "Raum Süd", "Raum Nord", "Ute"]],
  ["ja", "JPY", "予約", ["空き", "保留"], ["佐藤", "佐々木", "鈴木", "会議室1", "会議室2", "高橋", "田中"]],
  ["ar-EG", "EGP", "احجز", ["متاح", "محجوز"], ["أحمد", "محمد", "ليلى", "غرفة ١", "غرفة ٢", "سارة", "يوسف"]],
  ["pl", "PLN", "Zamów", ["Wolne", "Zajęte"], ["Łucja", "Łukasz", "Pokój 1", "Pokój 2", "Zofia", "Żaneta", "Jan"]],
];

/** Each record has an id that the page does not show. A click records it, and the terms that its row then has. */
const pageOf = (layout, [tag, row]) => `<${tag} id="list"></${tag}><script>
  let rows = [];
  const newRow = () => {
    const template = Object.assign(document.createElement("template"), { innerHTML: ${JSON.stringify(row.replaceAll("_", "<span></span>"))} });
    const made = { nodes: [...template.content.childNodes], cells: [...template.content.querySelectorAll("span")], button: template.content.querySelector("button") };
    made.button.onclick = () => record(["${layout}", made.terms]);
    return made;
  };
  window.render = (how, verb, records) => {
    const next = records.map(({ id }, index) => ({ recycled: rows[index], keyed: rows.find((old) => old.id === id) })[how] ?? newRow());
    next.forEach((made, index) => {
      const { id, texts } = records[index];
      Object.assign(made, { id, terms: [id, texts[1], texts[3], texts[4]].join() });
      made.cells.forEach((cell, at) => { cell.textContent = texts[at]; });
      made.button.textContent = verb;
    });
    if (next.length !== rows.length || next.some((made, index) => made !== rows[index])) list.replaceChildren(...next.flatMap(({ nodes }) => nodes));
    rows = next;
    return rows.map(({ terms }) => terms);
  };
</script>`;

const ROUNDS_PER_LANGUAGE = 14;

const round = fc.record({
  how: fc.constantFrom("rebuilt", "rebuilt", "recycled", "recycled", "keyed"),
  change: fc.constantFrom(
    "none",
    "status",
    "price",
    "slot",
    "remove",
    "insert",
    "replace",
    "reverse",
    "duplicate",
    "namesake",
  ),
  changed: fc.nat(),
  picked: fc.nat(),
  minutes: fc.integer({ min: 1, max: 3000 }),
  disturbance: fc.constantFrom("none", "none", "overlap", "abandon"),
});

const looksOf = ({ name, status, slot, price, age }) => [name, status, slot, price, age].join();

function changed(records, { change, changed: number }, names, layout, id) {
  const at = number % records.length;
  const record = records[at];
  const unused = names.filter((name) => !records.some((other) => other.name === name));
  // A new record is as like the old one as it can be.
  const fresh = { ...record, id, name: unused[number % unused.length] };
  const changes = {
    none: records,
    // A flat list has no columns by which a status could be told from a name.
    status: layout === "flat" ? records : records.with(at, { ...record, status: 1 - record.status }),
    price: records.with(at, { ...record, price: record.price + 1 }),
    slot: records.with(at, { ...record, slot: record.slot + 15 }),
    remove: records.length > 3 ? records.toSpliced(at, 1) : records,
    insert: records.length < 6 ? records.toSpliced(at, 0, fresh) : records,
    replace: records.with(at, fresh),
    // Twins that change places leave the screen as it was, which nobody could see.
    reverse: records.map(looksOf).join() === records.map(looksOf).reverse().join() ? records : records.toReversed(),
    duplicate: records.length < 6 ? records.toSpliced(at, 0, { ...record, id }) : records,
    namesake: records.length < 6 ? records.toSpliced(at, 0, { ...record, id, status: 1 - record.status }) : records,
  };
  return changes[change];
}

function textsOf({ name, status, slot, price, age: older }, minutes, [locale, currency, , statuses]) {
  const age = minutes + older;
  const [count, unit] = age < 60 ? [age, "minute"] : age < 1440 ? [age / 60, "hour"] : [age / 1440, "day"];
  return [
    statuses[status],
    name,
    new Intl.RelativeTimeFormat(locale).format(-Math.floor(count), unit),
    new Date(slot * 60_000).toLocaleTimeString(locale, { timeStyle: "short", timeZone: "UTC" }),
    price.toLocaleString(locale, { style: "currency", currency }),
  ];
}

async function changeAtRandom(page, site, layout, seed, outcomes) {
  const recordOfRef = new Map();
  const clicks = () => site.records.filter(([from]) => from === layout).map(([, terms]) => terms);
  let lastId = 0;
  for (const [index, language] of LANGUAGES.entries()) {
    const [, , verb, , names] = language;
    let records = names
      .slice(0, 4)
      .map((name, at) => ({ id: ++lastId, name, age: at, status: at % 2, slot: 540, price: 10 + (at % 2) }));
    const render = (how, minutes) => {
      const shown = records.map((record) => ({ id: record.id, texts: textsOf(record, minutes, language) }));
      return page.js(`render(...${JSON.stringify([how, verb, shown])})`);
    };
    let rows = await render("rebuilt", 1);
    for (const step of fc.sample(round, { seed: seed + index, numRuns: ROUNDS_PER_LANGUAGE })) {
      const others = {
        none: () => [],
        overlap: () => [page.find(verb), page.snapshot({ incremental: true })],
        abandon: () => [page.snapshot({ timeout_ms: 1 + (step.picked % 4) })],
      };
      const [text] = await Promise.all([Promise.allSettled(others[step.disturbance]()), page.text()].reverse());
      const refs = text.match(/@e\d+/g);
      expect(new Set(refs).size).toBe(rows.length);
      // A ref comes back with a row that looks as its own did, once that is gone. Until then it is one record's.
      for (const [at, ref] of refs.entries()) {
        const earlier = records.find(({ id }) => id === recordOfRef.get(ref));
        expect(earlier?.id ?? records[at].id).toBe(records[at].id);
        recordOfRef.set(ref, records[at].id);
      }
      const at = step.picked % refs.length;
      const [ref, meant, terms, before] = [refs[at], records[at], rows[at], records];
      records = changed(records, step, names, layout, ++lastId);
      rows = await render(step.how, step.minutes);
      const clickCount = clicks().length;
      const error = await page.click(ref, { page_update: "none" }).then(
        () => undefined,
        (refusal) => refusal,
      );
      const told = `${layout}, ${step.how}, ${step.change}: ${error?.message}`;
      expect([error?.code, clicks().slice(clickCount)], told).toEqual(error ? ["stale_ref", []] : [undefined, [terms]]);
      const isOnlyOne = (list) => list.filter(({ name }) => name === meant.name).length === 1;
      const leavesNoDoubt = records.includes(meant) && isOnlyOne(before) && isOnlyOne(records);
      outcomes[leavesNoDoubt ? (error ? "lost" : "survived") : error ? "refused" : "hit"].push(told);
    }
  }
}

// The layouts run side by side, since each mostly waits for the screenshots of its refusals.
test("in lists that are redrawn, reordered, recycled and duplicated at random, a ref hits no other record, and survives", {
  timeout: 240_000,
}, async ({ open, site }) => {
  const outcomes = { survived: [], lost: [], hit: [], refused: [] };
  await Promise.all(
    Object.entries(LAYOUTS).map(async ([layout, markup], index) => {
      const page = await open(pageOf(layout, markup));
      // Each refusal takes a screenshot as evidence, and a small one is quicker.
      await page.resize(320, 240);
      await changeAtRandom(page, site, layout, index * 10, outcomes);
    }),
  );
  const { survived, lost, hit, refused } = outcomes;
  console.info(
    `no doubt: ${survived.length} survived, ${lost.length} lost; in doubt: ${hit.length} hit, ${refused.length} refused`,
  );
  expect(Math.min(survived.length, refused.length)).toBeGreaterThan(50);
  expect(lost.length, lost.join("\n")).toBeLessThan((survived.length + lost.length) * 0.05);
});
