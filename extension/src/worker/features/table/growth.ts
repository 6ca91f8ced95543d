import type { TableView } from "../../../common/table-view.ts";
import type { TabContext } from "../../actions/context.ts";
import { textOfRow } from "./drawn-rows.ts";
import { type OpenTable, scrollBack, viewOf } from "./open-table.ts";

/** How long a page gets to show any sign that it loads more rows, and then to bring them. */
const SIGN_MS = 300;
const LOAD_MS = 1500;

/**
 * Whether the page adds rows once the table's end is in view. Nothing in a document tells that, so this scrolls there and
 * back. A page that is still at work by then may yet add some.
 */
export async function growsAtEnd(table: OpenTable, view: TableView, context: TabContext): Promise<boolean> {
  const { tab, progress } = context;
  const { vertical, horizontal, body } = view;
  const last = body.at(-1);
  if (!last || vertical.max <= 0) return false;
  const [{ started }, { version }, startedAt] = [tab.requests, tab.state, Date.now()];
  const options = { maxRows: body.length + 1 };
  const isLonger = (now: TableView): boolean => {
    const end = now.body.at(-1);
    return (
      now.isBusy ||
      now.body.length > body.length ||
      (now.vertical.max > vertical.max && !!end && textOfRow(end) !== textOfRow(last))
    );
  };
  try {
    // A page watches either for what comes right after the table, or for its own end.
    const tops = new Set(
      [last.top + last.height - vertical.size / 2, vertical.max].map((top) => Math.min(top, vertical.max)),
    );
    for (const top of tops) await viewOf(table, { maxRows: 0, scroll: { top, left: horizontal.position } }, context);
    for (let seen = version; ; ) {
      if (tab.state.version !== seen) {
        seen = tab.state.version;
        if (isLonger(await viewOf(table, options, context))) return true;
      }
      const isWaiting = tab.requests.isWaitingSince(started);
      const isAtWork = isWaiting || seen !== version || tab.requests.started > started;
      const leftMs = startedAt + (isAtWork ? LOAD_MS : SIGN_MS) - Date.now();
      if (leftMs <= 0) return isWaiting;
      await table.frame.read("nextChange", { ms: leftMs }, progress);
    }
  } finally {
    await scrollBack(table, context);
  }
}
