import { TIMES } from "#protocol/times.ts";
import { BLANK } from "#protocol/url.ts";
import type { Appearance } from "../../common/page-messages.ts";
import type { Progress } from "../base/progress.ts";
import { isByScript, type TabRequest } from "../cdp/requests.ts";
import type { Tab } from "../cdp/tab.ts";
import type { TabContext } from "./context.ts";
import { untilActionIsOver } from "./work.ts";

/**
 * How long a page is waited for, by how it looks: while a request that may change it is under way, and after the last
 * one. Even a page that is `shown` may be a shell, whose content comes with the first answers.
 */
const PATIENCE: Record<Appearance, { requestMs: number; quietMs: number }> = {
  empty: { requestMs: TIMES.stalled, quietMs: TIMES.reserve },
  splash: { requestMs: TIMES.stalled, quietMs: TIMES.budget },
  busy: { requestMs: TIMES.budget, quietMs: TIMES.reserve },
  sparse: { requestMs: TIMES.patience, quietMs: 0 },
  shown: { requestMs: TIMES.brief, quietMs: 0 },
};

/** The share of a request's time that may go into waiting, so that the rest is left for its own work. */
const SHARE_OF_TIME = 0.7;

/** For each tab, the count of its documents when one was last found to be ready. */
const readyAt = new WeakMap<Tab, number>();

export function appearanceOf(tab: Tab, progress: Progress): Promise<Appearance> {
  tab.painter.wake();
  return tab.frames.withMain(progress, (frame) => frame.appearance(progress));
}

/** Gives a page that has just arrived the time to show its content, and leaves a note when it has not. */
export async function untilShown(context: TabContext): Promise<void> {
  const { lease, tab, progress } = context;
  const { navigation, requests } = tab;
  await untilActionIsOver(context);
  if (tab.url === BLANK || navigation.documents === (readyAt.get(tab) ?? 0)) return;
  let look: Appearance | undefined;
  let changedAt = 0;
  let scriptMs = 0;
  // A page's own script may replace the controls that it shows. One that keeps the `load` event back has been waited for already.
  const awaitsOwnScript = (): boolean => navigation.reached === "load" && requests.ownScript(tab.url) !== undefined;
  await progress.withTimeout(progress.remainingMs * SHARE_OF_TIME, async (limited) => {
    await limited.withTimeout(navigation.reachedAt + TIMES.patience - Date.now(), (parsing) =>
      tab.until(() => navigation.reached !== "commit", parsing),
    );
    while (tab.url !== BLANK) {
      const [started, wasWaiting] = [requests.lastChanging, requests.isWaitingSince(0)];
      const before = look;
      look = await appearanceOf(tab, limited);
      if (before && before !== look) changedAt = Date.now();
      const { requestMs, quietMs } = PATIENCE[look];
      const isWaiting = wasWaiting || requests.lastChanging > started;
      const since = Math.max(navigation.reachedAt, changedAt);
      if (awaitsOwnScript()) scriptMs = TIMES.budget;
      const giveUpAt = Math.min(since + Math.max(requestMs, scriptMs), navigation.reachedAt + TIMES.stalled);
      // A page that fetches its scripts piece by piece pauses in between.
      const quietAt = Math.max(since, requests.lastActiveAt) + Math.max(quietMs, requests.hasLoader ? TIMES.reflex : 0);
      const leftMs = (isWaiting ? giveUpAt : Math.min(giveUpAt, quietAt)) - Date.now();
      if (leftMs <= 0) return;
      await limited.withTimeout(Math.min(leftMs, look === "shown" ? leftMs : TIMES.tick), (waiting) =>
        tab.until(() => isWaiting && !requests.isWaitingSince(0), waiting),
      );
    }
  });
  if (!look) return;
  // Many pages never cease to make requests, so one with content gets a note only for a slow one. An action tells of its own.
  const isSlow = (request: TabRequest): boolean =>
    isByScript(request) && request.cause !== "action" && Date.now() - request.activeAt >= TIMES.silence;
  const isWaiting = look === "empty" ? requests.isWaitingSince(0) : requests.awaited.some(isSlow) || awaitsOwnScript();
  const note = noteOn(look, isWaiting);
  if (note) lease.report("notes", `${note}; \`wait-for --text TEXT\` waits for what you expect`);
  if (look !== "splash" && !(look === "empty" && isWaiting)) readyAt.set(tab, navigation.documents);
}

function noteOn(look: Appearance, isWaiting: boolean): string | undefined {
  if (look === "splash" || look === "busy") return "the page looks as if it is still loading";
  if (look === "empty") return `the page is empty, and ${isWaiting ? "is" : "may be"} still loading`;
  return isWaiting ? "the page may still be loading: a request has not been answered" : undefined;
}
