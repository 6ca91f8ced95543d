// The page that opens when Tabrein is first installed: how far the set-up has come, and how to stay in charge.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { LEVELS } from "#protocol/site-rules.ts";
import { agentName } from "../../common/agent-name.ts";
import { Levels } from "../parts/choices.tsx";
import { HostFix, isLinked } from "../parts/connection.tsx";
import { t } from "../parts/i18n.ts";
import { act, mount } from "../parts/mount.tsx";
import { PageFrame } from "../parts/page-frame.tsx";

const shortcuts = Object.fromEntries((await chrome.commands.getAll()).map(({ name, shortcut }) => [name, shortcut]));

const withShortcut = (text: string, name: string): string =>
  shortcuts[name] ? `${text} ${t("welcomeShortcut", shortcuts[name])}` : text;

function Link({
  isDone,
  title,
  children,
}: {
  isDone: boolean;
  title: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <li class={isDone ? "done" : ""}>
      <span class="sign" role="img" aria-label={t(isDone ? "linkDone" : "linkOpen")}>
        {isDone && "✓"}
      </span>
      <div class="stack grow">
        <b>{title}</b>
        {!isDone && children}
      </div>
    </li>
  );
}

function useIsPinned(): boolean {
  const [isPinned, setIsPinned] = useState(false);
  useEffect(() => {
    const look = (): void => void chrome.action.getUserSettings().then(({ isOnToolbar }) => setIsPinned(isOnToolbar));
    chrome.action.onUserSettingsChanged.addListener(look);
    look();
  }, []);
  return isPinned;
}

mount(({ state }) => {
  const { settings, host, lastAgent, hasHadTask } = state;
  const [hasHost, isPinned] = [isLinked(state), useIsPinned()];
  const title = !settings.enabled ? "switchedOff" : hasHost && lastAgent ? "welcome" : "welcomeFinish";
  return (
    <PageFrame name="welcome">
      <h1>{t(title)}</h1>
      <p>{t("welcomeWhat")}</p>
      <ol class="links" aria-live="polite">
        <Link isDone={hasHost} title={t(hasHost ? "linkHostDone" : "linkHost")}>
          <HostFix host={host} />
        </Link>
        <Link
          isDone={lastAgent !== undefined}
          title={lastAgent === undefined ? t("linkAgent") : t("linkAgentDone", agentName(lastAgent))}
        >
          <p>{t("linkAgentHow")}</p>
          <code class="card">tabrein setup</code>
        </Link>
        <Link isDone={hasHadTask} title={t(hasHadTask ? "linkTaskDone" : "linkTask")}>
          <p>{t("linkTaskHow")}</p>
          <p class="card">{t("firstPrompt")}</p>
        </Link>
        <Link isDone={isPinned} title={t(isPinned ? "linkPinDone" : "linkPin")}>
          <p>{t("linkPinHow")}</p>
        </Link>
      </ol>
      <section class="stack">
        <h2>{t("welcomeInCharge")}</h2>
        <ul class="stack points">
          <li>{t("welcomeSee")}</li>
          <li>{withShortcut(t("welcomePause"), "take-over")}</li>
          <li>{t("welcomeStop")}</li>
          <li>{withShortcut(t("welcomePoint"), "point")}</li>
        </ul>
        <p class="card">{t("welcomeProvider")}</p>
      </section>
      <Levels
        name="level"
        legend={t("welcomeChoose")}
        choices={["undecided", ...LEVELS] as const}
        chosen={settings.otherSites.level}
        onChoose={(level) => act({ do: "other-sites", permission: { level } })}
      />
      <p role="status" class={settings.hasChosen ? "good" : "faint"}>
        {t(settings.hasChosen ? "welcomeSaved" : "welcomeUnchosen")}
      </p>
    </PageFrame>
  );
});
