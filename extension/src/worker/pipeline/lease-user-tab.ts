import type { Lease } from "../sessions/lease.ts";
import { findUserTab, isOffered } from "../sessions/user-tabs.ts";
import type { SessionContext } from "./handler.ts";

/** Leases one of the person's tabs where it is, by default the active one, once the gate lets the session have it. */
export async function leaseUserTab(
  wanted: number | string | undefined,
  { services: { sessions, consent }, session, gate, progress }: SessionContext,
): Promise<Lease> {
  session.checkRoomForTab();
  // The person is asked about one tab, whichever is active by the time that they answer.
  let id = wanted;
  const found = await gate.run(progress, async (attempt) => {
    const now = await attempt.race(findUserTab(id, sessions, consent));
    id = now.tab.id;
    gate.check({ kind: "user-tab", tab: { ...now.tab, isShared: now.tab.isShared || isOffered(session, now.tab) } });
    return now;
  });
  progress.signal.throwIfAborted();
  return found.lease(session);
}
