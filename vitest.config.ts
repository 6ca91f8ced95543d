import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Browser tests mostly wait, so two cores serve three of them.
    maxWorkers: 3,
    projects: [
      {
        test: { name: "unit", include: ["{extension,native-host,installers,manifests}/**/*.test.ts"], isolate: false },
      },
      // Without isolation, the files of one worker share its browser.
      {
        test: {
          name: "browser",
          include: ["tests/**/*.test.ts"],
          // The desktop tests need Xvfb and xdotool.
          exclude: ["**/node_modules/**", ...(process.platform === "linux" ? [] : ["tests/person/desktop*.test.ts"])],
          isolate: false,
          testTimeout: 60_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 15_000, interval: 25 } },
        },
      },
    ],
  },
});
