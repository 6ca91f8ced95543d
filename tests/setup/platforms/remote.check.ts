import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { commandLine } from "../../../native-host/src/setup/shell-word.ts";
import { serving } from "../../clients/serving.ts";
import { PROGRAM } from "../../harness/cli.ts";
import { test as base, describe, expect } from "../../harness/test.ts";
import { person } from "../person.ts";
import { CHECKOUT } from "../shop.ts";
import { program } from "./needs.ts";

const TABREIN = [process.execPath, PROGRAM];

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const test = base.extend({
  person,
  serving,
  /** Runs a command line through an OpenSSH server of the test's own, on loopback. */
  ssh: async ({ person }, use) => {
    const [key, port] = [join(person.folder, "key"), await freePort()];
    await person.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key]);
    // Run by root, the server insists on this folder.
    if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
    const options = (settings) => settings.flatMap((setting) => ["-o", setting]);
    const sshd = spawn(program("sshd"), [
      ...["-D", "-e", "-f", "/dev/null", "-h", key],
      ...options([`ListenAddress=127.0.0.1:${port}`, `AuthorizedKeysFile=${key}.pub`, "StrictModes=no"]),
      ...options(["PasswordAuthentication=no", "KbdInteractiveAuthentication=no", "PidFile=none"]),
    ]);
    expect(String(await once(sshd.stderr, "data"))).toContain("Server listening");
    sshd.stderr.resume();
    const client = [
      ...[program("ssh"), "-F", "/dev/null", "-i", key, "-p", String(port), "-l", userInfo().username],
      ...options(["BatchMode=yes", "IdentityAgent=none", "ExitOnForwardFailure=yes"]),
      ...options(["StrictHostKeyChecking=accept-new", `UserKnownHostsFile=${key}.known`]),
    ];
    await use((flags, words) => [...client, ...flags, "127.0.0.1", commandLine(words)]);
    sshd.kill();
  },
});

/** `start` gives the command line that runs `tabrein` with these words in the far place. */
async function expectTask({ person, site }, start) {
  for (const words of [
    ["open", site.add("/", CHECKOUT)],
    ["fill", "#email", "--value", "far@example.com"],
    ["click", "--text", "Continue"],
  ]) {
    const { code, stderr } = await person.run(start([...words, "--session", "far"]));
    expect(code, stderr).toBe(0);
  }
  expect(site.records).toEqual([{ email: "far@example.com" }]);
}

const forwarded = (socket, token) => ["env", `TABREIN_SOCKET=${socket}`, `TABREIN_TOKEN=${token}`, ...TABREIN];
const atHome = ({ home }) => ["env", `TABREIN_HOME=${home}`, ...TABREIN];

describe("over SSH", () => {
  test("an agent works through a remote forward to serve", async ({ client: _, serving, ssh, person, site }) => {
    const port = await freePort();
    const far = forwarded(`127.0.0.1:${port}`, serving.token);
    await expectTask({ person, site }, (words) => ssh(["-R", `${port}:${serving.socket}`], [...far, ...words]));
  });

  test("an agent runs the commands on the browser's machine", async ({ browser, client: _, ssh, person, site }) => {
    await expectTask({ person, site }, (words) => ssh([], [...atHome(browser), ...words]));
  });
});

describe("in a sandbox", () => {
  const sandbox = (...flags) => [program("bwrap"), "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", ...flags];

  test.for(["--ro-bind", "--bind"])(
    "with no network and its own processes, an agent works through the run folder (%s)",
    async (mount, { browser, client: _, person, site }) => {
      const run = join(browser.home, "run");
      const before = readdirSync(run);
      const inside = [...sandbox("--unshare-pid", "--unshare-net", mount, run, run), ...atHome(browser)];
      await expectTask({ person, site }, (words) => [...inside, ...words]);
      expect((await person.run([...inside, "doctor"])).stdout).toMatch(/^ok +round trip/m);
      expect(readdirSync(run)).toEqual(before);
    },
  );

  test("without the home, an agent works through serve", async ({ browser, client: _, serving, person, site }) => {
    const inside = [...sandbox("--unshare-pid", "--tmpfs", browser.home), ...forwarded(serving.socket, serving.token)];
    await expectTask({ person, site }, (words) => [...inside, ...words]);
  });

  test("that denies Unix sockets, the error says so, and serve is the way", async ({
    browser,
    client: _,
    serving,
    person,
    site,
  }) => {
    const filter = join(person.folder, "filter");
    writeFileSync(filter, denyUnixSockets());
    const inside = ["sh", "-c", 'exec "$@" 9<"$0"', filter, ...sandbox("--unshare-pid", "--seccomp", "9")];
    expect((await person.run([...inside, ...atHome(browser), "status"])).stderr).toMatch(/may not open.*\(EPERM\)/);
    const { checks } = (await person.run([...inside, ...atHome(browser), "doctor", "--json"])).json;
    expect(checks).toContainEqual(expect.objectContaining({ cause: "socket_denied" }));
    await expectTask({ person, site }, (words) => [...inside, ...forwarded(serving.socket, serving.token), ...words]);
  });
});

/** A seccomp filter under which `socket(AF_UNIX, …)` fails with EPERM. */
function denyUnixSockets() {
  const [LOAD, SKIP_UNLESS_EQUAL, RETURN] = [0x20, 0x15, 0x06];
  const [SYSCALL, FIRST_ARGUMENT, AF_UNIX, EPERM, ALLOW] = [0, 16, 1, 0x50001, 0x7fff0000];
  const instructions = [
    [LOAD, SYSCALL],
    [SKIP_UNLESS_EQUAL, { x64: 41, arm64: 198 }[process.arch], 3],
    [LOAD, FIRST_ARGUMENT],
    [SKIP_UNLESS_EQUAL, AF_UNIX, 1],
    [RETURN, EPERM],
    [RETURN, ALLOW],
  ];
  return Uint32Array.from(instructions.flatMap(([code, value, skip = 0]) => [code | (skip << 24), value]));
}
