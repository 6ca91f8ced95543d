import { isRecord } from "#protocol/messages.ts";
import type { Ending } from "../../../common/log-rows.ts";
import type { Outcome } from "../../base/request-state.ts";

const OF_HELP: Record<string, Ending> = { timed_out: "no_answer", cancelled: "declined", navigated: "moved_on" };

/** A search that runs out is a timeout to the agent, and a request for help that nobody answers is a success. */
export function endingOf(outcome: Outcome): Ending | undefined {
  if ("error" in outcome) {
    const reason = String(outcome.error.data.reason);
    return reason === "locator_not_found" ? "not_found" : reason.startsWith("element_") ? "not_usable" : undefined;
  }
  const { outcome: ofHelp, verified } = isRecord(outcome.result) ? outcome.result : {};
  return verified === "unverified" ? "unconfirmed" : OF_HELP[String(ofHelp)];
}
