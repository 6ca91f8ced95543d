// npm's `prepare`. It is JavaScript because it runs on the machine's own Node, which may be too old for TypeScript.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// `npm install --global GIT_URL` hands `--global` down to the clone's own install, which then leaves out the build tools.
if (!existsSync("node_modules/vite"))
  execSync("npm ci --global=false --prefix . --include=dev --ignore-scripts --no-audit --no-fund", {
    stdio: "inherit",
  });

const { runnerImport } = await import("vite");
await runnerImport("./installers/build/build.ts");
