// Runs one script on every app of the `todomvc` package: node tests/measure/todomvc.ts [APP…]
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { drive } from "../harness/agent.ts";
import { startBrowser } from "../harness/browser.ts";
import { ROOT, startSite } from "../harness/site.ts";

const examples = join(ROOT, "node_modules", "todomvc", "examples");
const apps =
  process.argv.length > 2
    ? process.argv.slice(2)
    : readdirSync(examples).filter((app) => existsSync(join(examples, app, "index.html")));
const soon = { timeout_ms: 4000 };
const browser = await startBrowser();
const client = browser.connect();
const page = drive(client, (await client.call("session.start")).session_id);
const failed = [];
for (const app of apps) {
  // A port of its own keeps each app's storage apart.
  const site = await startSite();
  try {
    await page.navigate(`${site.origin}/node_modules/todomvc/examples/${app}/`, { timeout_ms: 15_000 });
    await page.snapshot();
    for (const todo of ["Buy milk", "买牛奶和面包", "Walk the dog"]) {
      await page.fill({ placeholder: "What needs" }, { value: todo, ...soon });
      await page.press("Enter");
      await page.waitFor({ text: todo }, soon);
    }
    await page.check({ role: "checkbox", has_text: "买牛奶和面包" }, soon);
    await page.assert("#todo-count", { text_contains: "2", ...soon });
  } catch (error) {
    failed.push(app);
    console.log(`${app}: ${error.message}`);
  }
  site.close();
}
console.log(`${apps.length - failed.length} of ${apps.length} apps pass. Not passing: ${failed.join(", ")}`);
await client.close();
await browser.close();
