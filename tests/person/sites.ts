import { startBrowser } from "../harness/browser.ts";
import { openPopup } from "../harness/person.ts";
import { startSite } from "../harness/site.ts";
import { testWith } from "../harness/test.ts";

const NAMES = "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";

/** A browser with a person's settings, in which each name under `.test` is a site of its own. */
export async function startPersonsBrowser(more = {}) {
  const browser = await startBrowser({ isPersons: true, args: [NAMES], ...more });
  return { ...browser, popup: await openPopup(browser) };
}

export const PAGE = `<button onclick="record('pressed')">Go</button>`;

export const redirect = (location) => (_, response) => response.writeHead(302, { location }).end();

let count = 0;

/** `named("mail")` starts a server under a name that no other test has, so that no test sees another's rules. */
export const withSites = (test) =>
  test.extend({
    mode: "group",
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    named: async ({}, use) => {
      const started = [];
      await use(async (name) => {
        const server = await startSite();
        started.push(server);
        const origin = server.origin.replace("127.0.0.1", `${name}${++count}.test`);
        const add = (path, route = PAGE) => server.add(path, route).replace(server.origin, origin);
        return { ...server, origin, host: new URL(origin).host, add, url: add("/") };
      });
      for (const server of started) server.close();
    },
  });

export const test = withSites(testWith(startPersonsBrowser));

/** For a test that ends with a refusal, after which nothing is asked for a minute. */
export const testAlone = withSites(testWith(startPersonsBrowser, "test"));
