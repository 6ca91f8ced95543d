import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { build } from "vite";
import { run } from "./servers.ts";

const SOURCES = join(import.meta.dirname, "widgets");

/** Builds each script of `widgets/pages` with its libraries, and serves it as NAME.html. */
export async function serveWidgets({ folder }, site) {
  if (!existsSync(join(SOURCES, "node_modules")))
    run("npm", ["install", "--no-package-lock", "--ignore-scripts", "--legacy-peer-deps"], { cwd: SOURCES });
  const outDir = join(folder, "widgets");
  for (const file of readdirSync(join(SOURCES, "pages"))) {
    const { name } = parse(file);
    const lib = {
      entry: join(SOURCES, "pages", file),
      formats: ["iife"],
      name: "page",
      fileName: name,
      cssFileName: name,
    };
    await build({
      configFile: false,
      logLevel: "error",
      define: { "process.env.NODE_ENV": '"production"' },
      build: { outDir, emptyOutDir: false, minify: false, lib },
    });
    const styles = existsSync(join(outDir, `${name}.css`)) ? `<link rel="stylesheet" href="${name}.css">` : "";
    writeFileSync(
      join(outDir, `${name}.html`),
      `<!doctype html><title>${name}</title>${styles}<body style="font-family: sans-serif"><div id="app"></div><script src="${name}.iife.js"></script>`,
    );
  }
  return { url: site.addFolder("/widgets/", outDir).slice(0, -1) };
}
