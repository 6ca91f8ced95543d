import type { PageMessage } from "../../common/page-api.ts";
import type { OverlayButton, UserControl } from "../../common/ui-messages.ts";
import type { Frame } from "../browser/frame.ts";
import { MAIN_FRAME } from "../browser/frames.ts";
import type { Tab } from "../browser/tab.ts";
import type { Core } from "../core.ts";
import { takeRecorded } from "../flows/recording.ts";
import { whyUnseeable } from "../policy/clearance.ts";
import type { Session } from "../sessions/session.ts";
import type { OpenQuestion } from "./questions.ts";

/** For each frame, the number of the last press on its overlay that was the person's. */
const personsPress = new WeakMap<Frame, number>();

function helpIn({ questions }: Core, tab: Tab): OpenQuestion | undefined {
  return questions.all.find(({ question }) => question.kind === "help" && question.tabId === tab.id);
}

/** Take over, Hand back or Stop, for one tab or for all of a session's. None of them queues. */
export function pull(rein: UserControl, session: Session, only: Tab | undefined, core: Core): void {
  if (rein === "stop") {
    stopByPerson([session], core);
    return;
  }
  for (const tab of only ? [only] : session.tabs.values()) {
    const help = helpIn(core, tab);
    if (rein === "take-over" && !help) tab.hold.begin("taken");
    else if (rein === "hand-back" && help) help.settle({ allow: true });
    else if (rein === "hand-back") tab.hold.end();
  }
}

export function stopByPerson(sessions: Session[], core: Core): void {
  core.consent.latch();
  for (const session of sessions) void core.sessions.end(session, "user_aborted");
}

/** The keyboard shortcut: for the tab in front if an agent has it, and else for every agent. */
export function toggleHold(tabId: number | undefined, core: Core): void {
  const holder = core.sessions.holderOf(tabId);
  if (holder?.tab.presses.isAnyOutstanding) return;
  if (holder) pull(holder.tab.hold.kind === "taken" ? "hand-back" : "take-over", holder.session, holder.tab, core);
  else for (const session of core.sessions.all) pull("take-over", session, undefined, core);
}

/** What a page script tells of input and of the overlay. */
export function hear(message: PageMessage, frame: Frame, tab: Tab, core: Core): void {
  if (message.type === "press") {
    if (tab.presses.isOurs(message.press, frame.id === MAIN_FRAME)) return;
    if (message.onOverlay) personsPress.set(frame, message.number);
    else if (!tab.lease.recording) tab.hold.noteInput();
  } else if (message.type === "overlay-button") {
    // A screen reader clicks without a press.
    const isPersons =
      message.afterPress === undefined ? !tab.presses.isAnyOutstanding : personsPress.get(frame) === message.afterPress;
    if (isPersons && frame.id === MAIN_FRAME) pressButton(message.button, tab, core);
  } else if (message.type === "recorded") {
    if (!whyUnseeable(tab.session, frame.site)) takeRecorded(message.step, tab);
  } else if (message.type === "overlay-layout") {
    tab.session.record.overlayLayout = message.layout;
    tab.session.save();
  }
}

function pressButton(button: OverlayButton, tab: Tab, core: Core): void {
  if (button === "note") void helpIn(core, tab)?.show();
  else if (button === "continue" || button === "cancel") helpIn(core, tab)?.settle({ allow: button === "continue" });
  else pull(button, tab.session, tab, core);
}

export async function bringForward(tabId: number): Promise<void> {
  const tab = await chrome.tabs.update(tabId, { active: true }).catch(() => undefined);
  if (!tab) return;
  const { state } = await chrome.windows.get(tab.windowId);
  await chrome.windows.update(tab.windowId, { focused: true, ...(state === "minimized" && { state: "normal" }) });
}
