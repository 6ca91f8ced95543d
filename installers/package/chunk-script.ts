import { Script } from "node:vm";

/** The suffix of the asset that holds a chunk's V8 code cache. The asset is empty when there is no cache. */
export const CODE_CACHE = ".cache";

/** A CommonJS chunk of the build as a script whose value is its function. */
export function chunkScript(name: string, source: string, cachedData?: Buffer): Script {
  const code = `(function (exports, require, module, __filename, __dirname) {${source.replace(/^#!.*/, "")}\n})`;
  return new Script(code, { filename: name, cachedData: cachedData?.length ? cachedData : undefined });
}
