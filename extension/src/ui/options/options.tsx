// All that the person can set.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { PROFILE_NAMES } from "#protocol/profiles.ts";
import { printable } from "#protocol/text.ts";
import { describeKind } from "../../common/sending.ts";
import type { Settings, UiAction, UiState } from "../../common/ui-messages.ts";
import { Tick } from "../parts/choices.tsx";
import { type MessageKey, t } from "../parts/i18n.ts";
import { act, mount } from "../parts/mount.tsx";
import { PageFrame, Undo } from "../parts/page-frame.tsx";
import { type Remove, SiteRules } from "./site-rules.tsx";

interface Revocable {
  name: string;
  revoke: UiAction;
  undo: UiAction;
}

function Remembered({
  title,
  why,
  items,
  remove,
}: {
  title: string;
  why: string;
  items: Revocable[];
  remove: Remove;
}): JSX.Element {
  return (
    <section class="stack">
      <h2>{title}</h2>
      <p class="faint">{items.length > 0 ? why : `${why} ${t("noneYet")}`}</p>
      <ul class="list">
        {items.map(({ name, revoke, undo }) => (
          <li key={name}>
            <span class="grow prose">{printable(name)}</span>
            <button type="button" aria-label={t("revokeKind", name)} onClick={() => remove(name, revoke, undo)}>
              {t("revoke")}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

function secretSitesOf({ secrets }: Settings): Revocable[] {
  if (secrets === "any")
    return [{ name: t("anySite"), revoke: { do: "forget-secrets" }, undo: { do: "allow-secrets", uses: "any" } }];
  return [...Map.groupBy(secrets, ({ site }) => site)].map(([site, uses]) => ({
    name: site,
    revoke: { do: "forget-secrets", site },
    undo: { do: "allow-secrets", uses },
  }));
}

function BrowserName({ state: { browserName, refusedName } }: { state: UiState }): JSX.Element {
  const rename = (field: HTMLInputElement): void => {
    field.value = field.value.trim() || browserName;
    act({ do: "rename", name: field.value });
  };
  return (
    <section class="stack">
      <h2>
        <label for="name">{t("browserName")}</label>
      </h2>
      <p class="faint">{t("browserNameWhy")}</p>
      <input
        id="name"
        type="text"
        maxLength={40}
        defaultValue={browserName}
        aria-invalid={refusedName !== undefined}
        onChange={({ currentTarget }) => rename(currentTarget)}
      />
      {refusedName !== undefined && (
        <p class="bad prose" role="alert">
          {t("nameTaken", refusedName)}
        </p>
      )}
    </section>
  );
}

function Advanced({ settings }: { settings: Settings }): JSX.Element {
  return (
    <section class="stack">
      <h2>{t("advanced")}</h2>
      <fieldset class="stack choices">
        <legend>{t("profiles")}</legend>
        {PROFILE_NAMES.map((profile) => (
          <Tick
            key={profile}
            isOn={!settings.disabledProfiles.includes(profile)}
            onChange={(enabled) => act({ do: "profile", profile, enabled })}
          >
            {t(`profile_${profile.replace("-", "_")}` as MessageKey)} <code class="faint">{profile}</code>
          </Tick>
        ))}
      </fieldset>
      <Tick isOn={settings.allowsProxy} onChange={(isAllowed) => act({ do: "proxy", isAllowed })}>
        <b>{t("withOutcome", t("allowProxy"))}</b> <span class="faint">{t("allowProxyWhy")}</span>
      </Tick>
    </section>
  );
}

mount(({ state }) => {
  const { settings } = state;
  const [removed, setRemoved] = useState<{ name: string; undoing: UiAction }>();
  const remove: Remove = (name, action, undoing) => {
    act(action);
    setRemoved({ name, undoing });
  };
  const undo = (): void => {
    if (removed) act(removed.undoing);
    setRemoved(undefined);
  };
  const alwaysSent = settings.alwaysSent.map(
    (kind): Revocable => ({
      name: describeKind(kind),
      revoke: { do: "always-send", kind, isAlways: false },
      undo: { do: "always-send", kind, isAlways: true },
    }),
  );
  return (
    <PageFrame name="options">
      <h1>{t("page_options")}</h1>
      <SiteRules settings={settings} remove={remove} />
      <Remembered title={t("alwaysSent")} why={t("alwaysSentWhy")} items={alwaysSent} remove={remove} />
      <Remembered title={t("secretSites")} why={t("secretSitesWhy")} items={secretSitesOf(settings)} remove={remove} />
      <BrowserName state={state} />
      <Advanced settings={settings} />
      <Undo text={removed && t("removed", printable(removed.name))} onUndo={undo} />
    </PageFrame>
  );
});
