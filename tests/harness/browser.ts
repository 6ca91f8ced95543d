import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { EXTENSION_ID } from "../../manifests/extension-identity.ts";
import { Client } from "../../native-host/src/client/client.ts";
import { knownBrowsers } from "../../native-host/src/client/records.ts";
import { findBrowser } from "../../native-host/src/setup/find-browser.ts";
import { runCli } from "./cli.ts";
import { connectDevtools } from "./devtools.ts";

export const EXTENSION_ORIGIN = `chrome-extension://${EXTENSION_ID}`;

export const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";

export async function until(test, what, ms = 30_000) {
  for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(20)) {
    const value = await test();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export function temporaryFolder() {
  return mkdtempSync(join(tmpdir(), "tabrein-"));
}

/** Real Chromium, started directly, with the built extension and the built host. */
export async function startBrowser({
  home = undefined,
  folder = temporaryFolder(),
  display = undefined,
  args = [],
  extensions = [],
  env = {},
  program = undefined,
  /** With the settings that a person starts with, and not those of a profile that `tabrein launch` has made. */
  isPersons = false,
} = {}) {
  home ??= join(folder, "home");
  const profile = join(folder, "profile");
  const downloads = join(folder, "downloads");
  const cli = (words, options = {}) =>
    runCli(words, { program, ...options, env: { TABREIN_HOME: home, ...options.env } });
  const installed = await cli(["install", "--user-data-dir", profile]);
  if (installed.code !== 0) throw new Error(installed.stderr);
  mkdirSync(join(profile, "Default"), { recursive: true });
  writeFileSync(
    join(profile, "Default", "Preferences"),
    JSON.stringify({ download: { default_directory: downloads }, extensions: { ui: { developer_mode: true } } }),
  );

  const child = spawn(
    findBrowser(),
    [
      `--user-data-dir=${profile}`,
      `--load-extension=${[join(home, "extension"), ...extensions].join(",")}`,
      "--remote-debugging-port=0",
      LOOPBACK_ONLY,
      ...[
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        // Each new window would load the address bar's popups, which are web pages, and keep a spare process ready. That
        // more than doubles what a session costs to start.
        "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
        "--window-size=1280,900",
      ],
      ...(display ? [] : ["--headless"]),
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
      ...args,
      "about:blank",
    ],
    {
      stdio: "ignore",
      env: {
        ...process.env,
        DISPLAY: display,
        TABREIN_LAUNCH_ID: folder,
        TABREIN_OWN_PROFILE: isPersons ? "" : "1",
        ...env,
      },
    },
  );
  const exited = once(child, "exit");
  const record = () =>
    knownBrowsers(join(home, "run")).find((known) => known.launch_id === folder && !known.isRestarting);
  const { id } = await until(record, "the host").catch((error) => {
    child.kill();
    throw error;
  });
  const [port, path] = readFileSync(join(profile, "DevToolsActivePort"), "utf8").split("\n");
  const devtools = await connectDevtools(`ws://127.0.0.1:${port}${path}`);
  const worker = async () =>
    (await devtools.targets()).find(({ type, url }) => type === "service_worker" && url.startsWith(EXTENSION_ORIGIN));

  return {
    id,
    home,
    folder,
    downloads,
    port,
    devtools,
    record,
    cli,
    connect: (options = {}) => new Client({ name: "test", home, browser: id, ...options }),
    /** Evaluates in the extension's worker, where `chrome.*` tells what the browser looks like. */
    async inWorker(expression) {
      const target = await devtools.attach((await until(worker, "the worker")).targetId);
      return target.evaluate(expression).finally(target.detach);
    },
    async stopWorker() {
      const { pid } = record();
      await devtools.send("Target.closeTarget", { targetId: (await worker()).targetId });
      await until(() => record()?.pid !== pid, "the host to leave");
    },
    async killHost() {
      const { pid } = record();
      process.kill(pid, "SIGKILL");
      await until(() => (record()?.pid ?? pid) !== pid, "the next host");
    },
    /** A tab that the person has opened. */
    async personOpens(url, options = {}) {
      const { targetId } = await devtools.send("Target.createTarget", { url, ...options });
      const tab = await devtools.attach(targetId);
      await until(
        () => tab.evaluate("location.href !== 'about:blank' && document.readyState === 'complete'").catch(() => false),
        url,
      );
      return { ...tab, close: () => devtools.send("Target.closeTarget", { targetId }).catch(() => {}) };
    },
    async close({ keep = false } = {}) {
      await Promise.race([
        devtools.send("Browser.close").catch(() => {}),
        exited,
        sleep(3000, undefined, { ref: false }),
      ]);
      const force = setTimeout(() => child.kill("SIGKILL"), 5000);
      await exited;
      clearTimeout(force);
      if (!keep) rmSync(folder, { recursive: true, force: true, maxRetries: 20 });
    },
  };
}
