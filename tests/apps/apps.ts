import { until } from "../harness/browser.ts";
import { startGitea } from "./gitea.ts";
import { startJupyterlab } from "./jupyterlab.ts";
import { startMariadb } from "./mariadb.ts";
import { startPhpmyadmin } from "./phpmyadmin.ts";
import { startWordpress } from "./wordpress.ts";

/** Installs and starts the four apps on loopback, each with a little data. */
export async function startApps(servers) {
  const database = await startMariadb(servers);
  return {
    wordpress: await startWordpress(servers, database),
    phpmyadmin: await startPhpmyadmin(servers, database),
    jupyterlab: await startJupyterlab(servers),
    gitea: await startGitea(servers, database),
  };
}

/** Logs the browser in, as the person would have before any agent came. */
export async function logIn(browser, { url, login: { path, fields } }) {
  const tab = await browser.personOpens(url + path);
  await tab.evaluate(`{
    const fields = Object.entries(${JSON.stringify(fields)});
    const { form } = document.querySelector("[type=password]");
    for (const [name, value] of fields) form.elements[name].value = value;
    window.isLoginPage = true;
    HTMLFormElement.prototype.submit.call(form);
  }`);
  const isIn =
    "!window.isLoginPage && document.readyState === 'complete' && !document.querySelector('[type=password]')";
  await until(() => tab.evaluate(isIn).catch(() => false), `the login to ${url}`, 60_000);
  await tab.close();
}
