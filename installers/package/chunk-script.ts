import { Script } from "node:vm";

/** After a chunk's name, it names the asset with the chunk's compiled code. That is empty where there is none. */
export const CODE_CACHE = ".cache";

/** A CommonJS chunk of the build as a script whose value is its function. */
export function chunkScript(name: string, source: string, cachedData?: Buffer): Script {
  const code = `(function (exports, require, module, __filename, __dirname) {${source.replace(/^#!.*/, "")}\n})`;
  return new Script(code, { filename: name, cachedData: cachedData?.length ? cachedData : undefined });
}
