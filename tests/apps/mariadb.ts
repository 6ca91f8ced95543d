import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { until } from "../harness/browser.ts";
import { freePort, needDebian, PASSWORD, run } from "./servers.ts";

export async function startMariadb({ folder, start }) {
  needDebian(["mariadb-server"]);
  const [port, socket] = [await freePort(), join(folder, "db.sock")];
  const common = ["--no-defaults", `--user=${userInfo().username}`, `--datadir=${join(folder, "db")}`];
  run("mariadb-install-db", [...common, "--skip-test-db"]);
  start("/usr/sbin/mariadbd", [...common, `--socket=${socket}`, `--port=${port}`, "--bind-address=127.0.0.1"]);
  await until(() => existsSync(socket), "MariaDB");
  const sql = (input) =>
    run("mariadb", ["--no-defaults", "-S", socket, "-N", "--default-character-set=utf8mb4"], { input });
  sql(`drop user if exists ''@localhost; grant all on *.* to clerk@'%' identified by '${PASSWORD}'`);
  return { port, user: "clerk", sql };
}
