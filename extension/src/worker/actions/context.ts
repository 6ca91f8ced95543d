import { isOnSite } from "#protocol/site-rules.ts";
import type { Progress } from "../base/progress.ts";
import type { Tab } from "../cdp/tab.ts";
import { canSee } from "../policy/session-limits.ts";
import type { Lease } from "../sessions/lease.ts";
import type { Session } from "../sessions/session.ts";

/** What a request needs to work in one tab. */
export interface TabContext {
  session: Session;
  lease: Lease;
  tab: Tab;
  progress: Progress;
}

/** A step of a recipe sees less than its session does. */
export function maySee({ session, progress }: Pick<TabContext, "session" | "progress">, url: string): boolean {
  return canSee(session.limits, url) && isOnSite(url, progress.request.onlySite);
}
