import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../harness/browser.ts";

export const PEERS = join(import.meta.dirname, "peers");
export const peer = (path) => join(PEERS, "node_modules", path);
export const AGENT_BROWSER = peer(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);

export function installPeers() {
  if (!existsSync(AGENT_BROWSER))
    execFileSync("npm", ["install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"], {
      cwd: PEERS,
      stdio: "inherit",
    });
  chmodSync(AGENT_BROWSER, 0o755);
  return JSON.parse(readFileSync(join(PEERS, "package.json"), "utf8")).dependencies;
}

/** Another tool might choose Tabrein's first-run page to work in, which is in the background and gets few frames. */
export async function closeFirstRunPage({ devtools }) {
  const find = async () => (await devtools.targets()).find(({ url }) => url.includes("/ui/welcome/"));
  await devtools.send("Target.closeTarget", { targetId: (await until(find, "the first-run page")).targetId });
  await until(async () => !(await find()), "the first-run page to close");
}

/** All that a tool writes goes into its browser's temporary folder. */
export const envFor = ({ folder, port, home }) => ({
  PATH: process.env.PATH,
  HOME: folder,
  TABREIN_HOME: home,
  CI: "1",
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
  AGENT_BROWSER_CDP: port,
  AGENT_BROWSER_SOCKET_DIR: folder,
});

export const daemonOf = ({ folder }) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".pid"))
    .map((name) => Number(readFileSync(join(folder, name), "utf8")));

export function stopDaemon(browser) {
  for (const pid of daemonOf(browser)) process.kill(pid);
}
