import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { clip, plural } from "#protocol/text.ts";
import { isOlder, VERSION } from "#protocol/version.ts";
import { homeFolder, tabreinHome } from "../../client/home.ts";
import { errnoOf } from "../../client/records.ts";
import { hashOfFile } from "../atomic-write.ts";
import { type Receipt, receiptPath } from "../receipt.ts";
import { asWarning, type Check, failedCheck, passedCheck, REINSTALL, RELOAD } from "./check.ts";

/** The files in the home, and whether the host starts as a browser would start it. */
export function checkInstalledFiles(receipt: Receipt): Check[] {
  const { version, host, command } = receipt;
  if (!version || !host || !command) {
    const damaged = existsSync(receiptPath()) && existsSync(homeFolder("bin"));
    return [
      damaged
        ? failedCheck("program", "receipt_damaged", `${receiptPath()} is damaged`, "run `tabrein install`")
        : failedCheck(
            "program",
            "not_installed",
            `Tabrein is not installed in ${tabreinHome()}`,
            "run `tabrein install`",
          ),
    ];
  }
  const checks = [
    checkFiles("program", "bin/", receipt) ?? checkStart(host, command),
    checkFiles("extension", "extension/", receipt) ??
      passedCheck("extension", `its files are whole in ${homeFolder("extension")}`),
  ];
  if (version === VERSION) return checks;
  const fix = isOlder(version, VERSION) ? `${REINSTALL}, then ${RELOAD}` : `use ${command.at(-1)}, or update this copy`;
  const message = `this program has version ${VERSION}, and the installed one ${version}`;
  return [...checks, asWarning(failedCheck("versions", "program_differs", message, fix))];
}

function checkFiles(link: "program" | "extension", folder: string, { files }: Receipt): Check | undefined {
  const wrong = Object.entries(files)
    .filter(([name, hash]) => name.startsWith(folder) && hashOfFile(join(tabreinHome(), name)) !== hash)
    .map(([name]) => join(tabreinHome(), name));
  const missing = wrong.filter((path) => !existsSync(path));
  const [first, ...more] = missing.length > 0 ? missing : wrong;
  if (!first) return undefined;
  const state = missing.length > 0 ? "missing" : "damaged";
  const message = `${first} is ${state}${more.length > 0 ? `, as well as ${plural(more.length, "other file")}` : ""}`;
  return failedCheck(
    link,
    `${link}_${state}`,
    message,
    link === "extension" ? `${REINSTALL}, then ${RELOAD}` : REINSTALL,
  );
}

function checkStart(host: string, command: string[]): Check {
  const [runtime = ""] = command;
  if (!existsSync(runtime))
    return failedCheck("program", "node_missing", `the host needs Node at ${runtime}, which is gone`, REINSTALL);
  const [program = "", ...words] = process.platform === "win32" ? command : [host];
  const { error, status, signal, stdout, stderr } = spawnSync(program, [...words, "--version"], {
    encoding: "utf8",
    timeout: 60_000,
    windowsHide: true,
  });
  if (errnoOf(error) === "EACCES" || status === 126)
    return failedCheck(
      "program",
      "host_not_executable",
      `${status === 126 ? runtime : host} is not executable`,
      `${REINSTALL}; on a disk that is mounted noexec, set TABREIN_HOME to another first`,
    );
  if (status !== 0) {
    const why = clip(error?.message ?? (stderr.trim() || `it ended with ${signal ?? status}`), 300);
    return failedCheck("program", "host_does_not_start", `${host} does not start: ${why}`, REINSTALL);
  }
  return passedCheck("program", `${host} starts, version ${stdout.trim()}`);
}
