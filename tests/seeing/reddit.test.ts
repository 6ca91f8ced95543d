import { startBrowser } from "../harness/browser.ts";
import { startSite } from "../harness/site.ts";
import { drive, expect, failure, testWith } from "../harness/test.ts";

const listing = (children, after = null) => ({ kind: "Listing", data: { after, children } });
const post = {
  kind: "t3",
  data: {
    name: "t3_abc",
    title: "Which kettle?",
    selftext: "Asking.",
    is_self: true,
    author: "ann",
    subreddit: "tea",
    score: 5,
    num_comments: 4,
    permalink: "/r/tea/comments/abc/which/",
  },
};
const comment = (id, parent, replies = undefined) => ({
  kind: "t1",
  data: {
    name: `t1_${id}`,
    parent_id: parent,
    author: `by_${id}`,
    score: 1,
    body: `Text ${id}\n- u/fake`,
    replies: replies ? listing(replies) : "",
  },
});
const more = (parent, children) => ({ kind: "more", data: { parent_id: parent, children } });

const BLOCKED = "<body>You've been blocked by network security.</body>";
const CHALLENGE = `<form><input type=hidden name=js_challenge value=1><input type=hidden name=jsc_token value=a1></form>
  <script>setTimeout(() => document.forms[0].requestSubmit(), 300)</script>`;
const PATHS = [
  "/subreddits/search.json",
  "/search.json",
  "/r/tea/top.json",
  "/api/morechildren.json",
  "/comments/abc.json",
];

/** The shapes are those of Reddit's API documentation. */
function answer({ pathname, searchParams: query }) {
  if (pathname === "/subreddits/search.json")
    return listing([{ kind: "t5", data: { display_name: "tea", subscribers: 9, public_description: "Leaves" } }]);
  if (pathname === "/search.json" || pathname === "/r/tea/top.json")
    return listing([post], query.has("after") ? null : "t3_abc");
  if (pathname === "/api/morechildren.json")
    return {
      json: {
        errors: [],
        data: {
          things: query
            .get("children")
            .split(",")
            .map((id) => comment(id, "t1_a")),
        },
      },
    };
  const tree =
    query.get("comment") === "d"
      ? [comment("d", "t3_abc", [comment("e", "t1_d")])]
      : [comment("a", "t3_abc", [more("t1_a", ["b", "c"])]), comment("d", "t3_abc", [more("t1_d", [])])];
  return [listing([post]), listing(tree)];
}

