import assert from "node:assert/strict";
import { median, rest, timed } from "./measures.ts";

const PATIENT = { timeout_ms: 120_000 };
const CARDS = 10_000;

const card = (number) =>
  `<div class="card"><h3>Item ${number}</h3><a href="/item/${number}">Details</a> <button>Add</button></div>`;

/** The median time of `read` on a page of cards that each have a heading, a link and a button. */
export async function manyCards(entry, site, rounds) {
  const { page } = entry.tool;
  const url = site.add("/cards", `<h1>Shop</h1>${Array.from({ length: CARDS }, (_, index) => card(index)).join("")}`);
  const times = [];
  for (let round = 0; round < rounds; round++) {
    await page.navigate(url, PATIENT);
    await rest();
    const [ms, { chunks }] = await timed(() => page.read(PATIENT));
    times.push(ms);
    assert.ok((await page.read({ chunk: chunks, ...PATIENT })).text.includes(`Item ${CARDS - 1}`));
  }
  return [`${CARDS.toLocaleString("en")} cards`, { read: median(times) }];
}
