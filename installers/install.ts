import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, TabreinError } from "../extension/src/protocol/errors.ts";
import { BROWSERS } from "../manifests/browsers.ts";
import { EXTENSION_ID } from "../manifests/extension-identity.ts";
import { HOST_MANIFEST_FILE, hostManifest } from "../manifests/host-manifest.ts";
import { writeProgramFiles } from "./program-files.ts";

export interface Installed {
  extension_id: string;
  extension_path: string;
  host_path: string;
  registered: { browser: string; manifest: string }[];
}

interface Registration {
  browser: string;
  /** The folder that holds `NativeMessagingHosts`. */
  folder: string;
}

/** Installs for every browser that this user has, or for the one profile folder that is given. */
export function install(userDataDir: string | undefined): Installed {
  if (process.platform === "win32")
    throw new TabreinError("unsupported", "Tabrein cannot register with browsers on Windows", "use Linux or macOS");
  const registrations =
    userDataDir === undefined ? browsersOfThisUser() : [{ browser: "the given profile", folder: resolve(userDataDir) }];
  try {
    const { extension, host } = writeProgramFiles();
    const registered = registrations.map(({ browser, folder }) => {
      const hosts = join(folder, "NativeMessagingHosts");
      const manifest = join(hosts, HOST_MANIFEST_FILE);
      mkdirSync(hosts, { recursive: true });
      writeFileSync(manifest, hostManifest(host, [EXTENSION_ID]));
      return { browser, manifest };
    });
    return { extension_id: EXTENSION_ID, extension_path: extension, host_path: host, registered };
  } catch (error) {
    throw new TabreinError(
      "permission_denied",
      `cannot install: ${messageOf(error)}`,
      "make that folder writable, or set TABREIN_HOME to one that is",
    );
  }
}

function browsersOfThisUser(): Registration[] {
  const mac = process.platform === "darwin";
  const base = mac
    ? join(homedir(), "Library", "Application Support")
    : process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  const known = BROWSERS.flatMap((browser) => {
    const data = mac ? browser.mac.data : browser.linux;
    if (!data) return [];
    return [
      {
        browser: browser.name,
        folder: join(base, (mac && browser.mac.hosts) || data),
        used: existsSync(join(base, data)),
      },
    ];
  });
  const used = known.filter((registration) => registration.used);
  // No browser has been started yet, so prepare for the two likeliest.
  return used.length > 0 ? used : known.slice(0, 2);
}

export function describeInstall({ extension_path: path, registered }: Installed): string {
  return [
    ...registered.map(({ browser, manifest }) => `Registered with ${browser}: ${manifest}`),
    "",
    "One step is left, and only you can do it:",
    '  Open chrome://extensions, switch on "Developer mode", choose "Load unpacked" and pick',
    `  ${path}`,
    "",
    "`tabrein status` then shows the browser.",
  ].join("\n");
}
