/** The log's rows and the questions, in words that need no knowledge of Tabrein's commands. */
import { printable } from "#protocol/text.ts";
import { agentName } from "../../common/agent-name.ts";
import { isDecision, type LogRow } from "../../common/log-rows.ts";
import type { Deed } from "../../common/sending.ts";
import { type MessageKey, t } from "./i18n.ts";

const FAILURES: Record<string, MessageKey> = {
  permission_denied: "ended_refused",
  user_aborted: "ended_stopped",
  user_in_control: "ended_held",
  timeout: "ended_timeout",
  not_found: "ended_not_found",
  stale_ref: "ended_not_found",
  ambiguous_target: "ended_ambiguous",
  value_rejected: "ended_rejected",
  cancelled: "ended_cancelled",
  connection_lost: "ended_cancelled",
};

/** Such as "click “Place order”", or with `did`, "clicked “Place order”". */
export function describeDeed(form: "do" | "did", { verb, control }: Deed, address?: string): string {
  const object = verb === "open" ? (address ?? t("aPage")) : control ? t("quoted", printable(control)) : t("anElement");
  return t(`${form}_${verb}`, object);
}

/** Where a row's step was done, or the tab was sent. */
export function siteOfRow({ verb, site, target = "" }: LogRow): string | undefined {
  return verb === "open" ? URL.parse(target)?.host || undefined : site;
}

function describeDecision({ method, client, target = "", site, level, names: { detail } = {} }: LogRow): string {
  const key = `you_${method.slice("person.".length)}` as MessageKey;
  const [about, levelName] = [printable(detail ?? t("aSite")), level ? t(`rule_${level}`) : t("anotherLevel")];
  const may = t(`may_${target}` as MessageKey, about);
  const what = site ? t("onSite", may, site) : level ? t("atLevel", may, levelName) : may;
  return t(key, agentName(client), what, about, levelName);
}

/** A step has no subject and no site, which the heading above it gives. */
export function describeRow(row: LogRow): string {
  if (isDecision(row)) return describeDecision(row);
  const { target = "", status, verb = "status", names, hasActed } = row;
  const address = target.includes("://") ? target.replace(/^\w+:\/\/|\/$/g, "") : undefined;
  // An action that has not reached the page must not read as if it had.
  const hasHappened = status === "success" || hasActed === true;
  const deed = describeDeed(hasHappened ? "did" : "do", { verb, control: names?.control }, address);
  if (!hasHappened) return t(status === "running" ? "wantsTo" : "triedTo", deed);
  return deed.charAt(0).toUpperCase() + deed.slice(1);
}

/** Empty for what has simply been done. */
export function describeOutcome({ status, ending, error_code: code = "", verb, isWaiting }: LogRow): string {
  if (status === "running") return t(isWaiting || verb === "help" || verb === "comments" ? "waitingForYou" : "running");
  if (ending) return t(`ended_${ending}`);
  return status === "success" ? "" : t(FAILURES[code] ?? "failure");
}
