import { bareUrl } from "#protocol/url.ts";
import { describeKind } from "../../../common/sending.ts";
import type { UiAction } from "../../../common/ui-messages.ts";
import { withItsReach } from "../../sessions/settings.ts";
import { sendComments } from "../comments/sending.ts";
import { bringForward } from "../person/in-front.ts";
import { applyUserControl, resume, takeBack } from "../person/user-control.ts";
import { clearForbiddenProxy } from "../proxy.ts";
import type { Services } from "../services.ts";

/** Does what the person has asked for on one of the extension's pages. */
export async function act(action: UiAction, services: Services): Promise<void> {
  const { sessions, settings, consent, log, comments } = services;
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
    case "undo-clear":
      return log.undoClear?.();
    case "name-days":
      settings.change({ nameDays: action.days });
      return log.pages.eraseOldNames(true);
    case "resume":
      return resume(action, services);
    case "point":
      return services.pointing.start(action.tabId);
    case "write-comment":
      return comments.write(action.id, action.text);
    case "remove-comment":
      return comments.remove(({ id }) => id === action.id);
    case "send-comments":
      return sendComments(action.tabId, action.to, services);
    case "rule": {
      const { rule, old } = action;
      const detail = rule ? withItsReach(rule).site : old?.site;
      log.addDecision(rule ? "rule" : "remove_rule", { detail, level: rule?.level });
      settings.setRule(rule, old);
      return clearForbiddenProxy(sessions);
    }
    case "other-sites":
      log.addDecision("default_rule", { level: action.permission.level });
      settings.change({ otherSites: action.permission, hasChosen: true });
      return clearForbiddenProxy(sessions);
    case "proxy":
      settings.change({ allowsProxy: action.isAllowed });
      return clearForbiddenProxy(sessions);
    case "forget-secrets": {
      const { secrets } = settings.current;
      return settings.change({ secrets: secrets === "any" ? [] : secrets.filter(({ site }) => site !== action.site) });
    }
    case "allow-secrets": {
      const [{ secrets }, { uses }] = [settings.current, action];
      return settings.change({ secrets: secrets === "any" || uses === "any" ? "any" : [...secrets, ...uses] });
    }
    case "always-send":
      log.addDecision(action.isAlways ? "always" : "ask_again", { detail: describeKind(action.kind) });
      return settings.setAlwaysSent(action.kind, action.isAlways);
    case "allow-address": {
      const session = sessions.live(action.sessionId);
      if (session) log.addDecision("allow_address", { task: session.record, detail: bareUrl(action.url) });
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
