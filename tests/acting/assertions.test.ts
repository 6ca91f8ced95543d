import { expect, failure, NEW_SESSION, testInPage as test } from "../harness/test.ts";

const PAGE = `<p id="note">Saved  <b>just</b> now</p><p id="ghost" style="opacity:0">Saved</p><input id="name" value="Ann"><input id="empty" readonly>
  <button id="off" disabled>Off</button><input id="on" type="checkbox" checked><input id="not" type="checkbox"><ul><li>1<li>2<li hidden>3</ul>`;

/** Each check, a target for which it holds, and one for which it does not. */
test.for([
  [{ visible: true }, "#note", "#ghost"],
  [{ visible: false }, "#ghost", "#note"],
  [{ hidden: true }, "#missing", "li"],
  [{ attached: true }, "#ghost", "#missing"],
  [{ detached: true }, "#missing", "#ghost"],
  [{ enabled: true }, "#name", "#off"],
  [{ disabled: true }, "#off", "#missing"],
  [{ editable: true }, "#name", "#empty"],
  [{ checked: true }, "#on", "#not"],
  [{ unchecked: true }, "#not", "#off"],
  [{ populated: true }, "#name", "#empty"],
  [{ count: 2 }, "li", "input"],
  [{ count: 0 }, "#missing", "li"],
  [{ text_equals: "Saved just now" }, "#note", "#ghost"],
  [{ text_contains: "Saved" }, "#note", "#ghost"],
  [{ value_equals: "Ann" }, "#name", "#empty"],
])("asserts %j", async ([check, holds, fails], { open }) => {
  const page = await open(PAGE);
  expect((await page.assert(holds, check)).passed).toBe(true);
  expect(await failure(page.assert(fails, { ...check, timeout_ms: 400 }))).toMatchObject({
    code: "timeout",
    data: { reason: "assertion_failed" },
  });
});

test("says what was expected and what is there", async ({ open }) => {
  const page = await open(PAGE);
  const error = await failure(page.assert("#note", { text_equals: "Failed", timeout_ms: 400 }));
  expect(error.message).toMatch(/^expected css "#note" to have text "Failed", but it is "Saved just now"/);
  expect(error.data).toMatchObject({
    expected: "Failed",
    actual: "Saved just now",
    match_count: 1,
    failed_check: "text_equals",
    evidence: { url: page.url },
  });
  expect((await failure(page.assert("li", { visible: true }))).code).toBe("ambiguous_target");
  for (const params of [{}, { visible: true, count: 1 }, { url_equals: "x" }])
    expect((await failure(page.assert("#note", params))).code).toBe("invalid_params");
});

test("checks the address", async ({ open }) => {
  const page = await open(PAGE);
  await page.assert({ url_equals: page.url });
  await page.assert({ url_matches: "/page\\d$" });
  expect((await failure(page.assert({ url_matches: "/done$", timeout_ms: 300 }))).data.actual).toBe(page.url);
});

test("waits for what comes later, across a navigation too", async ({ open, site }) => {
  site.add(
    "/done",
    `<input id="account"><p id="spinner">…</p><script>setTimeout(() => { account.value = "Ann"; spinner.remove(); record("ready") }, 400)</script>`,
  );
  const page = await open(
    `<button onclick="setTimeout(() => { location = '/done?a=1' }, 300)">Go</button>`,
    NEW_SESSION,
  );
  await page.click("button");
  await page.waitFor("#account", { state: "populated" });
  expect(site.records).toEqual(["ready"]);
  await page.waitFor({ url: "/done?a=1" });
  await page.waitFor("#spinner", { state: "detached" });
  await page.waitFor("@e1", { state: "detached" });
});

test("waits for a part of an address that is no regular expression, in a flow too", async ({ open, client }) => {
  const page = await open(
    `<button onclick="setTimeout(() => history.pushState(null, '', '?page=2.5'), 100)">Next</button>`,
  );
  expect((await failure(page.waitFor({ url: "?page=2", timeout_ms: 50 }))).code).toBe("timeout");
  await page.click("button");
  await page.waitFor({ url: "?page=2" });
  const flow = { steps: ["?page={{n}}", "page={{n}}$"].map((url) => ({ wait_for: { url, timeout_ms: 500 } })) };
  const { completed_steps: steps } = await client.call("flow.run", {
    session_id: page.id,
    flow,
    variables: { n: "2.5" },
  });
  expect(steps).toHaveLength(2);
});
