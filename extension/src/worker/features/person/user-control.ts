/** Take over, Hand back and Stop, from the overlay, the popup or the shortcut. */
import type { UserControl } from "../../../common/ui-messages.ts";
import type { OpenQuestion } from "../../sessions/questions.ts";
import type { Session } from "../../sessions/session.ts";
import { storedState } from "../../sessions/stored-state.ts";
import { returnTab } from "../../sessions/tab-placement.ts";
import { withdrawTab } from "../../sessions/user-tabs.ts";
import type { Services } from "../services.ts";
import { showsOverlay } from "./error-page-overlay.ts";
import { clearStatus, notify } from "./notifications.ts";

/** Whether the shortcut has paused a session from outside its tabs, and so can hand it back from there. */
const pausedByShortcut = storedState<true>("pausedByShortcut");

/** The shortcut has said that every agent is paused, which has to hold for one that comes later too. */
export function holdsEveryAgent(session: Session): boolean {
  return pausedByShortcut.get(session) === true && session.hold.kind === "taken";
}

/** The person has stopped sharing a tab. No agent gets it again without their Allow, though it is the active one. */
export async function takeBack(tabId: number, { sessions, consent }: Services): Promise<void> {
  withdrawTab(sessions, tabId);
  const leased = sessions.leaseOf(tabId);
  if (leased?.lease.record.owner !== "person") return;
  consent.markHeld(tabId, true);
  if (leased.session.record.mode === "attach") await sessions.end(leased.session, "user_aborted");
  else await returnTab(leased.session, leased.lease);
}

/** Allow, pressed where Tabrein says that an agent or a site is stopped. */
export function resume({ agent, site }: { agent?: string; site?: string }, { log, consent }: Services): void {
  log.addDecision("resume");
  consent.resume({ agent, site });
}

/** Each applies to the whole session, whichever of its tabs it was given in, and none waits in the session's queue. */
export function applyUserControl(
  control: UserControl,
  session: Session,
  tabId: number | undefined,
  services: Services,
): void {
  pausedByShortcut.set(session, undefined);
  clearStatus("allPaused", "allHandedBack", "holdTaken");
  if (control === "stop") services.sessions.stopByPerson([session]);
  else if (control === "take-over") session.hold.begin("taken", tabId);
  else {
    const helpRequests = helpRequestsOf(session, services);
    for (const help of helpRequests) help.settle({ allow: true });
    // A request for help ends the hold itself, once it has its answer.
    if (helpRequests.length === 0) session.hold.end();
  }
}

/** The keyboard shortcut: for the session of the tab in front if an agent has it, and otherwise for every session. */
export function toggleHold(tabId: number | undefined, services: Services): void {
  const leased = services.sessions.leaseOf(tabId);
  if (!leased) {
    toggleAll(services);
    return;
  }
  const { session, lease } = leased;
  // The agent's own keys must not hand the session back.
  if (lease.tab.presses.isAnyOutstanding) return;
  const isTaken = session.hold.kind === "taken";
  applyUserControl(isTaken ? "hand-back" : "take-over", session, tabId, services);
  if (!showsOverlay(lease)) notify(isTaken ? "allHandedBack" : "holdTaken");
}

/** While any session could go on, the press is for pausing: someone who wants all to stop must never start an agent. */
function toggleAll(services: Services): void {
  const { all } = services.sessions;
  const running = all.filter(({ hold }) => hold.kind !== "taken");
  const paused = all.filter((session) => pausedByShortcut.get(session));
  if (all.length === 0) notify("noSessions");
  else if (running.length > 0) {
    for (const session of running) applyUserControl("take-over", session, undefined, services);
    for (const session of running) pausedByShortcut.set(session, true);
    notify("allPaused");
  } else if (paused.length === 0) notify("holdTaken");
  else if (!all.some(({ leases }) => leases.values().some(({ tab }) => tab.presses.isAnyOutstanding))) {
    for (const session of paused) {
      pausedByShortcut.set(session, undefined);
      // A request for help that was open before the first press has still not been answered.
      if (helpRequestsOf(session, services).length > 0) session.hold.begin("help");
      else session.hold.end();
    }
    notify("allHandedBack");
  }
}

function helpRequestsOf({ leases }: Session, { questions }: Services): OpenQuestion[] {
  return [...leases.keys()].flatMap((id) => questions.helpIn(id) ?? []);
}
