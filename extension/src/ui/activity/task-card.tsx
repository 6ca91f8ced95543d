import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { printable } from "#protocol/text.ts";
import { isDecision, type LogRow } from "../../common/log-rows.ts";
import { dayName, formatted, LANGUAGE, t } from "../parts/i18n.ts";
import { Steps, shownTimeOf } from "../parts/log-list.tsx";
import { siteOfRow } from "../parts/sentences.ts";
import { isNotable, type Task } from "./tasks.ts";

const FIRST_STEPS = 20;
const MORE_STEPS = 500;
const MAX_SITES = 8;

const minuteOf = (row: LogRow | undefined): string => (row ? formatted("time", shownTimeOf(row)).slice(0, 5) : "");

export function Days({
  tasks,
  nameOf = dayName,
  children,
}: {
  tasks: Task[];
  nameOf?: (day: number) => string;
  children: (task: Task) => JSX.Element;
}): JSX.Element {
  return (
    <>
      {[...Map.groupBy(tasks, ({ day }) => day)].map(([day, own]) => (
        <section key={day} class="stack">
          <h2>{nameOf(day)}</h2>
          {own.map(children)}
        </section>
      ))}
    </>
  );
}

/** A task with the rows that are given. */
export function TaskView({
  task,
  rows,
  isCut,
  children,
}: {
  task: Task;
  rows: LogRow[];
  /** Earlier steps are left out. */
  isCut?: boolean;
  children?: ComponentChildren;
}): JSX.Element {
  const { agent, words, sites } = task;
  const count = (decision: string): number => task.rows.filter(({ method }) => method === `person.${decision}`).length;
  const facts = [
    [...new Set([minuteOf(task.rows[0]), minuteOf(task.rows.at(-1))])].join("–"),
    words.length > 0 && agent,
    sites.slice(0, MAX_SITES).join(", ") + (sites.length > MAX_SITES ? ", …" : ""),
  ];
  return (
    <article class="task stack">
      <div class="row wrap">
        <h3 class="grow prose">
          {words.length > 0 ? words.map((each) => t("quoted", printable(each))).join(" ") : (agent ?? t("yourChanges"))}
        </h3>
        {count("allow") > 0 && <span class="tag good">{t("countAllowed", String(count("allow")))}</span>}
        {count("deny") > 0 && <span class="tag bad">{t("countDenied", String(count("deny")))}</span>}
      </div>
      <p class="faint prose">{facts.filter(Boolean).join(" · ")}</p>
      {isCut && <p class="faint">{t("latestSteps")}</p>}
      <div>
        <Steps rows={rows} headingOf={(row) => (sites.length > 1 && !isDecision(row) ? siteOfRow(row) : undefined)} />
      </div>
      {children}
    </article>
  );
}

/** At first it has only the last steps that may have changed something, and the person's own. */
export function TaskCard({ task, isFound }: { task: Task; isFound: boolean }): JSX.Element {
  const [limit, setLimit] = useState(0);
  const { length } = task.rows;
  const main = isFound ? task.rows : task.rows.filter(isNotable);
  const rows = limit > 0 ? task.rows.slice(0, limit) : main.slice(-FIRST_STEPS);
  const hasMore = rows.length < length;
  const label = !hasMore
    ? t("showLess")
    : limit > 0
      ? t("showMore")
      : t("showAllSteps", length.toLocaleString(LANGUAGE));
  return (
    <TaskView task={task} rows={rows} isCut={limit === 0 && rows.length < main.length}>
      {(hasMore || limit > 0) && (
        <button type="button" class="plain" onClick={() => setLimit(hasMore ? limit + MORE_STEPS : 0)}>
          {label}
        </button>
      )}
    </TaskView>
  );
}
