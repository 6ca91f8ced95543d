import type { JSX } from "preact";
import { agentName } from "../../common/agent-name.ts";
import { isDecision, type LogRow, timeOf } from "../../common/log-rows.ts";
import { dayName, formatted, t } from "./i18n.ts";
import { describeOutcome, describeRow, siteOfRow } from "./sentences.ts";

/** One row, or several in a row that read alike. */
interface Line {
  row: LogRow;
  text: string;
  outcome: string;
  count: number;
}

export const shownTimeOf = (row: LogRow): number =>
  timeOf(row) === Number.MAX_SAFE_INTEGER ? Date.parse(row.at) : timeOf(row);

function linesOf(rows: LogRow[]): Line[] {
  const lines: Line[] = [];
  for (const row of rows) {
    const [text, outcome, last] = [describeRow(row), describeOutcome(row), lines.at(-1)];
    if (last?.text === text && last.outcome === outcome) last.count++;
    else lines.push({ row, text, outcome, count: 1 });
  }
  return lines;
}

function Row({ line: { row, text, outcome, count } }: { line: Line }): JSX.Element {
  return (
    <li>
      <span class="figure faint">{formatted("time", shownTimeOf(row))}</span>
      <span class={`prose ${isDecision(row) ? "decision" : ""}`}>
        {outcome ? t("withOutcome", text) : text}
        {outcome && <span class={row.status === "failure" ? "bad" : "warn"}>{outcome}</span>}
        {count > 1 && <span class="faint">{` ${t("times", String(count))}`}</span>}
      </span>
    </li>
  );
}

/** Rows in the order given, under a heading wherever that changes. A row without one stays under the last. */
export function Steps({
  rows,
  headingOf,
}: {
  rows: LogRow[];
  headingOf: (row: LogRow) => string | undefined;
}): JSX.Element {
  const runs: { heading: string; rows: LogRow[] }[] = [];
  for (const row of rows) {
    const [heading, last] = [headingOf(row), runs.at(-1)];
    if (last && (heading ?? last.heading) === last.heading) last.rows.push(row);
    else runs.push({ heading: heading ?? "", rows: [row] });
  }
  return (
    <>
      {runs.map(({ heading, rows: own }) => (
        <div key={own[0]?.id} class="steps">
          {heading && <p class="where prose">{heading}</p>}
          <ol>
            {linesOf(own).map((line) => (
              <Row key={line.row.id} line={line} />
            ))}
          </ol>
        </div>
      ))}
    </>
  );
}

/** What agents and the person have done, the newest first. */
export function LogList({ rows, namesAgent = true }: { rows: LogRow[]; namesAgent?: boolean }): JSX.Element {
  if (rows.length === 0) return <p class="faint">{t("logEmpty")}</p>;
  const sites = new Map<string, string | undefined>();
  const today = new Date().setHours(0, 0, 0, 0);
  const headings = new Map<LogRow, string | undefined>();
  for (const row of rows) {
    // A step that touches no page belongs to where its task last was.
    const site = siteOfRow(row) ?? sites.get(row.taskId ?? "");
    if (row.taskId) sites.set(row.taskId, site);
    const day = shownTimeOf(row) < today && dayName(shownTimeOf(row));
    const isOwn = isDecision(row) && !row.taskId;
    const heading = [day, namesAgent && (isOwn ? t("you") : agentName(row.client)), site].filter(Boolean).join(" · ");
    headings.set(row, heading);
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <section class="log" tabIndex={0} aria-label={t("log")}>
      <Steps rows={rows.toReversed()} headingOf={(row) => headings.get(row)} />
    </section>
  );
}
