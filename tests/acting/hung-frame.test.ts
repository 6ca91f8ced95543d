import { expect, testAlone as test } from "../harness/test.ts";

const NOTE = "a frame of the page does not respond, and was left out";

test("every command that walks the frames leaves a hung one out, and says so", async ({ open, site }) => {
  site.add("/ad", `<button>Ad</button><script>onmessage = () => { record("hanging"); for (;;); }</script>`);
  site.add("/fine", "<button>Framed</button>");
  const page = await open(`<button onclick="record('clicked')">Go</button><img src="/none">
    <iframe src="${site.otherOrigin}/ad"></iframe><iframe src="/fine"></iframe>`);
  expect(page.opened.snapshot_text).toContain('button "Ad"');
  await page.js("frames[0].postMessage('hang', '*')");
  await expect.poll(() => site.records).toEqual(["hanging"]);

  const results = {
    audit: await page.audit(),
    annotate: await page.screenshot({ annotate: true }),
    snapshot: await page.snapshot(),
    find: await page.find({ target: { role: "button" } }),
    read: await page.read(),
    click: await page.click({ text: "Go" }),
  };
  for (const [name, { notes }] of Object.entries(results)) expect(notes, name).toEqual([NOTE]);
  expect(results.audit.violations.map(({ id }) => id)).toContain("image-alt");
  expect(results.find.matches.map(({ name }) => name)).toEqual(["Go", "Framed"]);
  expect(site.records).toEqual(["hanging", "clicked"]);
});
