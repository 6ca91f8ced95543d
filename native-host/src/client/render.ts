import type { ResultOf } from "../../../extension/src/protocol/command.ts";
import type { CompletedStep, flowRun } from "../../../extension/src/protocol/commands/flows.ts";
import type { Navigated } from "../../../extension/src/protocol/commands/navigation.ts";
import type { find, Snapshot } from "../../../extension/src/protocol/commands/seeing.ts";
import type { open, SessionInfo, Stopped, sessionStart } from "../../../extension/src/protocol/commands/session.ts";
import type { browsers, status } from "../../../extension/src/protocol/commands/system.ts";
import type { TabInfo } from "../../../extension/src/protocol/commands/tabs.ts";
import { formatDuration } from "../../../extension/src/protocol/duration.ts";
import { isRecord, type Params } from "../../../extension/src/protocol/frames.ts";
import type { ActionResult, Happenings } from "../../../extension/src/protocol/schemas.ts";
import { describeElement } from "../../../extension/src/protocol/target.ts";
import { plural, quote } from "../../../extension/src/protocol/text.ts";
import { type Lines, orElse } from "./lines.ts";
import { FINDINGS } from "./render-findings.ts";

/** Steps whose output says no more than that they passed. */
const PLAIN_STEPS = /^tool\.(?:navigate|reload|wait_|assert)/;

/** The commands whose text is more than their fields one by one. */
const RENDERERS: Record<string, (result: never) => Lines> = {
  "tool.open": (result: ResultOf<typeof open>) => [
    `session ${result.session_id}: ${quote(result.title)} ${result.url}${httpStatus(result.status)}`,
    result.snapshot_text,
  ],
  "session.start": (result: ResultOf<typeof sessionStart>) => [result.session_id, result.snapshot_text],
  "session.stop": stopped,
  "session.stop_all": stopped,
  "session.list": (sessions: SessionInfo[]) => orElse(sessions.map(sessionLine), "no sessions"),
  "browser.list": (list: ResultOf<typeof browsers>) =>
    orElse(
      list.map(
        (browser) =>
          `${browser.browser_instance_id} ${quote(browser.name)} ${plural(browser.session_count, "session")}`,
      ),
      "no browsers",
    ),
  "system.status": (result: ResultOf<typeof status>) => [
    `connected to ${quote(result.name)} (${result.browser_instance_id}), extension ${result.version}`,
    ...orElse(result.sessions.map(sessionLine), "no sessions"),
  ],
  "tool.tab_list": ({ tabs }: { tabs: TabInfo[] }) =>
    orElse(
      tabs.map((tab) => {
        const isShared = tabs.some((other) => other.browser_instance_id !== tab.browser_instance_id);
        return `${isShared ? `${tab.browser_instance_id} ` : ""}${tab.tab_id} ${tab.scope}${tab.active ? " active" : ""} ${quote(tab.title, 80)} ${tab.url}`;
      }),
      "no tabs",
    ),
  "tool.snapshot": (result: Snapshot) => [
    result.text || (result.snapshot_kind === "full" ? "(the page shows nothing)" : "(no change)"),
  ],
  "tool.find": ({ matches, total }: ResultOf<typeof find>) => [
    ...orElse(matches.map(describeElement), "no matches"),
    total > matches.length && `… and ${total - matches.length} more; --limit shows them`,
  ],
  "tool.get_html": (result: { html?: string; path?: string; truncated: boolean; byte_size: number }) => [
    result.path ?? result.html,
    result.truncated && `… cut; --max-bytes ${result.byte_size} gets it all`,
  ],
  "tool.evaluate": ({ value }: { value: unknown }) => [JSON.stringify(value ?? null)],
  "flow.run": ({ name, duration_ms: duration, completed_steps: steps }: ResultOf<typeof flowRun>) => [
    ...stepOutputs(steps),
    `flow ${quote(name)} passed: ${plural(steps.length, "step")} in ${formatDuration(duration)}`,
  ],
  ...FINDINGS,
};

/** A result as text for an agent or a person. Text from a page is always quoted. */
export function renderResult(method: string, result: unknown): string {
  const lines = RENDERERS[method]?.(result as never) ?? (isRecord(result) ? byShape(result) : [JSON.stringify(result)]);
  return [...lines, ...(isRecord(result) ? happenings(result) : [])].filter(Boolean).join("\n");
}

/** What the completed steps of a flow have to tell. */
export function stepOutputs(steps: CompletedStep[]): string[] {
  return steps.flatMap(({ index, method, output }) => {
    const result = isRecord(output) ? output : {};
    const isPlain =
      PLAIN_STEPS.test(method) ||
      ("used_target" in result && !result.snapshot_delta && !result.path && !result.reformatted);
    const text = isPlain ? happenings(result).filter(Boolean).join("\n") : renderResult(method, output);
    return text ? [`step ${index}: ${text}`] : [];
  });
}

function byShape({ tab_id: tabId, dialogs, opened_tabs, downloads, notes, user_intervened, ...result }: Params): Lines {
  if ("used_target" in result) return action(result as ActionResult);
  if ("final_url" in result) {
    const { final_url: url, status: code } = result as Navigated;
    return [`${url}${httpStatus(code)}`];
  }
  return [fields("window_id" in result ? { tab_id: tabId, ...result } : result) || "ok"];
}

function action(result: ActionResult): Lines {
  const {
    used_target: target,
    document_changed: changed,
    document_change_known: known,
    document_version,
    navigated_to: url,
    snapshot_delta: delta,
    ...own
  } = result;
  const change = url ? `navigated to ${url}` : changed ? "page changed" : known && "no change";
  const state = [change, !known && (changed ? "may still be changing" : "no change seen yet")]
    .filter(Boolean)
    .join(", ");
  return [
    `ok${target ? ` ${describeElement(target)}` : ""} (${state})`,
    fields(own),
    delta?.text,
    (delta?.status === "full_required" || delta?.status === "delta_unavailable") &&
      !delta.text &&
      "take a snapshot to see the page",
  ];
}

function fields(result: Params): string {
  return Object.entries(result)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(" ");
}

function happenings({
  dialogs = [],
  opened_tabs: tabs = [],
  downloads = [],
  notes = [],
  user_intervened: intervened,
}: Happenings): Lines {
  return [
    intervened && "note: the person has used this tab since your last look; take a snapshot",
    ...dialogs.map(
      ({ type, message, accepted }) =>
        `${type} dialog ${quote(message, 500)} ${accepted ? "accepted" : "dismissed; --dialog accept accepts it"}`,
    ),
    ...tabs.map(
      ({ tab_id: id, url, joined }) =>
        `opened tab ${id} ${url}${joined ? `; \`tab select ${id}\` goes there` : "; it is not part of this session"}`,
    ),
    ...downloads.map(({ filename }) => `download started: ${quote(filename)}`),
    ...notes.map((note) => `note: ${note}`),
  ];
}

function stopped(result: Stopped): Lines {
  return orElse(
    [
      ...result.stopped.map((id) => `stopped ${id}`),
      ...result.failed.map(({ session_id: id, message }) => `could not stop ${id}: ${message}`),
    ],
    "no sessions",
  );
}

function sessionLine(session: SessionInfo): string {
  const tab = session.binding === "bound" ? `tab ${session.tab_id} ${session.url}` : "tab gone";
  return `${session.session_id} ${session.mode} ${session.profile} ${session.owned ? "owned by" : "started by"} ${quote(session.client)} ${tab}`;
}

function httpStatus(code: number | null): string {
  return code !== null && code >= 400 ? ` (HTTP ${code})` : "";
}
