import { UI_PORT, type UiAction } from "../../common/ui-messages.ts";
import { onStateChange } from "../changes.ts";
import type { Core } from "../core.ts";
import type { WithCore } from "../sessions/browser-events.ts";
import { bringForward, pull, toggleHold } from "./reins.ts";
import { Viewer } from "./viewer.ts";
import { uiState, updateBadge, updateOverlay } from "./views.ts";

const REFRESH_MS = 100;

/** Keeps all that the person sees up to date, and does what they ask. It has to be called as the worker starts. */
export function servePerson(withCore: WithCore): void {
  const ports = new Map<chrome.runtime.Port, Viewer>();

  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== UI_PORT) return;
    // A page script has the origin of its page.
    if (port.sender?.origin !== location.origin) return port.disconnect();
    ports.set(port, new Viewer(port));
    port.onDisconnect.addListener(() => ports.delete(port));
    port.onMessage.addListener((action: UiAction) => withCore((core) => act(action, core)));
    withCore((core) => ports.get(port)?.show(uiState(core), core));
  });

  onStateChange(REFRESH_MS, () =>
    withCore((core) => {
      if (ports.size > 0) {
        const state = uiState(core);
        for (const viewer of ports.values()) viewer.show(state, core);
      }
      for (const session of core.sessions.all) for (const tab of session.tabs.values()) updateOverlay(tab, core);
      updateBadge(core);
    }),
  );

  chrome.commands.onCommand.addListener((_, tab) => withCore((core) => toggleHold(tab?.id, core)));
  chrome.windows.onRemoved.addListener((windowId) => withCore(({ questions }) => questions.windowClosed(windowId)));
  chrome.notifications.onClicked.addListener((id) =>
    withCore(({ questions }) => {
      const question = questions.get(id)?.question;
      return question?.kind === "help" && bringForward(question.tabId);
    }),
  );
}

async function act(action: UiAction, core: Core): Promise<void> {
  const { sessions, settings, consent } = core;
  switch (action.do) {
    case "answer":
      return core.questions.get(action.questionId)?.settle(action.answer);
    case "share":
      return consent.share(
        action.tabId,
        action.shared ? URL.parse((await chrome.tabs.get(action.tabId)).url ?? "")?.origin : undefined,
      );
    case "rename":
      return core.link.rename(action.name);
    case "reconnect":
      return core.link.connect();
    case "clear-log":
      return core.log.clear();
    case "rule":
      return action.site === undefined
        ? settings.change({ defaultRule: action.rule ?? "act" })
        : settings.setRule(action.site, action.rule);
    case "enable":
      for (const session of action.enabled ? [] : sessions.all) void sessions.end(session, "user_aborted");
      return settings.change({ enabled: action.enabled });
    case "profile": {
      const others = settings.now.disabledProfiles.filter((profile) => profile !== action.profile);
      for (const session of sessions.all)
        if (!action.enabled && session.profile === action.profile) void sessions.end(session, "user_aborted");
      return settings.change({ disabledProfiles: action.enabled ? others : [...others, action.profile] });
    }
    default: {
      const session = sessions.live(action.sessionId);
      if (session && action.do !== "show") pull(action.do, session, session.tabs.get(action.tabId ?? -1), core);
      const tabId = action.tabId ?? session?.record.current?.tabId;
      if (tabId !== undefined && (action.do === "show" || action.do === "take-over")) await bringForward(tabId);
    }
  }
}
