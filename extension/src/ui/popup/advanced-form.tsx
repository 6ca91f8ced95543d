import type { JSX } from "preact";
import { PROFILE_NAMES } from "#protocol/profiles.ts";
import type { Settings } from "../../common/ui-messages.ts";
import { Tick } from "../parts/choices.tsx";
import { type MessageKey, t } from "../parts/i18n.ts";
import { act } from "../parts/mount.tsx";

/** What few people need. */
export function AdvancedForm({ settings }: { settings: Settings }): JSX.Element {
  return (
    <div class="stack">
      <Tick isOn={settings.allowsProxy} onChange={(isAllowed) => act({ do: "proxy", isAllowed })}>
        <b>{t("allowProxy")}</b> <span class="hint">{t("allowProxyWhy")}</span>
      </Tick>
      <fieldset class="stack">
        <legend>{t("profiles")}</legend>
        {PROFILE_NAMES.map((profile) => (
          <label key={profile} class="row">
            <input
              type="checkbox"
              checked={!settings.disabledProfiles.includes(profile)}
              onChange={({ currentTarget }) => act({ do: "profile", profile, enabled: currentTarget.checked })}
            />
            <span>
              <b>{profile}</b> <span class="hint">{t(`profile_${profile.replace("-", "_")}` as MessageKey)}</span>
            </span>
          </label>
        ))}
      </fieldset>
    </div>
  );
}
