import type { JSX } from "preact";
import { agentName } from "../../common/agent-name.ts";
import type { OverlayState } from "../../common/ui-messages.ts";
import { HOLD_MESSAGE_KEYS, LANGUAGE, t } from "../../ui/parts/i18n.ts";
import { LogList } from "../../ui/parts/log-list.tsx";

/** Its buttons have no listeners: their events are handled on `window`, before the page can see or stop them. */
export function Panel({
  agent,
  hold,
  isHeld,
  isStopped,
  isAsking,
  recording,
  notices,
  help,
  log,
  layout,
}: OverlayState): JSX.Element {
  const status = hold
    ? t(hold === "input" && !isHeld ? "holdInputElsewhere" : HOLD_MESSAGE_KEYS[hold])
    : t(isStopped ? "stopped" : isAsking ? "asking" : recording ? "recording" : "inControl", agentName(agent));
  return (
    <section class={`tabrein panel ${hold ? "held" : ""}`} lang={LANGUAGE} aria-label="Tabrein">
      <div class="bar row" data-do="drag">
        <button type="button" class="plain grip" data-do="drag" aria-label={t("move")} title={t("move")}>
          <svg width="8" height="14" aria-hidden="true">
            <path d="M1 2h0M7 2h0M1 7h0M7 7h0M1 12h0M7 12h0" />
          </svg>
        </button>
        <span class={`dot ${recording ? "bad" : hold || isStopped || isAsking ? "warn" : "accent"}`} />
        <p class="status" role="status">
          <b>{status}</b>
          {hold === "input" && <span class="hint">{t("holdInputEnds")}</span>}
        </p>
        <span class="row">
          <button type="button" class="plain" data-do="point" aria-label={t("point")} title={t("point")}>
            <svg width="14" height="14" aria-hidden="true">
              <path d="M1 1h12v9H7l-3 3v-3H1z" stroke-width="1.6" stroke-linejoin="round" />
            </svg>
          </button>
          <button
            type="button"
            class="plain"
            data-do="log"
            aria-expanded={layout.open}
            aria-label={t("log")}
            title={t("log")}
          >
            <svg width="14" height="14" aria-hidden="true">
              <path d="M1 2h12M1 7h12M1 12h8" />
            </svg>
          </button>
          {hold === "input" && (
            <button type="button" data-do="take-over">
              {t("takeOver")}
            </button>
          )}
          {isStopped && (
            <button type="button" data-do="resume">
              {t("allow")}
            </button>
          )}
          {!help && (
            <button type="button" class="primary" data-do={hold ? "hand-back" : "take-over"}>
              {t(hold ? "handBack" : "takeOver")}
            </button>
          )}
          <button type="button" class="danger" data-do="stop">
            {t("stop")}
          </button>
        </span>
      </div>
      {notices.map((notice) => (
        <p key={notice} class="more warn prose">
          {t(`notice_${notice}`)}
        </p>
      ))}
      {help && (
        <div class="more help" role="alert">
          <b class="prose">{help.title ?? t("helpTitle", agentName(agent))}</b>
          <p class="prose">{help.prompt}</p>
          <div class="row">
            <button type="button" class="plain" data-do="note">
              {t("addNote")}
            </button>
            <span class="grow" />
            <button type="button" data-do="cancel">
              {t("cancel")}
            </button>
            <button type="button" class="primary" data-do="continue">
              {t("continue")}
            </button>
          </div>
        </div>
      )}
      {layout.open && (
        <div class="more">
          <b>{t("log")}</b>
          <LogList rows={log} namesAgent={false} />
        </div>
      )}
    </section>
  );
}
