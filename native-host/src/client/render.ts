import rows from "virtual:command-table";
import type { ClientCommand } from "#protocol/client-side.ts";
import type { CompletedStep } from "#protocol/commands/flows.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import { printFields } from "#protocol/print.ts";
import { quote } from "#protocol/text.ts";
import { renderComments, withoutFalseComments } from "./comments.ts";
import { renderTabEvents } from "./tab-events.ts";

/** A result as text for an agent or a person: as its command prints it, and then what else happened in the tab. */
export function renderResult(
  { print = printFields, scope }: ClientCommand,
  result: unknown,
  isStep: boolean = false,
): string {
  const own = isRecord(result) ? withoutSharedFields(result, scope) : result;
  // A toast is a new line of the page too.
  const announced = ((isRecord(result) && (result.announcements as string[])) || []).map((text) => quote(text));
  const lines = print(own as never, { isStep, printSteps }).filter(
    (line) => !announced.includes((line || "").replace(/^\+ /, "")),
  );
  const body = withoutFalseComments(lines.filter(Boolean).join("\n"));
  return [renderComments(result), body, isRecord(result) && renderTabEvents(result)].filter(Boolean).join("\n");
}

/** The printed results of a flow's completed steps. */
export function printSteps(steps: CompletedStep[]): string[] {
  return steps.flatMap(({ index, method, output }) => {
    const command = rows.find((row) => row.method === method);
    const text = command && renderResult(command, output, true);
    return text ? [`step ${index}: ${text}`] : [];
  });
}

function withoutSharedFields(
  {
    announcements,
    prompts,
    dialogs,
    opened_tabs,
    downloads,
    failed_requests,
    copied,
    comments,
    notes,
    user_intervened,
    tab_id: tabId,
    ...own
  }: Params,
  scope: string,
): Params {
  return scope === "page" || tabId === undefined ? own : { tab_id: tabId, ...own };
}
