import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import type { Started } from "#protocol/session-schemas.ts";
import { BLANK, parseWebUrl } from "#protocol/url.ts";
import { Client } from "../client/client.ts";
import { homeFolder } from "../client/home.ts";
import { type BrowserRecord, knownBrowsers } from "../client/records.ts";
import { findBrowser, hasDisplay } from "./find-browser.ts";
import { writeLaunchFiles } from "./launch-files.ts";

export interface LaunchOptions {
  url?: string;
  headless?: boolean;
  userDataDir?: string;
  browserArg?: string[];
}

const READY_MS = 45_000;
const LINGER_MS = 5000;

/** Runs a browser with Tabrein in it until the browser closes or this process is told to end. */
export async function launch(
  { url, headless, userDataDir, browserArg = [] }: LaunchOptions,
  onReady: (record: BrowserRecord) => void,
): Promise<void> {
  const firstPage = url === undefined ? BLANK : parseWebUrl(url);
  const executable = findBrowser();
  if (!headless && !hasDisplay())
    throw new TabreinError("unsupported", "there is no display to show a browser on", "add --headless");
  const launchId = randomUUID();
  const profile = resolve(userDataDir ?? join(homeFolder("profiles"), launchId));
  // A profile that a browser has used before may have a person's logins.
  const isOwnProfile = !existsSync(join(profile, "Local State"));
  const { extension, cleanUp } = writeLaunchFiles(profile, executable);
  // Branded Chrome ignores --load-extension. Loading it over the debugging pipe marks the browser as automated, so it
  // is not the default.
  const overPipe = /google.chrome/i.test(executable);
  const args = [
    `--user-data-dir=${profile}`,
    ...(overPipe
      ? ["--remote-debugging-pipe", "--enable-unsafe-extension-debugging"]
      : [`--load-extension=${extension}`]),
    ...[
      "--no-first-run",
      "--no-default-browser-check",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
    ...(headless ? ["--headless", "--disable-gpu", "--window-size=1280,900"] : []),
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    // From an administrator's shell, the browser would start a second process without those rights and end this one.
    ...(process.platform === "win32" ? ["--do-not-de-elevate"] : []),
    ...browserArg,
    BLANK,
  ];
  const browser = spawn(executable, args, {
    stdio: ["ignore", "ignore", "pipe", ...(overPipe ? (["pipe", "pipe"] as const) : [])],
    env: {
      ...process.env,
      TABREIN_LAUNCH_ID: launchId,
      TABREIN_UNATTENDED: headless ? "1" : "",
      TABREIN_OWN_PROFILE: isOwnProfile ? "1" : "",
    },
  });
  if (overPipe) loadOverPipe(browser, extension);
  let lastOutput = "";
  browser.stderr?.on("data", (chunk) => {
    lastOutput = (lastOutput + chunk).slice(-600);
  });
  const exited = new Promise((done) => browser.on("exit", done).on("error", done));
  const closed = new Promise((done) => browser.on("close", done).on("error", done));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => browser.kill());

  try {
    const record = await whenConnected(launchId, browser);
    if (record && firstPage !== BLANK)
      await showFirstPage(record, firstPage).catch((error) => {
        if (!browser.killed) throw error;
      });
    if (record) onReady(record);
    else if (!browser.killed) {
      const what =
        browser.exitCode === null
          ? "started, but its extension did not connect"
          : "closed before its extension connected";
      throw new TabreinError(
        "no_browser_connected",
        `${executable} ${what}: ${lastOutput.trim()}`,
        "Snap and Flatpak browsers may not start a host; set TABREIN_CHROME to another browser",
      );
    }
    await exited;
  } finally {
    browser.kill();
    await exited;
    // Its other processes write to the profile for a moment longer. They hold its stderr open until they end.
    await Promise.race([closed, sleep(LINGER_MS, undefined, { ref: false })]);
    for (const stream of browser.stdio) stream?.destroy();
    if (userDataDir === undefined) await rm(profile, { recursive: true, force: true, maxRetries: 10 });
    cleanUp();
    // Reading the records removes this browser's stale one.
    knownBrowsers(homeFolder("run"));
  }
}

/**
 * A page that is named on the command line may never load, if its request starts while the extension is being loaded.
 */
async function showFirstPage({ id }: BrowserRecord, url: string): Promise<void> {
  const client = new Client({ name: "tabrein launch", browser: id, ownerId: randomUUID() });
  const attach = (triesLeft: number): Promise<unknown> =>
    client.call("session.start", { tab: "active" }).catch(async (error) => {
      // The extension can be up before the first window is.
      if (!hasCode(error, "not_found") || triesLeft === 0) throw error;
      await sleep(100);
      return attach(triesLeft - 1);
    });
  try {
    const session = { session_id: ((await attach(100)) as Started).session_id };
    await client.call("tool.navigate", { ...session, url, wait_until: "domcontentloaded" }).catch((error) => {
      // The tab shows the failure, as it would for any URL.
      if (!hasCode(error, "navigation_failed", "timeout")) throw error;
    });
    await client.call("session.stop", session);
  } finally {
    await client.close();
  }
}

function loadOverPipe({ stdio: [, , , commands, answers] }: ChildProcess, path: string): void {
  if (answers instanceof Readable) answers.on("error", () => {}).resume();
  if (commands instanceof Writable)
    commands
      .on("error", () => {})
      .write(`${JSON.stringify({ id: 1, method: "Extensions.loadUnpacked", params: { path } })}\0`);
}

async function whenConnected(launchId: string, browser: ChildProcess): Promise<BrowserRecord | undefined> {
  for (
    const deadline = Date.now() + READY_MS;
    Date.now() < deadline && browser.exitCode === null && browser.signalCode === null;
    await sleep(25)
  ) {
    const record = knownBrowsers(homeFolder("run")).find(
      (known) => known.launch_id === launchId && !known.isRestarting,
    );
    if (record) return record;
  }
  return undefined;
}
