import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { HOST_NAME } from "#protocol/native-messages.ts";
import { BROWSERS, type KnownBrowser } from "../../../manifests/browsers.ts";
import { HOST_MANIFEST_FILE } from "../../../manifests/host-manifest.ts";
import { homeFolder } from "../client/home.ts";
import { executablesOf, findProgram } from "./find-browser.ts";
import type { Registration } from "./receipt.ts";
import { settingsFolder } from "./settings-folder.ts";

/** Where one of this user's browsers keeps its profiles, and where it looks for our host. */
export interface BrowserPlace {
  known?: KnownBrowser;
  data: string;
  registration: Registration;
}

export function browserPlaces(platform: NodeJS.Platform = process.platform): BrowserPlace[] {
  return BROWSERS.flatMap((known): BrowserPlace[] => {
    const browser = known.name;
    if (platform === "win32") {
      const local = process.env.LOCALAPPDATA || join(homedir(), "AppData", "Local");
      const key = `HKCU\\Software\\${known.windows.hosts}\\NativeMessagingHosts\\${HOST_NAME}`;
      const manifest = join(homeFolder("bin"), HOST_MANIFEST_FILE);
      return [{ known, data: join(local, known.windows.data), registration: { browser, manifest, registry_key: key } }];
    }
    const base = settingsFolder(platform);
    const folders: { data: string; hosts?: string } | undefined = platform === "darwin" ? known.mac : known.linux;
    if (!folders) return [];
    const manifest = manifestIn(join(base, folders.hosts ?? folders.data));
    return [{ known, data: join(base, folders.data), registration: { browser, manifest } }];
  });
}

/** A profile folder for `--user-data-dir`. Windows has only the registry, which holds for all of a browser's profiles. */
export function profilePlaces(userDataDir: string): BrowserPlace[] {
  const data = resolve(userDataDir);
  if (process.platform === "win32")
    return placesToRegister().map((place) => ({
      ...place,
      data,
      registration: { ...place.registration, user_data_dir: data },
    }));
  return [{ data, registration: { browser: "the given profile", manifest: manifestIn(data), user_data_dir: data } }];
}

/** The manifest that a browser reads in place of the one in its profile folder. */
export function fixedManifest(executable: string): string | undefined {
  const isIt = ({ known }: BrowserPlace): boolean =>
    known?.hasFixedHosts === true && basename(executable).toLowerCase().startsWith(known.name.toLowerCase());
  return process.platform === "win32" ? undefined : browserPlaces().find(isIt)?.registration.manifest;
}

export function isInstalled({ known }: BrowserPlace): boolean {
  return known !== undefined && executablesOf(known).some(findProgram);
}

export function placesToRegister(): BrowserPlace[] {
  const places = browserPlaces();
  // When no browser has been started yet, prepare for the two likeliest too.
  const likeliest = places.some(({ data }) => existsSync(data)) ? [] : places.slice(0, 2);
  return places.filter((place) => likeliest.includes(place) || existsSync(place.data) || isInstalled(place));
}

export function manifestIn(folder: string): string {
  return join(folder, "NativeMessagingHosts", HOST_MANIFEST_FILE);
}
