/** All of the log as a file. */
import Papa from "papaparse";
import { render } from "preact";
import { isDecision } from "../../common/log-rows.ts";
import { formatted, LANGUAGE, t } from "../parts/i18n.ts";
import { shownTimeOf } from "../parts/log-list.tsx";
import { describeOutcome, describeRow, siteOfRow } from "../parts/sentences.ts";
import { Days, TaskView } from "./task-card.tsx";
import type { Task } from "./tasks.ts";

function save(extension: string, type: string, ...parts: string[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  Object.assign(document.createElement("a"), { href, download: `tabrein-activity.${extension}` }).click();
}

/** As spreadsheets read it, in the person's own time. */
const localTime = (ms: number): string =>
  new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");

export function exportCsv(tasks: Task[]): void {
  const data = tasks.toReversed().flatMap(({ agent = "", words, rows }) =>
    rows.map((row) => {
      const outcome = describeOutcome(row) || (isDecision(row) ? "" : t("success"));
      return [localTime(shownTimeOf(row)), agent, words.join("; "), siteOfRow(row), describeRow(row), outcome];
    }),
  );
  // The mark at its start tells Excel that it is UTF-8.
  save(
    "csv",
    "text/csv",
    "\ufeff",
    Papa.unparse({ fields: t("csvColumns").split(","), data }, { escapeFormulae: /^[=+\-@\t\r]/ }),
  );
}

/** One page that needs nothing else, and runs nothing. */
export function exportPage(tasks: Task[]): void {
  const title = `${t("page_activity")} · Tabrein`;
  const { documentElement: root, head, body } = document.implementation.createHTMLDocument();
  const styles = [...document.styleSheets].flatMap(({ cssRules }) => [...cssRules].map(({ cssText }) => cssText));
  Object.assign(root, { lang: LANGUAGE, className: document.documentElement.className });
  body.className = document.body.className;
  render(
    <>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width" />
      <meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'" />
      <title>{title}</title>
      <style>{styles.join("\n")}</style>
    </>,
    head,
  );
  render(
    <main class="stack">
      <h1>{title}</h1>
      <Days tasks={tasks} nameOf={(day) => formatted("day", day)}>
        {(task) => <TaskView key={task.key} task={task} rows={task.rows} />}
      </Days>
    </main>,
    body,
  );
  save("html", "text/html", "<!doctype html>", root.outerHTML);
}
