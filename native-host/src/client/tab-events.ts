import type { ErrorData } from "#protocol/errors.ts";
import { printWritten } from "#protocol/print.ts";
import type { TabEvents } from "#protocol/schemas.ts";
import { quote } from "#protocol/text.ts";

const MAX_DONE_LINES = 8;
const MAX_LOGGED = 10_000;

/** What else happened in the tab, from a result or from an error's data. A prompt that the error names is not repeated. */
export function renderTabEvents(
  {
    announcements = [],
    prompts = [],
    dialogs = [],
    opened_tabs: tabs = [],
    downloads = [],
    failed_requests: failed = [],
    copied,
    notes = [],
    user_intervened: intervened,
    path,
  }: TabEvents & { path?: unknown },
  errorMessage: string = "",
): string {
  return [
    intervened && "note: the person has used this tab, so what you saw of it before may be out of date",
    ...counted(announcements.map((text) => `announced: ${quote(text)}`)),
    ...prompts
      .filter(({ message }) => !errorMessage.includes(message))
      .map(({ kind, message, hint }) => `${kind} prompt: ${message}; ${hint}`),
    ...counted(
      dialogs.map(
        ({ type, message, accepted }) =>
          `${type} dialog ${quote(message, 500)} ${accepted ? "accepted" : "dismissed; --dialog accept accepts it"}`,
      ),
    ),
    ...tabs.map(
      ({ tab_id: id, url, joined }) =>
        `opened tab ${id} ${url}${joined ? `; \`tab select ${id}\` goes there` : "; it is not part of this session"}`,
    ),
    ...downloads.map(({ filename }) => `download started: ${quote(filename)}`),
    downloads.length > 0 && !path && "note: to get a download's file, use `download` in place of the click",
    ...counted(
      failed.map(
        ({ method, url, status, error }) =>
          `request failed: ${method} ${url} (${status === null ? error : `HTTP ${status}`})`,
      ),
    ),
    copied !== undefined && `copied to the session's clipboard: ${quote(copied, 2000)}`,
    ...counted(notes.map((note) => `note: ${note}`)),
  ]
    .filter(Boolean)
    .join("\n");
}

function counted(lines: string[]): string[] {
  return [...new Set(lines)].map((line) => {
    const { length } = lines.filter((other) => other === line);
    return length > 1 ? `${line} (${length} times or more)` : line;
  });
}

/** How far a script or a `do` that failed had come. */
export function renderProgress({ done, logs }: ErrorData): string {
  if (!Array.isArray(done)) return "";
  if (!Array.isArray(logs)) return done.length > 0 ? `done before that: ${done.join(", ")}` : "";
  const written = printWritten(logs).join("\n");
  const shown = done.slice(-MAX_DONE_LINES);
  const heading = done.length > shown.length ? `the last of ${done.length} actions that were done` : "done before that";
  return [
    written.length > MAX_LOGGED ? `| …${written.slice(-MAX_LOGGED)}` : written,
    done.length > 0 ? `${heading}, and not to be repeated:` : "no action was done before that",
    ...shown.map((line) => ` ${line}`),
  ]
    .filter(Boolean)
    .join("\n");
}
