import type { ClosingEvents } from "#protocol/schemas.ts";
import { TIMES } from "#protocol/times.ts";
import { reportFailedRequests } from "../actions/failed-requests.ts";
import { beforeLeaving } from "../actions/leave-page.ts";
import { inBackground } from "../base/progress.ts";
import type { Lease } from "../sessions/lease.ts";
import type { Session } from "../sessions/session.ts";

/** For a tab that the agent is done with: lets it save, and tells what went wrong with that. */
export async function beforeClosing(session: Session, lease: Lease): Promise<ClosingEvents> {
  const { tab } = lease;
  if (lease.isHeld) return {};
  await inBackground(TIMES.stalled, (progress) => beforeLeaving({ session, lease, tab, progress }));
  reportFailedRequests({ session, lease, tab });
  const { failed_requests, notes } = lease.takeTabEvents();
  return { failed_requests, notes };
}
