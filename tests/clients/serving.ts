import { once } from "node:events";
import { createInterface } from "node:readline";
import { spawnCli } from "../harness/cli.ts";

/** A fixture: `tabrein serve` on a free port, for the test's browser. */
export async function serving({ browser }, use) {
  const child = spawnCli(["serve", "--port", "0", "--json"], { env: { TABREIN_HOME: browser.home } });
  const served = JSON.parse((await once(createInterface(child.stdout), "line"))[0]);
  await use({ ...served, address: { host: "127.0.0.1", port: served.port } });
  child.kill();
}
