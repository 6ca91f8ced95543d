import type { JSX } from "preact";
import { clip, printable } from "#protocol/text.ts";
import { agentName } from "../../common/agent-name.ts";
import type { SessionView } from "../../common/ui-messages.ts";
import { levelName } from "./choices.tsx";
import { HOLD_MESSAGE_KEYS, t } from "./i18n.ts";
import { act } from "./mount.tsx";

export function SessionCard({
  session: { id: sessionId, agent, task, grants, readsPublic, proxy, hold, isStopped, tabs, refusedAddresses },
}: {
  session: SessionView;
}): JSX.Element {
  const name = agentName(agent);
  const status = hold ? t(HOLD_MESSAGE_KEYS[hold]) : t(isStopped ? "stopped" : "working");
  // The last for a site counts, as when scripts were added.
  const given = [...new Map(grants.map((rule) => [rule.site, rule])).values()]
    .map(({ site, level, scripts }) => `${site}: ${levelName(level)}${scripts ? `, ${t("scripts")}` : ""}`)
    .concat(readsPublic ? `${t("publicSites")}: ${levelName("read")}` : []);
  return (
    <article class="card stack" aria-label={`${name} ${sessionId}`}>
      <div class="row">
        <span class={`dot ${hold || isStopped ? "warn" : "accent"}`} />
        <div class="grow">
          <p class="prose">
            <b>{name}</b>
          </p>
          <p class={hold || isStopped ? "warn" : "faint"}>{status}</p>
        </div>
        <button type="button" class="primary" onClick={() => act({ do: hold ? "hand-back" : "take-over", sessionId })}>
          {t(hold ? "handBack" : "takeOver")}
        </button>
        <button type="button" class="danger" onClick={() => act({ do: "stop", sessionId })}>
          {t("stop")}
        </button>
      </div>
      {hold === "input" && <p class="hint">{t("holdInputEnds")}</p>}
      {task && <p class="prose">{t("quoted", printable(task))}</p>}
      <div class="row wrap sites">
        {tabs.length === 0 && <span class="faint">{t("noTabs")}</span>}
        {tabs.map(({ id: tabId, site }) => (
          <button
            key={tabId}
            type="button"
            class="plain"
            title={t("showTab")}
            onClick={() => act({ do: "show", sessionId, tabId })}
          >
            {site}
          </button>
        ))}
      </div>
      {given.length > 0 && <p class="hint prose">{t("givenForTask", given.join(" · "))}</p>}
      {refusedAddresses.map((url) => (
        <div key={url} class="row">
          <p class="grow hint prose">{t("refusedAddress", clip(url, 300))}</p>
          <button
            type="button"
            aria-label={t("allowAddress", url)}
            onClick={() => act({ do: "allow-address", sessionId, url })}
          >
            {t("allow")}
          </button>
        </div>
      ))}
      {proxy && <p class="warn prose">{t("proxy", proxy)}</p>}
    </article>
  );
}
