// The page that opens once, when Tabrein is first installed.

import { LEVELS } from "#protocol/site-rules.ts";
import { Levels } from "../parts/choices.tsx";
import { t } from "../parts/i18n.ts";
import { act, mount } from "../parts/mount.tsx";

const [{ shortcut = "" } = {}] = (await chrome.commands.getAll()).filter(({ name }) => name === "take-over");

mount(({ state: { settings } }) => (
  <main class="stack">
    <div class="row">
      <img src="/icons/icon.svg" width={40} height={40} alt="" />
      <h1>{t("welcome")}</h1>
    </div>
    <p>{t("welcomeWhat")}</p>
    <ul class="stack points">
      <li>{t("welcomeSee")}</li>
      <li>{`${t("welcomePause")} ${shortcut && t("welcomeShortcut", shortcut)}`}</li>
      <li>{t("welcomeStop")}</li>
    </ul>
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
  </main>
));
