// `npm start`: a short task through the real CLI, in a browser and a home of its own that are thrown away afterwards.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "#protocol/errors.ts";
import { hasDisplay } from "../../native-host/src/setup/find-browser.ts";

const PROGRAM = join(import.meta.dirname, "..", "..", "dist", "tabrein");

/** Time for a person who watches to follow each step. */
const PAUSE_MS = hasDisplay() ? 1200 : 0;

const home = mkdtempSync(join(tmpdir(), "tabrein-demo-"));
const inherited = Object.entries(process.env).filter(
  ([name]) => !name.startsWith("TABREIN_") || name === "TABREIN_CHROME",
);
const env = {
  ...Object.fromEntries(inherited),
  TABREIN_HOME: home,
  TABREIN_SESSION: "demo",
  TABREIN_AGENT: "Demo agent",
};

async function tabrein(words: string[], expectedExit: number = 0): Promise<string> {
  console.log(`\n$ tabrein ${words.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`);
  const child = spawn(process.execPath, [PROGRAM, ...words], { env });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  process.stdout.write(stdout + stderr.replace(/^screenshot: .*\n/m, ""));
  if (code !== expectedExit) throw new Error(`the step ended with exit code ${code}, not ${expectedExit}`);
  await sleep(PAUSE_MS);
  return stdout;
}

async function task(url: string): Promise<void> {
  await tabrein(
    hasDisplay() ? ["session", "start", "--name", "demo", "--tab", "active"] : ["session", "start", "--name", "demo"],
  );
  const screen = await tabrein(["open", url, "--task", "Bring the guest list up to date"]);
  const removeFirst = /@(e\d+) button "Remove"/.exec(screen)?.[1] ?? "";
  console.log("\nEach reply shows what is new, and nothing else:");
  await tabrein(["fill-form", "Name", "Guest C", "--submit", "Invite"]);
  await tabrein(["click", removeFirst]);
  console.log("\nThe page has put Guest B into the row that was Guest A's. The same ref must not remove them too:");
  await tabrein(["click", removeFirst], 1);
  console.log("\nA loop is one call, with Playwright's names, and each of its steps keeps to the person's rules:");
  await tabrein(["run", "--code", "for (const box of await page.getByRole('checkbox').all()) await box.check()"]);
  await tabrein(["assert", "--role", "status", "--text-equals", "2 of 2 coming"]);
  await tabrein(["session", "stop"]);
}

const page = readFileSync(join(import.meta.dirname, "demo.html"));
const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(page));
await once(server.listen(0, "127.0.0.1"), "listening");
console.log(
  hasDisplay() ? "Starting a browser with Tabrein in it." : "There is no display, so the browser runs headless.",
);
const browser = spawn(
  process.execPath,
  [PROGRAM, "launch", "--quiet", "--json", ...(hasDisplay() ? [] : ["--headless"])],
  { env, stdio: ["ignore", "pipe", "inherit"] },
);
const closed = once(browser, "exit");
process.on("SIGINT", () => browser.kill());
try {
  const { message, hint } = JSON.parse(String(await once(browser.stdout, "data")));
  if (message) throw new Error(`${message}\nhint: ${hint}`);
  await task(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  console.log("\nDone. To use Tabrein in your own browser, run `npm run setup`.");
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
} finally {
  browser.kill();
  await closed;
  server.closeAllConnections();
  server.close();
  rmSync(home, { recursive: true, force: true });
}
