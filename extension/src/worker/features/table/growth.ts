import { TIMES } from "#protocol/times.ts";
import type { TableView } from "../../../common/table-view.ts";
import type { TabContext } from "../../actions/context.ts";
import { countsOf, workOf } from "../../actions/work.ts";
import { textOfRow } from "./drawn-rows.ts";
import { type OpenTable, scrollBack, viewOf } from "./open-table.ts";

/** Scrolls, and waits for what that has started, as an action does. Tells whether the page is still at work by then. */
export async function scrollAsAction(
  table: OpenTable,
  tops: Iterable<number>,
  left: number,
  context: TabContext,
): Promise<boolean> {
  const { tab, progress } = context;
  const work = workOf(tab);
  work.end();
  work.noteInput(table.frame, countsOf(tab));
  for (const top of tops) await viewOf(table, { maxRows: 0, scroll: { top, left }, isAction: true }, context);
  work.ask(table.frame);
  const deadline = Date.now() + Math.min(TIMES.budget, progress.remainingMs / 2);
  return (await work.wait(context, { deadline: () => deadline, delayMs: TIMES.stalled })) !== undefined;
}

/**
 * Whether the page adds rows once the table's end is in view. Nothing in a document tells that, so this scrolls there and
 * back. A page that is still at work by then may yet add some.
 */
export async function growsAtEnd(table: OpenTable, view: TableView, context: TabContext): Promise<boolean> {
  const { vertical, horizontal, body } = view;
  const last = body.at(-1);
  if (!last || vertical.max <= 0) return false;
  const isLonger = async (): Promise<boolean> => {
    const now = await viewOf(table, { maxRows: body.length + 1 }, context);
    const end = now.body.at(-1);
    return (
      now.isBusy ||
      now.body.length > body.length ||
      (now.vertical.max > vertical.max && !!end && textOfRow(end) !== textOfRow(last))
    );
  };
  try {
    // A page watches either for what comes right after the table, or for its own end.
    const tops = [last.top + last.height - vertical.size / 2, vertical.max].map((top) => Math.min(top, vertical.max));
    const signsEndAt = Date.now() + TIMES.lag;
    if ((await scrollAsAction(table, new Set(tops), horizontal.position, context)) || (await isLonger())) return true;
    // One that looks at its position on a ticker gives no sign.
    const { started } = context.tab.requests;
    await context.progress.sleep(signsEndAt - Date.now());
    return context.tab.requests.isWaitingSince(started) || (await isLonger());
  } finally {
    await scrollBack(table, context);
  }
}
