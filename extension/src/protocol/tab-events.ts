import type { TabEvents } from "./schemas.ts";

const LISTS = ["announcements", "prompts", "dialogs", "opened_tabs", "downloads", "failed_requests", "notes"] as const;

/** Of each kind, a reply for several steps has at most this many different entries. */
const MAX_ENTRIES = 50;

const MORE = "more was announced, noted or failed than this reply lists";

/** Gathers what happened in the tab during several steps, for one reply. */
export function addTabEvents(all: TabEvents, more: TabEvents): void {
  if (more.user_intervened) all.user_intervened = true;
  if (more.comments) all.comments = [...(all.comments ?? []), ...more.comments];
  if (more.copied !== undefined) all.copied = more.copied;
  for (const name of LISTS)
    for (const entry of more[name] ?? []) {
      const list: unknown[] = all[name] ?? [];
      if (new Set([...list, entry].map((each) => JSON.stringify(each))).size > MAX_ENTRIES)
        all.notes = [...new Set([...(all.notes ?? []), MORE])];
      else if (list.length < 10 * MAX_ENTRIES || !list.includes(entry))
        Object.assign(all, { [name]: [...list, entry] });
    }
}

export function withoutTabEvents(result: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(result).filter(([name]) => ![...LISTS, "copied"].includes(name)));
}
