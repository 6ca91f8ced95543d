import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { until } from "../harness/browser.ts";
import { freePort, needConda, PASSWORD, run, untilServing } from "./servers.ts";

const BEFORE =
  "def fee(length, nights):\n    if nights < 1:\n        raise ValueError(nights)\n    return length * nights\n";
const AFTER = "def fee(length, nights):\n    rate = 2 if length > 12 else 1\n    return rate * length * nights\n";

/** conda-forge's Gitea, with the repository `skipper/fees`, a pull request (1) and an issue (2). */
export async function startGitea({ folder, start }, database) {
  const [bin, port, home] = [needConda("gitea"), await freePort(), join(folder, "gitea")];
  const url = `http://127.0.0.1:${port}`;
  const settings = {
    "server/HTTP_ADDR": "127.0.0.1",
    "server/HTTP_PORT": port,
    "server/ROOT_URL": url,
    "server/DISABLE_SSH": true,
    "server/OFFLINE_MODE": true,
    "cron.update_checker/ENABLED": false,
    "security/INSTALL_LOCK": true,
    "database/DB_TYPE": "mysql",
    "database/HOST": `127.0.0.1:${database.port}`,
    "database/NAME": "gitea",
    "database/USER": database.user,
    "database/PASSWD": PASSWORD,
  };
  const config = join(home, "app.ini");
  mkdirSync(home);
  writeFileSync(
    config,
    Object.entries(settings)
      .map(([key, value]) => `[${key.replace("/", "]\n")} = ${value}`)
      .join("\n"),
  );
  for (const path of [home, config]) chmodSync(path, 0o777);
  database.sql("create database gitea character set utf8mb4 collate utf8mb4_bin");
  const options = {
    cwd: home,
    env: { HOME: home, GITEA_WORK_DIR: home, USER: "gitea", PATH: bin + delimiter + process.env.PATH },
    // It refuses to run as root.
    ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }),
  };
  const gitea = (...words) => [join(bin, "gitea"), ["--config", config, ...words], options];
  run(...gitea("migrate"));
  const account = ["--username=skipper", `--password=${PASSWORD}`, "--email=skipper@example.test"];
  run(...gitea("admin", "user", "create", "--admin", "--must-change-password=false", ...account));
  start(...gitea("web"));
  await untilServing(url);

  const api = async (method, path, body) => {
    const response = await fetch(`${url}/api/v1/${path}`, {
      method,
      headers: { authorization: `Basic ${btoa(`skipper:${PASSWORD}`)}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}`);
    return response.json();
  };
  const repo = "repos/skipper/fees";
  await api("POST", "user/repos", { name: "fees", auto_init: true, readme: "Default", issue_labels: "Default" });
  const { content } = await api("POST", `${repo}/contents/fees.py`, { content: btoa(BEFORE) });
  await api("PUT", `${repo}/contents/fees.py`, { sha: content.sha, new_branch: "long-boats", content: btoa(AFTER) });
  const pull = { title: "Charge long boats double", head: "long-boats", base: "main" };
  // The branch is known a moment after its commit.
  await until(() => api("POST", `${repo}/pulls`, pull).catch(() => false), "the pull request");
  await api("POST", `${repo}/issues`, { title: "Fees ignore the season", body: "- [ ] winter\n- [x] **summer**" });
  return { url, api, login: { path: "/user/login", fields: { user_name: "skipper", password: PASSWORD } } };
}
