// Keeps a trial's browser open until it gets SIGTERM. `start` forks it with the Tabrein program to install.
import { once } from "node:events";
import { startBrowser } from "../../harness/browser.ts";
import { closeFirstRunPage } from "../bench/peers.ts";

const stopped = once(process, "SIGTERM");
const browser = await startBrowser({ program: process.argv[2], env: { TABREIN_UNATTENDED: "1" } });
try {
  await closeFirstRunPage(browser);
  const { port, folder, home } = browser;
  process.send?.({ port, folder, home });
  await stopped;
} finally {
  await browser.close();
}
