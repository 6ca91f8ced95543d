import { readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { builtFiles, NOTICES_FILE } from "../../native-host/src/setup/bundled-files.ts";

/** The extension as a store takes it: the manifest at the top, and without `key`, since the store assigns the id. */
export function storeZip(dist: string): Uint8Array {
  const files = builtFiles(dist)
    .filter((name) => name.startsWith("extension/") || name === NOTICES_FILE)
    .map((name) => [name.replace(/^extension\//, ""), readFileSync(join(dist, name))]);
  const { key: _, ...manifest } = JSON.parse(readFileSync(join(dist, "extension", "manifest.json"), "utf8"));
  return zipSync({
    ...Object.fromEntries(files),
    "manifest.json": Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`),
  });
}
