import type { JSX } from "preact";
import { agentName } from "../../common/agent-name.ts";
import { pageOfOurs, type StopState } from "../../common/ui-messages.ts";
import { HostFix, Status } from "../parts/connection.tsx";
import { t } from "../parts/i18n.ts";
import { LogList } from "../parts/log-list.tsx";
import { act, mount } from "../parts/mount.tsx";
import { headline, QuestionForm } from "../parts/question-form.tsx";
import { SessionCard } from "../parts/session-card.tsx";
import { Comments } from "./comments.tsx";
import "./popup.css";
import { ThisSite } from "./this-site.tsx";

const { id: currentWindowId } = await chrome.windows.getCurrent();
// If this page is itself the active tab, the tab that was active before it is used.
const [tab] = (await chrome.tabs.query({}))
  .filter(({ url }) => !url?.startsWith(location.origin))
  .sort(
    (a, b) =>
      Number(b.windowId === currentWindowId && b.active) - Number(a.windowId === currentWindowId && a.active) ||
      b.lastAccessed - a.lastAccessed,
  );
const page = tab?.id !== undefined && tab.url?.startsWith("http") ? { tabId: tab.id, url: tab.url } : undefined;

/** What waits for the person's Allow since they pressed Stop. A stopped agent's sites are freed along with it. */
function Stopped({ stop: { agents, newSessions, sites = [] } }: { stop: StopState }): JSX.Element {
  const domains = new Set(sites.flatMap(({ domain, agent }) => (agents.includes(agent ?? "") ? [] : domain)));
  const all: { text: string; agent?: string; site?: string }[] = [
    ...agents.map((agent) => ({ text: t("agentStopped", agentName(agent)), agent })),
    ...(newSessions && agents.length === 0 ? [{ text: t("newSessionsStopped") }] : []),
    ...[...domains].map((site) => ({ text: t("siteStopped", site), site })),
  ];
  return (
    <>
      {all.map(({ text, agent, site }) => (
        <div key={text} class="row">
          <p class="grow warn prose">{text}</p>
          <button type="button" aria-label={t("allowAgain", text)} onClick={() => act({ do: "resume", agent, site })}>
            {t("allow")}
          </button>
        </div>
      ))}
    </>
  );
}

mount(({ state }) => (
  <>
    <header class="row">
      <img src="/icons/icon.svg" width={28} height={28} alt="" />
      <div class="grow">
        <h1>Tabrein</h1>
        <Status state={state} />
      </div>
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
      {state.questions.map((question) => (
        <section key={question.id} class="stack">
          <h2 class="warn">{headline(question)}</h2>
          <QuestionForm question={question} />
        </section>
      ))}
      {page && <Comments page={page} state={state} />}
      <section class="stack">
        <HostFix host={state.host} />
        {state.sessions.map((session) => (
          <SessionCard key={session.id} session={session} />
        ))}
        {state.sessions.length === 0 && <p class="faint">{t("noSessions")}</p>}
        <Stopped stop={state.stop} />
      </section>
      {page ? <ThisSite page={page} state={state} /> : <p class="section hint">{t("noSiteHere")}</p>}
      <div class="section live">
        <h2>{t("log")}</h2>
        <LogList rows={state.log} />
      </div>
    </main>
    <footer class="row">
      {(["activity", "options", "welcome"] as const).map((name) => (
        <a key={name} href={pageOfOurs(name)} target="_blank" rel="noopener">
          {t(`page_${name}`)}
        </a>
      ))}
    </footer>
  </>
));
