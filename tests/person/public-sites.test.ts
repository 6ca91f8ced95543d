import { startBrowser } from "../harness/browser.ts";
import { answering, openQuestions } from "../harness/person.ts";
import { startSite } from "../harness/site.ts";
import { expect, failure, testWith } from "../harness/test.ts";

/** The server is the browser's proxy, and so stands for every public site. */
const test = testWith(async () => {
  const web = await startSite();
  const browser = await startBrowser({ isPersons: true, args: [`--proxy-server=${web.origin}`] });
  return { ...browser, web, close: () => browser.close().finally(web.close) };
});

test("lets the profile research read through a proxy on a private address", async ({ browser, open }) => {
  browser.web.add("/news", "<p>Tides</p>");
  const page = await answering(browser, open("http://www.tides.com/news", { profile: "research" }), "Allow");
  expect((await page.read()).text).toBe("Tides");
});

test("costs one question for research on 30 public sites, and gives no more than reading there", async ({
  browser,
  open,
  site,
}) => {
  const { web } = browser;
  const address = (number) => `http://www.site${number}.com/${number}`;
  for (let number = 1; number <= 30; number++)
    web.add(
      `/${number}`,
      `<p>Fact ${number}</p><a href="${address(number + 1)}">On</a><button onclick="record('like')">Like</button>`,
    );
  const page = await answering(browser, open(address(1), { mode: "group" }), "Read", "Also read", "Allow");
  for (let number = 2; number <= 30; number++) await (number % 2 ? page.click("a") : page.navigate(address(number)));
  expect([await page.text(), await openQuestions(browser)]).toEqual([expect.stringContaining("Fact 30"), []]);
  expect((await failure(page.fill("p", { value: "x" }))).hint).toContain("ask-sites site30.com");
  expect((await answering(browser, page.navigate(site.add("/router", "<p>Home</p>")), "Deny")).data.reason).toBe(
    "denied",
  );
  expect([web.records, site.requests]).toEqual([[], []]);
});
