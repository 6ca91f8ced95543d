/** The log's rows and the questions, in words that need no knowledge of Tabrein's commands. */
import { printable } from "#protocol/text.ts";
import type { Deed } from "../../common/sending.ts";
import type { LogRow } from "../../common/ui-messages.ts";
import { type MessageKey, t } from "./i18n.ts";

const FAILURES: Record<string, MessageKey> = {
  permission_denied: "ended_refused",
  user_aborted: "ended_stopped",
  user_in_control: "ended_held",
  timeout: "ended_timeout",
  not_found: "ended_not_found",
  cancelled: "ended_cancelled",
  connection_lost: "ended_cancelled",
};

/** Such as "click “Place order”", or with `did`, "clicked “Place order”". */
export function describeDeed(form: "do" | "did", { verb, control }: Deed, address?: string): string {
  const object = verb === "open" ? (address ?? t("aPage")) : control ? t("quoted", printable(control)) : t("anElement");
  return t(`${form}_${verb}`, object);
}

export function isDecision({ method }: LogRow): boolean {
  return method.startsWith("person.");
}

export function describeRow(row: LogRow): string {
  const { method, client: agent, target = "", site, status, verb = "status", live = {} } = row;
  if (isDecision(row)) {
    const what = t(`may_${target}` as MessageKey);
    const key = `you_${method.slice("person.".length)}` as MessageKey;
    const sites = target === "site" ? printable(live.detail ?? t("aSite")) : undefined;
    if (sites) return t(key, agent, t("may_site", sites));
    return t(key, agent, site ? t("onSite", what, site) : what, printable(live.detail ?? t("aSite")));
  }
  const address = target.includes("://") ? target.replace(/^\w+:\/\/|\/$/g, "") : undefined;
  // An action that has not reached the page must not read as if it had.
  const hasHappened = status === "success" || live.hasActed === true;
  const deed = describeDeed(hasHappened ? "did" : "do", { verb, control: live.control }, address);
  const where = verb === "open" ? undefined : (site ?? address);
  return t(
    hasHappened ? "agentDid" : status === "running" ? "agentWants" : "agentTried",
    agent,
    where ? t("onSite", deed, where) : deed,
  );
}

export function describeOutcome({ status, error_code: code = "", verb, live }: LogRow): string {
  if (status === "running") return t(live?.isWaiting || verb === "help" ? "waitingForYou" : "running");
  return t(status === "success" ? "success" : (FAILURES[code] ?? "failure"));
}
