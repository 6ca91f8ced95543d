import type { TabEvents } from "#protocol/schemas.ts";
import { quote } from "#protocol/text.ts";

/** What else happened in the tab, from a result or from an error's data. */
export function renderTabEvents({
  announcements = [],
  dialogs = [],
  opened_tabs: tabs = [],
  downloads = [],
  notes = [],
  user_intervened: intervened,
}: TabEvents): string {
  return [
    intervened && "note: the person has used this tab since your last look; take a snapshot",
    ...announcements.map((text) => `announced: ${quote(text)}`),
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
  ]
    .filter(Boolean)
    .join("\n");
}
