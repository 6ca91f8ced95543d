import type { JSX } from "preact";
import { VERSION } from "#protocol/version.ts";
import type { HostState, UiState } from "../../common/ui-messages.ts";
import { t } from "../parts/i18n.ts";
import { act } from "../parts/mount.tsx";

function fixFor(host: HostState): [text: string, command?: string] | undefined {
  if (host.state === "up")
    return host.hostVersion === VERSION ? undefined : [t("fixVersions", host.hostVersion, VERSION), "tabrein install"];
  if (host.reason === "starting") return undefined;
  if (host.reason === "duplicate_name") return [t("fixName")];
  return host.reason === "no_host"
    ? [t("fixInstall"), "tabrein install"]
    : [`${host.detail} ${t("fixDoctor")}`, "tabrein doctor"];
}

export function Connection({ state: { host, settings, browserName, refusedName } }: { state: UiState }): JSX.Element {
  const [tone, statusKey] = !settings.enabled
    ? (["faint", "switchedOff"] as const)
    : host.state === "up"
      ? (["good", "connected"] as const)
      : host.reason === "starting"
        ? (["warn", "connecting"] as const)
        : (["bad", "notConnected"] as const);
  const [fix, command] = fixFor(host) ?? [];
  const rename = (field: HTMLInputElement): void => {
    field.value = field.value.trim() || browserName;
    act({ do: "rename", name: field.value });
  };
  return (
    <section class="stack">
      <p class={`row ${tone}`} role="status">
        <span class="dot" />
        <b>{t(statusKey)}</b>
      </p>
      {fix && (
        <div class="card stack" role="alert">
          <p class="prose">{fix}</p>
          <div class="row">
            <code class="grow">{command}</code>
            <button type="button" onClick={() => act({ do: "reconnect" })}>
              {t("retry")}
            </button>
          </div>
        </div>
      )}
      <label class="row">
        {t("browserName")}
        <input
          type="text"
          class="grow"
          maxLength={40}
          defaultValue={browserName}
          aria-invalid={refusedName !== undefined}
          onChange={({ currentTarget }) => rename(currentTarget)}
        />
      </label>
      {refusedName !== undefined && (
        <p class="bad prose" role="alert">
          {t("nameTaken", refusedName)}
        </p>
      )}
    </section>
  );
}
