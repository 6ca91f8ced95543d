// Part of `npm start` and `npm test`: installs what they need from Debian's packages, or names the command that does.
import { spawnSync } from "node:child_process";
import { TabreinError } from "#protocol/errors.ts";
import { findBrowser, findProgram } from "../../native-host/src/setup/find-browser.ts";

/**
 * Needed to simulate the person with real input, to make a certificate for a local server, and to run the manual's
 * Python examples.
 */
const TEST_PROGRAMS = {
  Xvfb: "xvfb",
  xdotool: "xdotool",
  openbox: "openbox",
  xterm: "xterm",
  openssl: "openssl",
  python3: "python3",
};

function missingBrowser(): TabreinError | undefined {
  try {
    findBrowser();
    return undefined;
  } catch (error) {
    return TabreinError.from(error, "not_found");
  }
}

function fail(message: string, hint: string): never {
  console.error(`error: ${message}\nhint: ${hint}`);
  process.exit(1);
}

function aptInstall(packages: string[]): boolean {
  if (!findProgram("apt-get")) return false;
  console.error(`Installing ${packages.join(", ")} with apt-get.`);
  const asRoot = process.getuid?.() === 0 ? [] : ["sudo", ...(process.stdin.isTTY ? [] : ["-n"])];
  const apt = (...words: string[]): boolean => {
    const [program = "", ...args] = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...words];
    return spawnSync(program, args, { stdio: ["inherit", "ignore", "inherit"] }).status === 0;
  };
  apt("update");
  return apt("install", "-y", "--no-install-recommends", ...packages);
}

const needsTools = process.argv.includes("--for-tests") && process.platform === "linux";
const tools = needsTools
  ? Object.entries(TEST_PROGRAMS).flatMap(([program, name]) => (findProgram(program) ? [] : name))
  : [];
const browser = missingBrowser() && !process.env.TABREIN_CHROME ? ["chromium", "fonts-liberation"] : [];
const installed = tools.length + browser.length === 0 || aptInstall([...browser, ...tools]);
const stillMissing = missingBrowser();
if (stillMissing) fail(stillMissing.message, stillMissing.hint);
if (!installed)
  fail(
    `the tests need ${tools.join(", ")}`,
    `run \`sudo apt-get install ${tools.join(" ")}\`, or the same for your distribution`,
  );
