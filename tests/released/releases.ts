import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Every release that `pin.ts` has written a folder for. */
export const RELEASES = readdirSync(import.meta.dirname, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => {
    const path = (file) => join(import.meta.dirname, name, file);
    const read = (file) => readFileSync(path(file), "utf8");
    return { name, path, read, json: (file) => JSON.parse(read(file)) };
  });
