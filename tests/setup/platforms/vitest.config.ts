import { defineConfig } from "vitest/config";

// `npm run test:platforms`: checks of `dist/release` that need emulators or root. docs/install.md lists what they need.
export default defineConfig({
  test: {
    dir: import.meta.dirname,
    include: ["*.check.ts"],
    maxWorkers: 1,
    testTimeout: 600_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
