import { bareUrl } from "#protocol/url.ts";
import { describeKind } from "../../../common/sending.ts";
import { UI_PORT, type UiAction } from "../../../common/ui-messages.ts";
import { onStateChange } from "../../base/state-changes.ts";
import type { WhenReady } from "../../base/when-ready.ts";
import { bringForward } from "../person/in-front.ts";
import { applyUserControl, takeBack, toggleHold } from "../person/user-control.ts";
import { clearForbiddenProxy } from "../proxy.ts";
import type { Services } from "../services.ts";
import { overlay } from "./overlay.ts";
import { Viewer } from "./viewer.ts";
import { uiState, updateBadge } from "./views.ts";

const REFRESH_MS = 100;

/** Keeps all that the person sees up to date, and does what they ask. It has to be called as the worker starts. */
export function serveUi(whenReady: WhenReady<Services>): void {
  const ports = new Map<chrome.runtime.Port, Viewer>();

  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== UI_PORT) return;
    // A page script has the origin of its page.
    if (port.sender?.origin !== location.origin) return port.disconnect();
    ports.set(port, new Viewer(port));
    port.onDisconnect.addListener(() => ports.delete(port));
    port.onMessage.addListener((action: UiAction) => whenReady((services) => act(action, services)));
    whenReady((services) => ports.get(port)?.show(uiState(services), services));
  });

  onStateChange(REFRESH_MS, () =>
    whenReady((services) => {
      if (ports.size > 0) {
        const state = uiState(services);
        for (const viewer of ports.values()) viewer.show(state, services);
      }
      for (const session of services.sessions.all)
        for (const lease of session.leases.values()) overlay.of(lease).update();
      updateBadge(services);
    }),
  );

  chrome.commands.onCommand.addListener((_, tab) => whenReady((services) => toggleHold(tab?.id, services)));
  chrome.windows.onRemoved.addListener((windowId) => whenReady(({ questions }) => questions.windowClosed(windowId)));
  chrome.notifications.onClicked.addListener((id) =>
    whenReady(({ questions }) => {
      const question = questions.get(id)?.question;
      return question?.kind === "help" && bringForward(question.tabId);
    }),
  );
}

async function act(action: UiAction, services: Services): Promise<void> {
  const { sessions, settings, consent, log } = services;
  switch (action.do) {
    case "answer":
      return services.questions.get(action.questionId)?.settle(action.answer);
    case "note": {
      const question = services.questions.get(action.questionId)?.question;
      if (question?.kind === "help") question.note = action.note;
      return;
    }
    case "share":
      if (action.shared) log.addDecision("share");
      else await takeBack(action.tabId, services);
      return consent.share(
        action.tabId,
        action.shared ? URL.parse((await chrome.tabs.get(action.tabId)).url ?? "")?.origin : undefined,
      );
    case "rename":
      return services.host.rename(action.name);
    case "reconnect":
      return services.host.connect();
    case "clear-log":
      return services.log.clear();
    case "rule":
      log.addDecision("rule", {}, (action.rule ?? action.old)?.site);
      settings.setRule(action.rule, action.old);
      return clearForbiddenProxy(sessions);
    case "other-sites":
      log.addDecision("default_rule");
      settings.change({ otherSites: action.permission, hasChosen: true });
      return clearForbiddenProxy(sessions);
    case "proxy":
      settings.change({ allowsProxy: action.isAllowed });
      return clearForbiddenProxy(sessions);
    case "forget-secrets": {
      const { secrets } = settings.current;
      return settings.change({ secrets: secrets === "any" ? [] : secrets.filter(({ site }) => site !== action.site) });
    }
    case "ask-again":
      log.addDecision("ask_again", {}, describeKind(action.kind));
      return settings.setAlwaysSent(action.kind, false);
    case "allow-address": {
      const session = sessions.live(action.sessionId);
      if (session)
        log.addDecision(
          "allow_address",
          { client: session.record.clientName, session_id: session.id },
          bareUrl(action.url),
        );
      return session?.allowAddress(action.url);
    }
    case "enable":
      log.addDecision(action.enabled ? "enable" : "disable");
      for (const session of action.enabled ? [] : sessions.all) void sessions.end(session, "user_aborted");
      return settings.change({ enabled: action.enabled });
    case "profile": {
      const others = settings.current.disabledProfiles.filter((profile) => profile !== action.profile);
      for (const session of sessions.all)
        if (!action.enabled && session.profile === action.profile) void sessions.end(session, "user_aborted");
      return settings.change({ disabledProfiles: action.enabled ? others : [...others, action.profile] });
    }
    default: {
      const session = sessions.live(action.sessionId);
      if (session && action.do !== "show") applyUserControl(action.do, session, action.tabId, services);
      const tabId = action.tabId ?? session?.record.current?.tabId;
      if (tabId !== undefined && (action.do === "show" || action.do === "take-over")) await bringForward(tabId);
    }
  }
}
