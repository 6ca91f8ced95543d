import type { JSX } from "preact";
import { VERSION } from "#protocol/version.ts";
import type { HostState, UiState } from "../../common/ui-messages.ts";
import { t } from "./i18n.ts";
import { act } from "./mount.tsx";

function fixFor(host: HostState): [text: string, command?: string] | undefined {
  if (host.state === "up")
    return host.hostVersion === VERSION ? undefined : [t("fixVersions", host.hostVersion, VERSION), "tabrein setup"];
  if (host.reason === "starting") return undefined;
  if (host.reason === "duplicate_name") return [t("fixName")];
  return host.reason === "no_host"
    ? [t("fixInstall"), "tabrein setup"]
    : [`${host.detail} ${t("fixDoctor")}`, "tabrein doctor"];
}

export const isLinked = ({ host }: UiState): boolean => host.state === "up" && !fixFor(host);

/** What to do about a program that does not run, or not as it should. */
export function HostFix({ host }: { host: HostState }): JSX.Element | null {
  const [fix, command] = fixFor(host) ?? [];
  if (!fix) return null;
  return (
    <div class="card stack" role="alert">
      <p class="prose">{fix}</p>
      <div class="row">
        <code class="grow">{command}</code>
        <button type="button" onClick={() => act({ do: "reconnect" })}>
          {t("retry")}
        </button>
      </div>
    </div>
  );
}

export function Status({ state: { host, settings } }: { state: UiState }): JSX.Element {
  const [tone, statusKey] = !settings.enabled
    ? (["faint", "switchedOff"] as const)
    : host.state === "up"
      ? (["good", "connected"] as const)
      : host.reason === "starting"
        ? (["warn", "connecting"] as const)
        : (["bad", "notConnected"] as const);
  return (
    <p class={`row status ${tone}`} role="status">
      <span class="dot" />
      {t(statusKey)}
    </p>
  );
}
