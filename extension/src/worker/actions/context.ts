import type { Progress } from "../base/progress.ts";
import type { Tab } from "../cdp/tab.ts";
import type { Lease } from "../sessions/lease.ts";
import type { Session } from "../sessions/session.ts";

/** What a request needs to work in one tab. */
export interface TabContext {
  session: Session;
  lease: Lease;
  tab: Tab;
  progress: Progress;
}
