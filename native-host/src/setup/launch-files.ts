import { existsSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isSea } from "node:sea";
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { EXTENSION_ID } from "../../../manifests/extension-identity.ts";
import { hostManifest } from "../../../manifests/host-manifest.ts";
import { homeFolder } from "../client/home.ts";
import { isInside } from "../client/workspace.ts";
import { writeAtomically } from "./atomic-write.ts";
import { fixedManifest, manifestIn } from "./browser-places.ts";
import { bundledFiles, readBundledFile, runningProgram } from "./bundled-files.ts";
import { forgetRemovedProfiles, install, registerInstalledHost } from "./install.ts";
import { shellLauncher } from "./program-files.ts";
import { readReceipt, receiptPath, withReceipt } from "./receipt.ts";

export interface LaunchFiles {
  /** The folder for the browser to load. */
  extension: string;
  /** For when the browser has closed. */
  cleanUp(): void;
}

/**
 * Gives a profile the extension and the host of the running program. A program that is not the installed one, such as a
 * checkout's, puts them into the profile's own folder, so that the install stays as it is.
 */
export function writeLaunchFiles(profile: string, executable: string): LaunchFiles {
  if (existsSync(profile) && !statSync(profile).isDirectory())
    throw new TabreinError("invalid_params", `${quote(profile, 300)} is not a folder`, "give --user-data-dir a folder");
  const bin = homeFolder("bin");
  const isInstalled = existsSync(bin) && isInside(realpathSync(bin), realpathSync(runningProgram()));
  // Windows registers one host for all of a browser's profiles, so there the host is always the installed one.
  const isWindows = process.platform === "win32";
  const fixed = fixedManifest(executable);
  if ((isInstalled && !fixed) || (isWindows && readReceipt().host === undefined))
    return { extension: install({ userDataDir: profile }).extension_path, cleanUp: forgetRemovedProfiles };

  // With a receipt, `uninstall` removes the logs and captures that this browser leaves in the home.
  if (!existsSync(receiptPath())) withReceipt(() => {});
  const folder = join(profile, "Tabrein");
  const extension = join(folder, "extension");
  for (const name of bundledFiles().filter((each) => each.startsWith("extension/")))
    writeAtomically(join(folder, name), readBundledFile(name));
  if (isWindows) {
    registerInstalledHost(profile);
    return { extension, cleanUp: forgetRemovedProfiles };
  }

  const [host, manifest] = [join(folder, "tabrein-host"), fixed ?? manifestIn(profile)];
  // The person's own browser reads that one too, so the host that is installed there stays.
  if (fixed && readReceipt().registrations.some((each) => each.manifest === fixed) && existsSync(fixed))
    return { extension, cleanUp: () => {} };
  const earlierManifest = existsSync(manifest) ? readFileSync(manifest) : undefined;
  writeAtomically(host, shellLauncher([...(isSea() ? [] : [process.execPath]), runningProgram()]), 0o755);
  writeAtomically(manifest, hostManifest(host, [EXTENSION_ID]));
  const cleanUp = (): void => {
    if (earlierManifest) writeAtomically(manifest, earlierManifest);
    else rmSync(manifest, { force: true });
  };
  return { extension, cleanUp };
}
