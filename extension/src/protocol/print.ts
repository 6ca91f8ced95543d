/** What the commands' `print` functions share. Text from a page is always quoted. */

import type { Params } from "./messages.ts";
import type { ActionResult } from "./schemas.ts";
import type { SessionInfo } from "./session-schemas.ts";
import { describeElement } from "./target.ts";
import { clip, quote } from "./text.ts";

/** The lines of a result's text. Empty ones are left out. */
export type Lines = (string | false | null | undefined)[];

export interface PrintOptions {
  /** The result is that of a flow's step, which prints nothing when it only says that the step passed. */
  isStep: boolean;
  printSteps(steps: { index: number; method: string; output: unknown }[]): string[];
}

export function orElse(lines: string[], none: string): string[] {
  return lines.length > 0 ? lines : [none];
}

export function printFields(result: Params): Lines {
  return [fieldsLine(result) || "ok"];
}

/** For a result that only says that a wait is over, or that a check has passed. */
export function printPassed(result: Params, { isStep }: PrintOptions): Lines {
  return isStep ? [] : printFields(result);
}

export function printPath({ path }: { path?: string }): Lines {
  return [path];
}

export function printAction(result: ActionResult & { path?: string; holds?: string }, { isStep }: PrintOptions): Lines {
  const {
    used_target: target,
    document_changed: changed,
    document_change_known: known,
    document_version: _,
    navigated_to: url,
    snapshot_delta: delta,
    verified: __,
    ...own
  } = result;
  if (isStep && !delta && !own.path && own.holds === undefined) return [];
  const isTold = delta !== undefined && delta.status !== "delta_unavailable";
  const unchanged = changed ? "nothing new to see" : "no change";
  const change = url
    ? `navigated to ${url}`
    : isTold
      ? !delta.text && unchanged
      : changed
        ? "page changed"
        : known && "no change";
  const state = [change, !known && (changed ? "may still be changing" : "no change seen yet")]
    .filter(Boolean)
    .join(", ");
  const lines = delta?.text ? delta.text.split("\n") : [];
  // The target's own line says more than its name does.
  const ownAt = target
    ? lines.findIndex((line) => line.startsWith("~ ") && `${line} `.includes(` ${target.ref} `))
    : -1;
  const [ownLine] = ownAt < 0 ? [] : lines.splice(ownAt, 1);
  const named =
    ownLine?.slice(2) ??
    (target &&
      describeElement(
        isTold
          ? {
              ...target,
              role: target.role === "generic" ? "" : target.role,
              name: clip(target.name, 40),
              context: delta.status === "full_required" ? "" : clip(target.context, 40),
            }
          : target,
      ));
  return [
    ["ok", named, state && `(${state})`].filter(Boolean).join(" "),
    fieldsLine(own),
    ...lines,
    (delta?.status === "full_required" || delta?.status === "delta_unavailable") &&
      !delta.text &&
      "take a snapshot to see the page",
  ];
}

export function printSessions(sessions: SessionInfo[]): Lines {
  const line = ({ session_id: id, mode, profile, owned, client, binding, tab_id: tabId, url }: SessionInfo): string =>
    `${id} ${mode} ${profile} ${owned ? "owned by" : "started by"} ${quote(client)} ${binding === "bound" ? `tab ${tabId} ${url}` : "tab gone"}`;
  return orElse(sessions.map(line), "no sessions");
}

export function httpStatus(code: number | null): string {
  return code !== null && code >= 400 ? ` (HTTP ${code})` : "";
}

function fieldsLine(result: Params): string {
  return Object.entries(result)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(" ");
}

/** What a script has logged or returned. Each line has a mark, so that none can pass for one of ours. */
export function printWritten(values: unknown[]): string[] {
  return values.flatMap((value) =>
    (typeof value === "string" ? value : JSON.stringify(value)).split("\n").map((line) => `| ${line}`),
  );
}
