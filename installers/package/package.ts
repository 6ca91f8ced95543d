// `npm run package [-- TARGET… --out DIR]`: makes a release from what is in `dist`.
import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { basename, extname, join, resolve } from "node:path";
import { Argument, Command } from "commander";
import { build } from "vite";
import { TabreinError } from "#protocol/errors.ts";
import { binaryName, CHECKSUMS_FILE, TARGETS, type Target, thisTarget } from "../../manifests/release.ts";
import { hashOfFile } from "../../native-host/src/setup/atomic-write.ts";
import { ASSET_INDEX, builtFiles, NOTICES_FILE } from "../../native-host/src/setup/bundled-files.ts";
import { notice } from "../build/notices.ts";
import { codeCaches } from "./code-cache.ts";
import { mcpBundle } from "./mcp-bundle.ts";
import { NODE_VERSION, provideRuntime } from "./node-runtimes.ts";
import { signAdHoc } from "./sign.ts";
import { storeZip } from "./store-zip.ts";

const root = join(import.meta.dirname, "..", "..");
const dist = join(root, "dist");
const cache = join(root, "node_modules", ".cache", "tabrein-package");
const STORE_ZIP = "tabrein-extension.zip";
const MCP_BUNDLE = "tabrein.mcpb";
const FOR_LISTING = ["manifests/store", "docs/privacy.md", "extension/src/ui/public/icons/128.png"];
const COPIED = {
  "install.sh": "installers/install.sh",
  "install.ps1": "installers/install.ps1",
  "INSTALL.md": "docs/install.md",
  LICENSE: "LICENSE",
};

async function makeRelease(targets: readonly Target[], out: string): Promise<void> {
  if (process.versions.node !== NODE_VERSION)
    throw new TabreinError(
      "unsupported",
      `packaging needs Node ${NODE_VERSION}`,
      "run `npm ci`, then `npm run package`",
    );
  const runtimes = [];
  for (const target of targets) runtimes.push(await provideRuntime(target, cache));
  // Not every one of Node's packages has the licence.
  const licence =
    runtimes.map((runtime) => runtime.licence).find((file) => existsSync(file)) ??
    (await provideRuntime("linux-x64", cache)).licence;
  mkdirSync(out, { recursive: true });
  // A binary from an earlier build must not be mistaken for part of this one.
  for (const name of [...TARGETS.map(binaryName), CHECKSUMS_FILE]) rmSync(join(out, name), { force: true });
  writeFileSync(
    join(out, NOTICES_FILE),
    readFileSync(join(dist, NOTICES_FILE), "utf8") + notice(`Node.js ${NODE_VERSION}`, readFileSync(licence, "utf8")),
  );
  writeFileSync(join(out, STORE_ZIP), storeZip(dist));
  writeFileSync(join(out, MCP_BUNDLE), mcpBundle(dist));
  for (const source of FOR_LISTING)
    cpSync(join(root, source), join(out, "store", extname(source) && basename(source)), { recursive: true });
  for (const [name, source] of Object.entries(COPIED)) copyFileSync(join(root, source), join(out, name));
  await makeBinaries(targets, out);
  const unsigned = targets
    .filter((target) => target.startsWith("macos"))
    .flatMap((target) => {
      const reason = signAdHoc(join(out, binaryName(target)));
      return reason ? [`WARNING: ${binaryName(target)} IS NOT SIGNED: ${reason}`] : [];
    });
  const names = [...targets.map(binaryName), STORE_ZIP, MCP_BUNDLE, NOTICES_FILE, ...Object.keys(COPIED)];
  writeFileSync(join(out, CHECKSUMS_FILE), names.map((name) => `${hashOfFile(join(out, name))}  ${name}\n`).join(""));
  for (const name of [...names, CHECKSUMS_FILE])
    console.log(`${(statSync(join(out, name)).size / 1e6).toFixed(1).padStart(6)} MB  ${join(out, name)}`);
  const advice = "Apple Silicon does not run an unsigned binary. docs/publishing.md tells how to get a signer.";
  if (unsigned.length > 0) console.error(["", "!".repeat(100), ...unsigned, advice, "!".repeat(100)].join("\n"));
}

async function makeBinaries(targets: readonly Target[], out: string): Promise<void> {
  const scratch = mkdtempSync(join(cache, "entry-"));
  const { HOME, USERPROFILE } = process.env;
  try {
    await build({
      configFile: false,
      root,
      logLevel: "warn",
      build: {
        ssr: join(import.meta.dirname, "binary-entry.ts"),
        outDir: scratch,
        rolldownOptions: { output: { format: "cjs", entryFileNames: "entry.cjs" } },
      },
    });
    const files = builtFiles(dist);
    writeFileSync(join(scratch, ASSET_INDEX), JSON.stringify(files));
    const assets = {
      ...Object.fromEntries(files.map((name) => [name, join(dist, name)])),
      [NOTICES_FILE]: join(out, NOTICES_FILE),
      [ASSET_INDEX]: join(scratch, ASSET_INDEX),
    };
    // pkg's cache is always in the home folder, and ours must not mix with the person's own.
    Object.assign(process.env, { HOME: cache, USERPROFILE: cache });
    // pkg's command line cannot give a single executable assets, so this is the function behind it.
    const { default: sea } = createRequire(import.meta.url)("@yao-pkg/pkg/lib-es5/sea.js");
    for (const target of targets) {
      const [platform, arch] = target.split("-");
      const output = join(out, binaryName(target));
      await sea(join(scratch, "entry.cjs"), {
        targets: [{ nodeRange: `node${NODE_VERSION}`, platform, arch, output }],
        signature: false,
        seaConfig: { assets: { ...assets, ...codeCaches(dist, files, scratch, target === thisTarget()) } },
      });
      chmodSync(output, 0o755);
    }
  } finally {
    Object.assign(process.env, { HOME: HOME ?? "", USERPROFILE: USERPROFILE ?? "" });
    rmSync(scratch, { recursive: true, force: true });
  }
}

await new Command("npm run package --")
  .addArgument(new Argument("[targets...]", "By default all.").choices(TARGETS))
  .option("--out <dir>", "The release's folder.", join(dist, "release"))
  .action((targets: Target[], { out }: { out: string }) =>
    makeRelease(targets.length > 0 ? [...new Set(targets)] : TARGETS, resolve(out)).catch((error) => {
      if (!(error instanceof TabreinError)) throw error;
      console.error(`error: ${error.message}\nhint: ${error.hint}`);
      process.exitCode = 1;
    }),
  )
  .parseAsync();
