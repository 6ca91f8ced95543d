import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { CODE_CACHE, chunkScript } from "./chunk-script.ts";

function compiled(name: string, source: string): Buffer {
  // Compiles every function, not only the top level. V8 accepts a cache only under the flags that it was saved with.
  setFlagsFromString("--no-lazy");
  const script = chunkScript(name, source);
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/**
 * The code cache assets, which save a binary from compiling its chunks. A V8 code cache does not work on another
 * platform.
 */
export function codeCaches(
  dist: string,
  files: string[],
  scratch: string,
  isForThisSystem: boolean,
): Record<string, string> {
  return Object.fromEntries(
    files
      .filter((name) => name === "tabrein" || name.endsWith(".cjs"))
      .map((name, index) => {
        const path = join(scratch, index + CODE_CACHE);
        writeFileSync(path, isForThisSystem ? compiled(name, readFileSync(join(dist, name), "utf8")) : "");
        return [name + CODE_CACHE, path];
      }),
  );
}
