import { openPopup, personAt } from "../harness/person.ts";
import { drive, expect, failure, test } from "../harness/test.ts";

const DRAFT = `<textarea id="draft" style="width:400px;height:300px"></textarea>
  <script>onbeforeunload = (event) => { if (draft.value) event.preventDefault() }</script>`;

const REFUSAL = { code: "permission_denied", data: { reason: "dialog_read_only" } };

async function typeDraft(person) {
  await person.clickAt({ x: 50, y: 50 });
  await person.type("x");
}

test("a session that may only read cannot discard the person's unsaved text", async ({ browser, site, client }) => {
  const [url, other] = [site.add("/", DRAFT), site.add("/other", "<p>Other</p>")];
  const popup = await openPopup(browser);
  const person = personAt(await browser.personOpens(url));
  await typeDraft(person);
  const attach = async (params) =>
    drive(client, (await client.call("session.start", { tab: "active", ...params })).session_id);

  const research = await attach({ profile: "research", allow_private: true });
  expect(await failure(research.navigate(other, { dialog: "accept" }))).toMatchObject(REFUSAL);
  await research.sessionStop();

  const { host } = new URL(url);
  await popup.setRule(host, "read");
  const full = await attach({});
  expect(await failure(full.reload({ dialog: "accept" }))).toMatchObject(REFUSAL);
  expect(await person.evaluate("draft.value")).toBe("x");

  await (await popup.settings()).press(`Remove ${host}`);
  await expect
    .poll(() => full.navigate(other, { dialog: "accept" }).catch((error) => error))
    .toMatchObject({ url: other });
  await Promise.all([person.close(), popup.close()]);
});

test("probe-readonly may pass --dialog accept, but accepts no dialog", async ({ open, site }) => {
  const page = await open("<p>Start</p>", { profile: "probe-readonly" });
  await page.reload({ dialog: "accept" });
  const asking = site.add("/asking", `<script>record(confirm("Delete all?"))</script>`);
  expect(await failure(page.navigate(asking, { dialog: "accept" }))).toMatchObject(REFUSAL);
  await expect.poll(() => site.records).toEqual([false]);
});