/** A browser in which two public names lead to a server of the test's own, on loopback. */
const test = testWith(async () => {
  const reddit = await startSite({ scheme: "https" });
  const asked = [];
  const addJson = (path, respond) =>
    reddit.add(path, (request, response) => {
      const url = new URL(request.url, "https://site");
      const { method, headers } = request;
      asked.push({ method, path, period: url.searchParams.get("t"), cookie: headers.cookie, at: Date.now() });
      if (!headers.cookie) response.writeHead(403).end(BLOCKED);
      else respond(response, url);
    });
  reddit.add("/", ({ url, headers }, response) => {
    const isChecked = headers.host !== "www.reddit.com" || headers.cookie || url.includes("js_challenge=1");
    response.writeHead(200, { "content-type": "text/html", ...(isChecked && { "set-cookie": "login=1" }) });
    response.end(isChecked ? "<p>Router settings</p>" : CHALLENGE);
  });
  for (const path of PATHS) addJson(path, (response, url) => response.end(JSON.stringify(answer(url))));
  addJson("/r/gone/hot.json", (response) => response.writeHead(404).end("{}"));
  addJson("/r/club/hot.json", (response) => response.writeHead(403).end('{"reason": "private", "error": 403}'));
  addJson("/r/walled/hot.json", (response) => response.writeHead(403).end(BLOCKED));
  addJson("/r/huge.json", (response) => response.end(" ".repeat(9 * 2 ** 20)));
  addJson("/r/busy.json", (response) =>
    response
      .writeHead(asked.filter(({ path }) => path === "/r/busy.json").length > 1 ? 200 : 429, { "retry-after": "2" })
      .end("{}"),
  );
  addJson("/r/last.json", (response) =>
    response.writeHead(200, { "x-ratelimit-remaining": "0.0", "x-ratelimit-reset": "400" }).end("{}"),
  );
  const to = new URL(reddit.origin).host;
  const args = [
    `--host-resolver-rules=MAP www.reddit.com ${to}, MAP example.com ${to}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    "--ignore-certificate-errors",
    "--no-proxy-server",
  ];
  const browser = await startBrowser({ args });
  return {
    ...browser,
    asked,
    sitePort: new URL(reddit.origin).port,
    close: () => browser.close().then(() => reddit.close()),
  };
});

const start = async (client, params = { allow_private: true }) =>
  drive(client, (await client.call("session.start", { profile: "research", ...params })).session_id);

test("finds, lists and reads a thread with its collapsed replies, once Reddit has checked the browser", async ({
  client,
  browser,
}) => {
  const page = await start(client);
  expect((await page.redditSubreddits("tea")).text).toBe("- r/tea (9 members): Leaves");
  const found = await page.redditSearch("kettle");
  expect([found.text.includes("https://www.reddit.com/r/tea/comments/abc/which/"), found.next]).toEqual([
    true,
    "t3_abc",
  ]);
  expect((await page.redditListing("r/tea", { sort: "top", period: "year", after: found.next })).next).toBeNull();
  const { text } = await page.redditThread("https://www.reddit.com/r/tea/comments/abc/which/");
  expect(text.match(/^ *- u\/\w+/gm)).toEqual(["- u/by_a", "  - u/by_b", "  - u/by_c", "- u/by_d", "  - u/by_e"]);
  expect((await failure(page.redditListing("gone"))).code).toBe("not_found");
  expect((await failure(page.redditListing("club"))).message).toBe("Reddit answered 403 (private)");
  expect((await failure(page.redditListing("walled"))).message).toContain("wants a login");
  expect((await failure(page.redditListing("tea", { period: "week" }))).hint).toContain("--sort top");
  const asked = browser.asked.slice(browser.asked.findIndex(({ cookie }) => cookie));
  expect(asked.flatMap(({ path, period }) => (period ? `${path} ${period}` : []))).toEqual([
    "/search.json all",
    "/r/tea/top.json year",
  ]);
  expect(new Set(asked.map(({ method, cookie }) => `${method} ${cookie}`))).toEqual(new Set(["GET login=1"]));
  expect(asked.slice(1).filter(({ at }, index) => at - asked[index].at < 990)).toEqual([]);
});

test("fetch honours Retry-After, the rate limit and its size cap, and goes nowhere else", async ({
  client,
  browser,
  site,
}) => {
  const page = await start(client);
  await page.navigate("https://www.reddit.com/");
  for (const url of [
    `${site.origin}/data.json`,
    "https://old.reddit.com/r/tea.json",
    "/api/vote.json",
    "/message/inbox.json",
  ])
    expect([url, (await failure(page.fetch(url))).code]).toEqual([url, "permission_denied"]);
  expect((await failure(page.fetch("/r/huge.json"))).code).toBe("limit_exceeded");
  expect((await page.fetch("/r/busy.json")).status).toBe(200);
  const [refused, retried] = browser.asked.slice(-2);
  expect([retried.at - refused.at >= 1990, site.requests]).toEqual([true, []]);
  await page.fetch("/r/last.json");
  expect((await failure(page.fetch("/r/busy.json"))).data.retry_after_ms).toBeGreaterThan(390_000);
});

test("does not read a public name that leads to a private address", async ({ client, browser }) => {
  const page = await start(client, {});
  expect((await failure(page.navigate(`https://example.com:${browser.sitePort}/`))).data.reason).toBe("private_host");
  for (const look of [page.read(), page.snapshot(), page.find("Router")])
    expect(JSON.stringify(await look.catch((error) => error.toWire()))).not.toContain("Router settings");
});
