import { join } from "node:path";
import { crx } from "@crxjs/vite-plugin";
import { defineConfig } from "vite";
import { EXTENSION_KEY } from "../manifests/extension-identity.ts";
import { VERSION } from "./src/protocol/version.ts";

export default defineConfig({
  root: import.meta.dirname,
  logLevel: "warn",
  oxc: { jsx: { runtime: "automatic", importSource: "preact" } },
  build: {
    outDir: join(import.meta.dirname, "..", "dist", "extension"),
    emptyOutDir: true,
    target: "chrome125",
    modulePreload: false,
    rolldownOptions: { input: { "agent-window": join(import.meta.dirname, "src/ui/agent-window/index.html") } },
  },
  plugins: [
    crx({
      manifest: {
        manifest_version: 3,
        name: "Tabrein",
        description: "Lets AI agents work in your browser while you see everything and can take over at any moment.",
        version: VERSION,
        key: EXTENSION_KEY,
        // For sessions with out-of-process frames in chrome.debugger.
        minimum_chrome_version: "125",
        background: { service_worker: "src/worker/worker.ts", type: "module" },
        permissions: [
          "alarms",
          "debugger",
          "downloads",
          "nativeMessaging",
          "scripting",
          "storage",
          "tabGroups",
          "tabs",
          "webNavigation",
        ],
        host_permissions: ["<all_urls>"],
      },
    }),
  ],
});
