import { useEffect, useState } from "preact/hooks";
import { LOG_PAGE_PREFIX, type LogRow, type StoredEntry } from "../../common/log-rows.ts";
import { VERBS } from "../../common/method-verbs.ts";

const isPage = (key: string): boolean => key.startsWith(LOG_PAGE_PREFIX);

/** All of the log, straight from storage, and again as it grows. Undefined until it has been read. */
export function useStoredLog(): LogRow[] | undefined {
  const [rows, setRows] = useState<LogRow[]>();
  useEffect(() => {
    const pages = new Map<string, LogRow[]>();
    const take = (changed: [key: string, entries: unknown][]): void => {
      for (const [key, entries = []] of changed)
        pages.set(
          key,
          (entries as StoredEntry[]).map((entry) => Object.assign(entry, { verb: VERBS.get(entry.method) })),
        );
      setRows([...pages.values()].flat());
    };
    const { local } = chrome.storage;
    const loaded = local
      .getKeys()
      .then((keys) => local.get(keys.filter(isPage)))
      .then((stored) => take(Object.entries(stored)));
    local.onChanged.addListener((changes) => {
      const changed = Object.entries(changes).filter(([key]) => isPage(key));
      if (changed.length > 0) void loaded.then(() => take(changed.map(([key, { newValue }]) => [key, newValue])));
    });
  }, []);
  return rows;
}
