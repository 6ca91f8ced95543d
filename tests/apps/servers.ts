import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../../native-host/src/setup/find-browser.ts";
import { temporaryFolder, until } from "../harness/browser.ts";

/** Of every account. The servers listen on loopback only, and go with their folder. */
export const PASSWORD = "throw-away-41";

export const run = (program, args, options = {}) =>
  execFileSync(program, args, { encoding: "utf8", stdio: ["pipe", "pipe", "inherit"], ...options });

export function needDebian(packages) {
  const isInstalled = (name) => existsSync(`/usr/share/doc/${name}`);
  if (packages.every(isInstalled)) return;
  const command = ["apt-get", "install", "-y", "--no-install-recommends", ...packages];
  if (process.getuid() !== 0 || !findProgram("apt-get"))
    throw new Error(`the apps need Debian's packages: run \`sudo ${command.join(" ")}\``);
  run("apt-get", ["update"]);
  run("env", ["DEBIAN_FRONTEND=noninteractive", ...command]);
}

/** The folder with the programs of a package of conda-forge, which is kept for the next run. */
export function needConda(name) {
  const prefix = join(tmpdir(), `tabrein-conda-${name}`);
  if (!existsSync(join(prefix, "bin"))) {
    if (!findProgram("micromamba")) throw new Error(`${name} comes from conda-forge: install micromamba first`);
    run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", name]);
  }
  return join(prefix, "bin");
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export const untilServing = (url) => until(() => fetch(url).catch(() => false), url, 120_000);

/** A scratch folder, and the server processes that were started for it. */
export function serverGroup() {
  const folder = temporaryFolder();
  chmodSync(folder, 0o755);
  const children = [];
  return {
    folder,
    start(program, args, options = {}) {
      const child = spawn(program, args, { stdio: "ignore", detached: true, ...options });
      children.push({ child, exited: once(child, "exit") });
    },
    async close() {
      for (const { child, exited } of children.toReversed()) {
        if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
        await exited;
      }
      rmSync(folder, { recursive: true, force: true, maxRetries: 20 });
    },
  };
}
