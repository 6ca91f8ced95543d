import { expect, test } from "../harness/test.ts";

// Without it, each action would wait for the answer that the test holds back.
const SOON = { timeout_ms: 1000 };

const PAGE = `<input><button id="ask" onclick="fetch('/slow').then(() => record(confirm('Sure?')))">Ask</button>
  <button id="delete" onclick="record(confirm('Delete all?'))">Delete</button><button id="other">Other</button>`;

/** A page that asks only when `release` has let its server answer. */
async function pageThatAsksLate({ open, site }) {
  const { promise, resolve: release } = Promise.withResolvers();
  site.add("/slow", (_, response) => promise.then(() => response.end()));
  const page = await open(PAGE);
  await page.click("#ask", { dialog: "accept", ...SOON });
  return { page, release };
}

test("accepts a dialog that comes late, whatever commands without a press came between", async ({ open, site }) => {
  const { page, release } = await pageThatAsksLate({ open, site });
  await page.snapshot(SOON);
  await page.hover("#other", SOON);
  await page.waitMs(2200);
  release();
  await expect.poll(() => site.records).toEqual([true]);
  expect((await page.snapshot()).dialogs).toEqual([{ type: "confirm", message: "Sure?", accepted: true }]);
});

test("does not let an earlier accept answer the dialog of another click", async ({ open, site }) => {
  const { page } = await pageThatAsksLate({ open, site });
  await page.click("#delete", SOON);
  expect(site.records).toEqual([false]);
});

test("dismisses a late dialog that a later click may have caused", async ({ open, site }) => {
  const { page, release } = await pageThatAsksLate({ open, site });
  await page.click("#other", SOON);
  release();
  await expect.poll(() => site.records).toEqual([false]);
});
