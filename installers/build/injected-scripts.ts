import { join, relative } from "node:path";
import { build, type Plugin, type Rolldown } from "vite";

const QUERY = "?iife";

/** `import file from "./script.ts?iife"` builds a script for `chrome.scripting`, and gives its path in the extension. */
export function injectedScripts(root: string, target: string): Plugin {
  return {
    name: "injected-scripts",
    enforce: "pre",
    resolveId: (source, importer = "") => (source.endsWith(QUERY) ? `\0${join(importer, "..", source)}` : undefined),
    async load(id): Promise<string | undefined> {
      if (!id.endsWith(QUERY)) return undefined;
      const entry = id.slice(1, -QUERY.length);
      const fileName = relative(root, entry).replaceAll("\\", "/").replace(/\.ts$/, ".js");
      const [bundle] = (await build({
        root,
        configFile: false,
        logLevel: "warn",
        // A classic script has none. The PDF library looks there only for files that it is never asked for.
        define: { "import.meta": "{}" },
        build: {
          write: false,
          target,
          license: { fileName: `${fileName}.packages.json` },
          lib: { entry, formats: ["iife"], name: "script", fileName: () => fileName },
        },
      })) as Rolldown.RolldownOutput[];
      for (const file of bundle?.output ?? [])
        this.emitFile({
          type: "asset",
          fileName: file.fileName,
          source: file.type === "chunk" ? file.code : file.source,
        });
      return `export default ${JSON.stringify(fileName)};`;
    },
  };
}
