import { expect, testAlone as test } from "../harness/test.ts";
import { runFaults } from "./fault-run.ts";

// tests/measure/faults.ts is the long version.
test("runs no action twice or on the wrong tab, and leaves nothing behind, while things break at random", {
  timeout: 180_000,
}, async ({ browser, site }) => {
  const { faults, actions, wrongs } = await runFaults({ browser, site, seed: 1, count: 14 });
  expect(wrongs).toEqual({
    ranTwice: [],
    onWrongTab: [],
    falseSuccess: [],
    sentUnallowed: [],
    falselyUnsent: [],
    mockMissed: [],
    brokenVideos: [],
    answeredTwice: [],
    oddErrors: [],
    left: [],
  });
  expect(Object.keys(faults)).toHaveLength(4);
  expect(actions.success).toBeGreaterThan(0);
});
