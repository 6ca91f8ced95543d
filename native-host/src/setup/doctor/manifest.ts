import { existsSync, readFileSync } from "node:fs";
import { messageOf } from "#protocol/errors.ts";
import { HOST_NAME } from "#protocol/native-messages.ts";
import { quote } from "#protocol/text.ts";
import { parseHostManifest } from "../../../../manifests/host-manifest.ts";
import type { Registration } from "../receipt.ts";
import { commandLine } from "../shell-word.ts";
import { readKey } from "../windows-registry.ts";
import { type Check, failedCheck, passedCheck } from "./check.ts";

/** Whether a browser would find our host, and let these extensions start it. */
export function checkManifest(registration: Registration, host: string, extensionIds: string[]): Check {
  const { browser, manifest: file, registry_key: key, user_data_dir: folder } = registration;
  const fix = `run \`${folder ? commandLine(["tabrein", "install", "--user-data-dir", folder]) : "tabrein install"}\``;
  const fault = (cause: string, message: string): Check =>
    failedCheck("manifest", cause, `${browser}: ${message}`, fix);
  const named = key ? readKey(key)?.[""] : file;
  if (named === undefined) return fault("registry_key_missing", `the registry key ${key} is missing`);
  if (named !== file) return fault("other_install", `the registry key ${key} names another manifest, ${named}`);
  if (!existsSync(file)) return fault("manifest_missing", `the host manifest ${file} is missing`);
  let manifest: Record<string, unknown>;
  try {
    manifest = parseHostManifest(readFileSync(file));
  } catch (error) {
    return fault("manifest_invalid", `the host manifest ${file} is not valid JSON: ${messageOf(error)}`);
  }
  const { name, type, description, path, allowed_origins: origins } = manifest;
  if (name !== HOST_NAME || type !== "stdio" || !description || typeof path !== "string")
    return fault("manifest_invalid", `${file} needs the name ${HOST_NAME}, the type stdio, a description and a path`);
  if (path !== host)
    return existsSync(path)
      ? fault("other_install", `${file} starts ${quote(path)}, not this install's host`)
      : fault("manifest_path_wrong", `${file} has the path ${quote(path)}, which does not exist`);
  const refused = extensionIds.find((id) => !(Array.isArray(origins) && origins.includes(`chrome-extension://${id}/`)));
  if (refused) return fault("extension_not_allowed", `the allowed_origins of ${file} lack the extension id ${refused}`);
  return passedCheck("manifest", `${browser}: ${key ?? file}`);
}
