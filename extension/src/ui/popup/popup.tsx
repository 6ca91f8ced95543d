import type { JSX } from "preact";
import type { LogRow } from "../../common/ui-messages.ts";
import { t } from "../parts/i18n.ts";
import { LogList } from "../parts/log-list.tsx";
import { act, mount } from "../parts/mount.tsx";
import { headline, QuestionForm } from "../parts/question-form.tsx";
import { SessionCard } from "../parts/session-card.tsx";
import { AdvancedForm } from "./advanced-form.tsx";
import { Connection } from "./connection.tsx";
import { SettingsForm } from "./settings-form.tsx";

const { id: currentWindowId } = await chrome.windows.getCurrent();
// If this page is itself the active tab, the tab that was active before it is used.
const [tab] = (await chrome.tabs.query({}))
  .filter(({ url }) => !url?.startsWith(location.origin))
  .sort(
    (a, b) =>
      Number(b.windowId === currentWindowId && b.active) - Number(a.windowId === currentWindowId && a.active) ||
      b.lastAccessed - a.lastAccessed,
  );
const page =
  tab?.id !== undefined && tab.url?.startsWith("http") ? { id: tab.id, host: new URL(tab.url).host } : undefined;

function exportLog(rows: LogRow[]): void {
  const entries = rows.map(({ live, verb, ...entry }) => entry);
  const href = URL.createObjectURL(new Blob([JSON.stringify({ entries }, null, 2)], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: "tabrein-log.json" }).click();
}

function Share({ isShared }: { isShared: boolean }): JSX.Element {
  return (
    <section class="row">
      <button
        type="button"
        disabled={!page}
        onClick={() => page && act({ do: "share", tabId: page.id, shared: !isShared })}
      >
        {t(isShared ? "unshare" : "share")}
      </button>
      <p class="grow hint">{t("shareHint")}</p>
    </section>
  );
}

mount(({ state }) => (
  <>
    <header class="row">
      <img src="/icons/icon.svg" width={24} height={24} alt="" />
      <h1 class="grow">Tabrein</h1>
      <label class="row">
        {t("enabled")}
        <input
          type="checkbox"
          role="switch"
          checked={state.settings.enabled}
          aria-checked={state.settings.enabled}
          onChange={({ currentTarget }) => act({ do: "enable", enabled: currentTarget.checked })}
        />
      </label>
    </header>
    <main>
      <Connection state={state} />
      {state.questions.map((question) => (
        <section key={question.id} class="stack">
          <h2 class="warn">{headline(question)}</h2>
          <QuestionForm question={question} />
        </section>
      ))}
      <section class="stack">
        <h2>{t("sessions")}</h2>
        {state.sessions.map((session) => (
          <SessionCard key={session.id} session={session} />
        ))}
        {state.sessions.length === 0 && <p class="faint">{t("noSessions")}</p>}
        {state.stop.newSessions && <p class="warn">{t("newSessionsStopped")}</p>}
        {state.stop.agents.length > 0 && <p class="warn prose">{t("agentsStopped", state.stop.agents.join(", "))}</p>}
      </section>
      <Share isShared={page !== undefined && state.sharedTabIds.includes(page.id)} />
      <details open>
        <summary>{t("log")}</summary>
        <LogList entries={state.log} />
        <div class="row beside-summary">
          <button type="button" class="plain" disabled={state.log.length === 0} onClick={() => exportLog(state.log)}>
            {t("export")}
          </button>
          <button
            type="button"
            class="plain"
            disabled={state.log.length === 0}
            onClick={() => act({ do: "clear-log" })}
          >
            {t("clear")}
          </button>
        </div>
      </details>
      <details onToggle={({ currentTarget }) => currentTarget.scrollIntoView({ block: "nearest" })}>
        <summary>{t("settings")}</summary>
        <SettingsForm settings={state.settings} currentSite={page?.host} />
      </details>
      <details onToggle={({ currentTarget }) => currentTarget.scrollIntoView({ block: "nearest" })}>
        <summary>{t("advanced")}</summary>
        <AdvancedForm settings={state.settings} />
      </details>
    </main>
  </>
));
