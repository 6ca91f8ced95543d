import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "vite";
import { NOTICES_FILE, SKILL_FILE } from "../../native-host/src/setup/bundled-files.ts";
import { commandTable, hasSideEffects } from "./command-table.ts";
import { withSafeMembers } from "./form-members.ts";
import { writeLibraryTypes } from "./library-types.ts";
import { takeNotices } from "./notices.ts";

const root = join(import.meta.dirname, "..", "..");
const dist = join(root, "dist");
const treeshake = { moduleSideEffects: hasSideEffects };
const license = { fileName: "bundled.packages.json" };

async function buildExtension(): Promise<void> {
  await build({ configFile: join(root, "extension", "vite.config.ts"), build: { license } });
  for (const name of ["page.js", join("libraries", "markdown.js")]) {
    const script = join(dist, "extension", "src", "page", name);
    writeFileSync(script, withSafeMembers(readFileSync(script, "utf8")));
  }
  for (const name of readdirSync(join(dist, "extension"), { recursive: true, encoding: "utf8" }))
    if (name.endsWith(".js")) escapeNoncharacters(join(dist, "extension", name));
}

/** The minifier writes an escape such as `\ufdd0` as the character, and Chromium then rejects the script as not UTF-8. */
function escapeNoncharacters(script: string): void {
  const escaped = (character: string): string =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16)}`);
  writeFileSync(script, readFileSync(script, "utf8").replace(/\p{Noncharacter_Code_Point}/gu, escaped));
}

/**
 * Commander loads `node:child_process` for subcommands that are separate executables. Tabrein has none, and loading it
 * would add 2 ms to each call.
 */
function withoutSubprocesses(): Plugin {
  const id = "\0no-subprocesses";
  return {
    name: id,
    enforce: "pre",
    resolveId: (source, importer) =>
      source === "node:child_process" && /[/\\]commander[/\\]/.test(importer ?? "") ? id : undefined,
    load: (source) => (source === id ? "export {};" : undefined),
  };
}

/** `tabrein` holds what one command needs. The host, the installer and the rest load from `lib/` on demand. */
async function buildProgram(): Promise<void> {
  await build({
    configFile: false,
    root,
    logLevel: "warn",
    plugins: [commandTable(), withoutSubprocesses()],
    ssr: { noExternal: true },
    build: {
      ssr: join(root, "native-host", "src", "main.ts"),
      outDir: dist,
      emptyOutDir: false,
      target: "node20",
      minify: true,
      license,
      rolldownOptions: {
        treeshake,
        // CommonJS starts faster than ES modules.
        output: {
          format: "cjs",
          // The packaged binary serves its chunks through `require`.
          dynamicImportInCjs: false,
          entryFileNames: "tabrein",
          chunkFileNames: "lib/[name].cjs",
          postBanner: (chunk) => (chunk.isEntry ? "#!/usr/bin/env node" : ""),
        },
      },
    },
  });
  writeFileSync(join(dist, "package.json"), '{ "type": "commonjs" }\n');
  chmodSync(join(dist, "tabrein"), 0o755);
}

async function buildLibrary(): Promise<void> {
  const outDir = join(dist, "library");
  await build({
    configFile: false,
    root,
    logLevel: "warn",
    plugins: [commandTable()],
    ssr: { noExternal: true },
    build: {
      ssr: join(root, "native-host", "src", "library", "library.ts"),
      outDir,
      target: "node20",
      license,
      rolldownOptions: { treeshake },
    },
  });
  writeFileSync(join(outDir, "package.json"), '{ "type": "module" }\n');
  await writeLibraryTypes(root, join(outDir, "types"));
}

for (const name of ["extension", "lib", "library"]) rmSync(join(dist, name), { recursive: true, force: true });
await buildExtension();
await buildProgram();
await buildLibrary();
copyFileSync(join(root, "skills", "tabrein", SKILL_FILE), join(dist, SKILL_FILE));
writeFileSync(
  join(dist, NOTICES_FILE),
  takeNotices(
    root,
    readdirSync(dist, { recursive: true, encoding: "utf8" }).flatMap((name) =>
      name.endsWith(".packages.json") ? join(dist, name) : [],
    ),
  ),
);
