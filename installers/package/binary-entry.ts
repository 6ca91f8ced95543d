// What the packaged binary starts with. It serves the build's chunks from the binary's assets, each one only when it is
// required, so that a command loads as little as it does from `dist`.
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { getAsset, getRawAsset } from "node:sea";
import { CODE_CACHE, chunkScript } from "./chunk-script.ts";

const modules = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  const loaded = modules.get(name);
  if (loaded) return loaded.exports;
  const module = { exports: {} };
  modules.set(name, module);
  const requireFromHere = (specifier: string): unknown => {
    if (isBuiltin(specifier)) return process.getBuiltinModule(specifier);
    if (specifier.startsWith(".")) return load(posix.join(posix.dirname(name), specifier));
    throw Object.assign(new Error(`Cannot find module '${specifier}'`), { code: "MODULE_NOT_FOUND" });
  };
  const cachedData = Buffer.from(getRawAsset(name + CODE_CACHE) as ArrayBuffer);
  const chunk = chunkScript(name, getAsset(name, "utf8"), cachedData).runInThisContext();
  chunk(module.exports, requireFromHere, module, process.execPath, posix.dirname(process.execPath));
  return module.exports;
}

// `argv[1]` holds the name that the binary was called by, which is not a path when it was found on the PATH.
process.argv[1] = process.execPath;
load("tabrein");
