import rows from "virtual:command-table";
import type { ClientCommand } from "#protocol/client-side.ts";
import type { CompletedStep } from "#protocol/commands/flows.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import { type Lines, printFields } from "#protocol/print.ts";
import type { TabEvents } from "#protocol/schemas.ts";
import { quote } from "#protocol/text.ts";

/** A result as text for an agent or a person: as its command prints it, and then what else happened in the tab. */
export function renderResult(
  { print = printFields, scope }: ClientCommand,
  result: unknown,
  isStep: boolean = false,
): string {
  const own = isRecord(result) ? withoutSharedFields(result, scope) : result;
  return [...print(own as never, { isStep, printSteps }), ...(isRecord(result) ? printTabEvents(result) : [])]
    .filter(Boolean)
    .join("\n");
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
  { dialogs, opened_tabs, downloads, notes, user_intervened, tab_id: tabId, ...own }: Params,
  scope: string,
): Params {
  return scope === "page" || tabId === undefined ? own : { tab_id: tabId, ...own };
}

function printTabEvents({
  dialogs = [],
  opened_tabs: tabs = [],
  downloads = [],
  notes = [],
  user_intervened: intervened,
}: TabEvents): Lines {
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
