import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { build } from "vite";

/**
 * Builds each script in a folder of `widgets` with its libraries, as NAME.html in `outDir`. `npm run setup:widgets`
 * installs the libraries.
 */
export async function buildWidgets(folder, outDir) {
  const sources = join(import.meta.dirname, "widgets", folder);
  for (const file of readdirSync(sources)) {
    const { name } = parse(file);
    const lib = { entry: join(sources, file), formats: ["iife"], name: "page", fileName: name, cssFileName: name };
    await build({
      configFile: false,
      logLevel: "error",
      define: { "process.env.NODE_ENV": '"production"' },
      oxc: { jsx: { development: false } },
      build: { outDir, emptyOutDir: false, minify: false, lib },
    });
    const styles = existsSync(join(outDir, `${name}.css`)) ? `<link rel="stylesheet" href="${name}.css">` : "";
    writeFileSync(
      join(outDir, `${name}.html`),
      `<!doctype html><title>${name}</title>${styles}<body style="font-family: sans-serif"><div id="app"></div><script src="${name}.iife.js"></script>`,
    );
  }
  return outDir;
}
