// npm run check:seeing [-- --only PATTERN] [--out FOLDER]
import { join } from "node:path";
import { parseArgs } from "node:util";
import { logIn, startApps } from "../../apps/apps.ts";
import { screensOf } from "../../apps/screens.ts";
import { serverGroup } from "../../apps/servers.ts";
import { buildWidgets } from "../../apps/widgets.ts";
import { startBrowser } from "../../harness/browser.ts";
import { startSite } from "../../harness/site.ts";
import { checkScreens } from "./check.ts";

const { values: flags } = parseArgs({ options: { only: { type: "string", default: "" }, out: { type: "string" } } });

const [servers, site, browser] = [serverGroup(), await startSite(), await startBrowser()];
try {
  const apps = await startApps(servers);
  for (const app of Object.values(apps)) await logIn(browser, app);
  const url = site.addFolder("/widgets/", await buildWidgets("pages", join(servers.folder, "widgets"))).slice(0, -1);
  const screens = screensOf({ ...apps, widgets: { url } });
  const wanted = screens.filter(({ name }) => name.match(flags.only));
  process.exitCode = (await checkScreens(browser, wanted, flags.out)) ? 0 : 1;
} finally {
  await browser.close();
  site.close();
  await servers.close();
}
