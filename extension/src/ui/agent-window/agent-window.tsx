// The active tab of an Agent Window while the person is elsewhere.

import { t } from "../parts/i18n.ts";
import { LogList } from "../parts/log-list.tsx";
import { mount } from "../parts/mount.tsx";
import { SessionCard } from "../parts/session-card.tsx";

const sessionId = decodeURIComponent(location.hash.slice(1));
document.title = `${t("agentWindow")} · ${sessionId}`;

mount(({ state }) => {
  const session = state.sessions.find(({ id }) => id === sessionId);
  return (
    <main class="stack">
      <div class="row">
        <img src="/icons/icon.svg" width={32} height={32} alt="" />
        <h1>{t("agentWindow")}</h1>
      </div>
      <p class="faint">{t("agentWindowWhy")}</p>
      {session && <SessionCard session={session} />}
      <h2>{t("log")}</h2>
      <LogList rows={state.log} namesAgent={false} />
    </main>
  );
});
