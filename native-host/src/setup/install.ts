import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { VERSION } from "#protocol/version.ts";
import { EXTENSION_ID, STORE_IDS } from "../../../manifests/extension-identity.ts";
import { hostManifest } from "../../../manifests/host-manifest.ts";
import { homeFolder } from "../client/home.ts";
import { renewSkills } from "./agents/skill.ts";
import { writeAtomically } from "./atomic-write.ts";
import { placesToRegister, profilePlaces } from "./browser-places.ts";
import { installedCommand } from "./bundled-files.ts";
import { folderToPick } from "./folder-picker.ts";
import { linkProgram, writeProgramFiles } from "./program-files.ts";
import { makeFolder, type Receipt, type Registration, readReceipt, storeIdsOf, withReceipt } from "./receipt.ts";
import { sandboxedBrowsers } from "./sandboxed-browsers.ts";
import { powerShellWord, shellWord } from "./shell-word.ts";
import { setDefaultValue } from "./windows-registry.ts";

export interface InstallOptions {
  userDataDir?: string;
  extensionId?: string[];
  /** Register as before, and nowhere new. `update` relies on every version having this. */
  renew?: boolean;
}

export interface Installed {
  version: string;
  extension_id: string;
  /** Those that were allowed with --extension-id. */
  other_extension_ids: string[];
  extension_path: string;
  host_path: string;
  registered: Registration[];
  warnings: string[];
}

const MAC_FOCUS_NOTE =
  "macOS may bring the browser forward when an agent's window opens. A session with `--mode group` opens no window.";

/** Installs for every browser that this user has, or for the one profile folder that is given. */
export function install({ userDataDir, extensionId = [], renew }: InstallOptions): Installed {
  const badId = extensionId.find((id) => !/^[a-p]{32}$/.test(id));
  if (badId !== undefined)
    throw new TabreinError(
      "invalid_params",
      `${quote(badId, 80)} is not an extension's id`,
      "copy its 32 letters from chrome://extensions",
    );
  if (userDataDir === "")
    throw new TabreinError("invalid_params", "--user-data-dir is empty", "name a folder, or leave the flag out");
  if (userDataDir && existsSync(userDataDir) && !statSync(userDataDir).isDirectory())
    throw new TabreinError(
      "invalid_params",
      `${quote(userDataDir, 300)} is not a folder`,
      "give --user-data-dir the folder that the browser is started with",
    );
  try {
    return withReceipt((receipt) => {
      const { command, host } = writeProgramFiles(receipt);
      receipt.extension_ids = [...new Set([...receipt.extension_ids, ...extensionId])].filter(
        (id) => id !== EXTENSION_ID,
      );
      const everywhere =
        userDataDir === undefined && (!renew || receipt.all_browsers || receipt.registrations.length === 0);
      receipt.all_browsers ||= everywhere;
      const places = userDataDir === undefined ? (everywhere ? placesToRegister() : []) : profilePlaces(userDataDir);
      const asked = places.map(({ registration }) => registration);
      // The earlier ones are written again too, as the host's path or the allowed extensions may have changed.
      const earlier = receipt.registrations.filter((one) => !asked.some((other) => sameRegistration(one, other)));
      const renewed = earlier.filter(
        ({ manifest }) => (renew || extensionId.length > 0) && existsSync(dirname(dirname(manifest))),
      );
      const registered = [...renewed, ...asked];
      for (const registration of registered) register(registration, host, receipt);
      if (everywhere) linkProgram(command.at(-1) ?? "", receipt);
      renewSkills(command, receipt);
      return {
        version: VERSION,
        extension_id: EXTENSION_ID,
        other_extension_ids: receipt.extension_ids,
        extension_path: homeFolder("extension"),
        host_path: host,
        registered,
        warnings: everywhere ? sandboxedBrowsers().map(({ message, fix }) => `${message}; ${fix}`) : [],
      };
    });
  } catch (error) {
    throw new TabreinError(
      "permission_denied",
      `cannot install: ${messageOf(error)}`,
      "make that path writable, or set TABREIN_HOME to a folder that is; then run this again",
    );
  }
}

/** Registers the installed host for one profile folder, and writes none of the program's files. */
export function registerInstalledHost(userDataDir: string): void {
  withReceipt((receipt) => {
    for (const { registration } of profilePlaces(userDataDir)) register(registration, receipt.host ?? "", receipt);
  });
}

function sameRegistration(a: Registration, b: Registration): boolean {
  return a.manifest === b.manifest && a.browser === b.browser && a.user_data_dir === b.user_data_dir;
}

function register(registration: Registration, host: string, receipt: Receipt): void {
  const { manifest, registry_key: key } = registration;
  makeFolder(dirname(manifest), receipt);
  writeAtomically(manifest, hostManifest(host, [EXTENSION_ID, ...storeIdsOf(receipt)]));
  if (key) setDefaultValue(key, manifest);
  // Recorded only after it has worked, because a location that cannot be written would fail every later update.
  if (!receipt.registrations.some((other) => sameRegistration(registration, other)))
    receipt.registrations.push(registration);
}

/** Keeps the receipt from growing with each throw-away profile. */
export function forgetRemovedProfiles(): void {
  if (readReceipt().version === undefined) return;
  withReceipt((receipt) => {
    receipt.registrations = receipt.registrations.filter(
      // A registry key outlives the profile that it was made for, so one mention of it has to stay.
      ({ user_data_dir: folder, registry_key: key }, index, all) =>
        !folder || existsSync(folder) || (key && all.findIndex((other) => other.registry_key === key) === index),
    );
    receipt.folders = receipt.folders.filter((folder) => existsSync(folder));
  });
}

export function describeInstall(installed: Installed): string {
  const { registered, warnings, other_extension_ids: ids } = installed;
  return [
    ...registered.map(({ browser, manifest, registry_key: key }) => `Registered with ${browser}: ${key ?? manifest}`),
    ...ids.map((id) => `Also allowed: the extension ${id}`),
    ...warnings.map((warning) => `warning: ${warning}`),
    ...pathAdvice(),
    "",
    ...loadingAdvice(installed),
    "",
    "`tabrein setup` then connects your agents, and checks it all.",
  ].join("\n");
}

export function loadingAdvice({ extension_path: path, other_extension_ids: ids }: Installed): string[] {
  const isInStore = ids.length + STORE_IDS.length > 0;
  return [
    `One step is left, and only you can do it${isInStore ? ". Add the extension from its store, or" : ""}:`,
    '  Open chrome://extensions, switch on "Developer mode", choose "Load unpacked" and pick',
    `  ${folderToPick(path)}`,
    ...(process.platform === "darwin" ? ["", MAC_FOCUS_NOTE] : []),
  ];
}

export function pathAdvice(): string[] {
  if (installedCommand()) return [];
  const bin = homeFolder("bin");
  return process.platform === "win32"
    ? [
        "",
        "To run `tabrein` by name, add this to your PowerShell profile:",
        `  $env:Path += ${powerShellWord(`;${bin}`)}`,
      ]
    : ["", "To run `tabrein` by name, add this to your shell's profile:", `  export PATH="$PATH":${shellWord(bin)}`];
}
