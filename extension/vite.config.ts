import { join } from "node:path";
import { crx } from "@crxjs/vite-plugin";
import { defineConfig } from "vite";
import { injectedScripts } from "../installers/build/injected-scripts.ts";
import { EXTENSION_KEY } from "../manifests/extension-identity.ts";
import { VERSION } from "./src/protocol/version.ts";

const TARGET = "chrome140";
const ICONS = Object.fromEntries([16, 32, 48, 128].map((size) => [size, `icons/${size}.png`]));

export default defineConfig({
  root: import.meta.dirname,
  logLevel: "warn",
  publicDir: "src/ui/public",
  oxc: { jsx: { runtime: "automatic", importSource: "preact" } },
  build: {
    outDir: join(import.meta.dirname, "..", "dist", "extension"),
    emptyOutDir: true,
    target: TARGET,
    modulePreload: false,
    // Everything loads from disk.
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      input: ["activity", "agent-window", "ask", "video", "welcome"].map((page) =>
        join(import.meta.dirname, "src", "ui", page, "index.html"),
      ),
    },
  },
  plugins: [
    injectedScripts(import.meta.dirname, TARGET),
    crx({
      manifest: {
        manifest_version: 3,
        name: "Tabrein",
        description: "__MSG_description__",
        default_locale: "en",
        icons: ICONS,
        action: { default_popup: "src/ui/popup/index.html", default_icon: ICONS },
        commands: {
          "take-over": { suggested_key: { default: "Alt+Shift+K" }, description: "__MSG_shortcut__" },
          point: { suggested_key: { default: "Alt+Shift+J" }, description: "__MSG_point__" },
        },
        options_ui: { page: "src/ui/options/index.html", open_in_tab: true },
        version: VERSION,
        key: EXTENSION_KEY,
        // For `Uint8Array.fromBase64`, and for keeping page scripts out of `chrome.storage.local`.
        minimum_chrome_version: "140",
        background: { service_worker: "src/worker/worker.ts", type: "module" },
        permissions: [
          "alarms",
          "debugger",
          "declarativeNetRequest",
          "notifications",
          "downloads",
          "nativeMessaging",
          "offscreen",
          "proxy",
          "scripting",
          "storage",
          "tabGroups",
          "tabs",
          "unlimitedStorage",
          "webNavigation",
          "webRequest",
        ],
        host_permissions: ["<all_urls>"],
      },
    }),
  ],
});
