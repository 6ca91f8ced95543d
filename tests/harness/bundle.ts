import { join } from "node:path";
import { build } from "vite";
import { ROOT } from "./site.ts";

/** A handler that serves a script of tests/harness/pages with the npm packages that it imports. */
export async function bundled(file) {
  const [{ output }] = await build({
    configFile: false,
    logLevel: "silent",
    define: { "process.env.NODE_ENV": '"production"' },
    build: {
      write: false,
      minify: false,
      lib: { entry: join(ROOT, "tests", "harness", "pages", file), formats: ["iife"], name: "bundle" },
    },
  });
  return (_, response) => response.setHeader("content-type", "text/javascript; charset=utf-8").end(output[0].code);
}
