import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { EXTENSION_ID } from "../../manifests/extension-identity.ts";
import { knownBrowsers } from "../../native-host/src/client/records.ts";
import { findBrowser } from "../../native-host/src/setup/find-browser.ts";
import { EXTENSION_ORIGIN, LOOPBACK_ONLY, until } from "../harness/browser.ts";
import { connectDevtools } from "../harness/devtools.ts";

export const PREFERENCES = ".config/chromium/Default/Preferences";

/** Leaves in the person's profile what "Load unpacked" does, so that the browser treats the extension as theirs. */
export function loadUnpacked(person, { developerMode = true, ...state } = {}) {
  const settings = { [EXTENSION_ID]: { location: 4, path: person.path(".tabrein/extension"), ...state } };
  person.write(PREFERENCES, JSON.stringify({ extensions: { ui: { developer_mode: developerMode }, settings } }));
}

/** Chromium on the person's usual profile, with no flag that loads the extension or finds the host. */
export async function openOwnBrowser(person, env = {}) {
  const profile = person.path(".config/chromium");
  // It would name the port of the browser before.
  rmSync(`${profile}/DevToolsActivePort`, { force: true });
  const flags =
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync remote-debugging-port=0";
  const child = spawn(
    findBrowser(),
    [
      `--user-data-dir=${profile}`,
      LOOPBACK_ONLY,
      ...flags.split(" ").map((flag) => `--${flag}`),
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
      "about:blank",
    ],
    // Nobody is here to give an agent a site.
    { stdio: "ignore", env: { ...person.env, TABREIN_OWN_PROFILE: "1", ...env } },
  );
  const exited = once(child, "exit");
  const address = () =>
    person.has(".config/chromium/DevToolsActivePort") && readFileSync(`${profile}/DevToolsActivePort`, "utf8");
  const [port, path] = (await until(address, "the browser")).split("\n");
  const devtools = await connectDevtools(`ws://127.0.0.1:${port}${path}`);
  const record = () => knownBrowsers(person.path(".tabrein/run")).find(({ isRestarting }) => !isRestarting);
  return {
    devtools,
    connected: () => until(record, "the host"),
    /** What the reload button at chrome://extensions does. */
    async reloadExtension() {
      const { pid } = record();
      const worker = (await devtools.targets()).find(
        ({ type, url }) => type === "service_worker" && url.startsWith(EXTENSION_ORIGIN),
      );
      await (await devtools.attach(worker.targetId)).evaluate("void setTimeout(() => chrome.runtime.reload())");
      await until(() => (record()?.pid ?? pid) !== pid, "the next host");
    },
    async close() {
      devtools.send("Browser.close").catch(() => {});
      const force = setTimeout(() => child.kill("SIGKILL"), 10_000);
      await exited;
      clearTimeout(force);
    },
  };
}
