import { BLANK } from "#protocol/url.ts";
import type { TabContext } from "./context.ts";

/** A page that has just arrived is given this long to be parsed. */
const PARSE_MS = 2000;

/** An app shows a shell at `load`, and its content when the requests that it made then are answered. */
const FIRST_DATA_MS = 1000;

/** Gives a page that has just arrived a moment to show its content. */
export async function untilShown({ tab, progress }: TabContext): Promise<void> {
  const { navigation } = tab;
  if (navigation.reached === "commit")
    await progress.withTimeout(PARSE_MS, (limited) => tab.until(() => navigation.reached !== "commit", limited));
  if (Date.now() - navigation.loadedAt > FIRST_DATA_MS) return;
  await progress.withTimeout(Math.min(FIRST_DATA_MS, progress.remainingMs - 200), async (limited) => {
    for (let seen = -1; tab.requests.started > seen && tab.url !== BLANK; ) {
      await tab.until(() => !tab.requests.isWaitingSince(0), limited);
      seen = tab.requests.started;
      tab.painter.wake();
      await tab.frames.readMain("nextFrame", null, limited);
    }
  });
  tab.navigation.loadedAt = 0;
}
