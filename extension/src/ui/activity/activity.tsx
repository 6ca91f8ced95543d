// What agents have done and the person has decided, by day and task.

import { useMemo, useState } from "preact/hooks";
import { LIMITS } from "#protocol/limits.ts";
import { NAME_DAYS } from "../../common/log-rows.ts";
import { LANGUAGE, t } from "../parts/i18n.ts";
import { act, mount } from "../parts/mount.tsx";
import { PageFrame, Undo } from "../parts/page-frame.tsx";
import { exportCsv, exportPage } from "./export.tsx";
import { useStoredLog } from "./stored-log.ts";
import { Days, TaskCard } from "./task-card.tsx";
import { search, tasksOf } from "./tasks.ts";

const TASKS_AT_ONCE = 30;

mount(({ state: { settings, canUndoClear } }) => {
  const rows = useStoredLog();
  const [query, setQuery] = useState("");
  const [limit, setLimit] = useState(TASKS_AT_ONCE);
  // Fewer days erase names for good, so that takes a second press.
  const [fewerDays, setFewerDays] = useState<number>();
  const keepFor = (days: number): void => {
    act({ do: "name-days", days });
    setFewerDays(undefined);
  };
  const all = useMemo(() => tasksOf(rows ?? []), [rows]);
  const isSearch = query.trim() !== "";
  const tasks = useMemo(() => (isSearch ? search(all, query) : all), [all, query]);
  const isEmpty = all.length === 0;
  return (
    <PageFrame name="activity">
      <div class="row wrap">
        <h1 class="grow">{t("page_activity")}</h1>
        <button type="button" disabled={isEmpty} onClick={() => exportPage(all)}>
          {t("exportPage")}
        </button>
        <button type="button" disabled={isEmpty} onClick={() => exportCsv(all)}>
          {t("exportCsv")}
        </button>
      </div>
      <input
        type="search"
        aria-label={t("search")}
        placeholder={t("search")}
        value={query}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
      />
      <details>
        <summary>{t("whatIsKept")}</summary>
        <div class="card stack">
          <p>{t("whatIsKeptWhy", LIMITS.logEntries.toLocaleString(LANGUAGE))}</p>
          <div class="row wrap">
            <label class="row wrap grow">
              {t("keepNames")}
              <select
                aria-label={t("keepNames")}
                value={fewerDays ?? settings.nameDays}
                onChange={({ currentTarget: { value } }) =>
                  (Number(value) < settings.nameDays ? setFewerDays : keepFor)(Number(value))
                }
              >
                {NAME_DAYS.map((days) => (
                  <option key={days} value={days}>
                    {t(`days_${days}`)}
                  </option>
                ))}
              </select>
            </label>
            {fewerDays !== undefined && (
              <button type="button" class="danger" onClick={() => keepFor(fewerDays)}>
                {t("eraseNames")}
              </button>
            )}
            <button type="button" class="danger" disabled={isEmpty} onClick={() => act({ do: "clear-log" })}>
              {t("clear")}
            </button>
          </div>
        </div>
      </details>
      <Undo text={canUndoClear ? t("cleared") : undefined} onUndo={() => act({ do: "undo-clear" })} />
      <p class="faint" role="status">
        {rows && tasks.length === 0 && t(isEmpty ? "logEmpty" : "nothingFound")}
      </p>
      <Days tasks={tasks.slice(0, limit)}>{(task) => <TaskCard key={task.key} task={task} isFound={isSearch} />}</Days>
      {tasks.length > limit && (
        <button type="button" onClick={() => setLimit(limit + TASKS_AT_ONCE)}>
          {t("showEarlier")}
        </button>
      )}
    </PageFrame>
  );
});
