/** Waits for what an action has set going in its document: timers, animations, requests, and the work on their answers. */
import type { InputOutcome } from "../../common/input.ts";
import type { Progress } from "../base/progress.ts";
import type { Tab } from "../cdp/tab.ts";
import type { TabContext } from "./context.ts";
import type { Delivered } from "./deliver.ts";

export const SETTLE_MS = 1000;

/** An app that goes to another of its pages often fetches the code for it first, and then the content. */
const NEW_ROUTE_MS = 3000;

/** What an action causes without a sign in advance, such as a framework's next render, has begun within this time. */
const UNANNOUNCED_MS = 100;

type Action = Pick<Delivered, "frame" | "before">;

/** For each tab, its last action if the reply did not wait for it. */
const unsettled = new WeakMap<Tab, Action & { endedAt: number; isPending: boolean }>();

/** Calls `onOutcome` each time that the page has told how it stands. What takes too long is left pending. */
export async function untilQuiet(
  { frame, before }: Action,
  since: number,
  tab: Tab,
  progress: Progress,
  onOutcome: (outcome: InputOutcome) => void = () => {},
): Promise<void> {
  const { navigation, requests } = tab;
  const wait = async (limited: Progress): Promise<boolean> => {
    for (let seen = -1; navigation.documents === before.documents && requests.started > seen; ) {
      await tab.until(() => !requests.isWaitingSince(before.requests), limited);
      seen = requests.started;
      tab.painter.wake();
      const untilIdle = seen > before.requests;
      const outcome = await frame.read("settle", { ms: limited.remainingMs - 20, untilIdle }, limited);
      onOutcome(outcome);
      if (outcome.pending) return false;
    }
    return true;
  };
  if (await progress.withTimeout(since + SETTLE_MS - Date.now(), wait)) return;
  if (navigation.arrivals > before.arrivals && requests.started > before.requests)
    await progress.withTimeout(since + NEW_ROUTE_MS - Date.now(), wait);
}

export function leaveUnsettled(tab: Tab, { frame, before }: Action, isPending: boolean): void {
  unsettled.set(tab, { frame, before, isPending, endedAt: Date.now() });
}

export function forgetUnsettled(tab: Tab): void {
  unsettled.delete(tab);
}

/** A look at the page right after an action has to show what the action brought, as its delta would have. */
export async function untilLastActionIsOver({ tab, progress }: TabContext): Promise<void> {
  const action = unsettled.get(tab);
  unsettled.delete(tab);
  if (!action || action.frame.gone) return;
  const age = Date.now() - action.endedAt;
  const mayGoOn = action.isPending || age < UNANNOUNCED_MS || tab.requests.started > action.before.requests;
  if (!mayGoOn || age >= SETTLE_MS) return;
  await progress
    .withTimeout(progress.remainingMs / 2, (limited) => untilQuiet(action, action.endedAt, tab, limited))
    .catch((error) => {
      if (progress.signal.aborted) throw error;
    });
}
