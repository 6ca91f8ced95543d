import type { JSX } from "preact";
import type { LogEntry } from "#protocol/commands/system.ts";
import { formatDuration } from "#protocol/duration.ts";
import { t } from "./i18n.ts";

const SIGNS = { running: "…", success: "✓", failure: "✕" };

const DATE = new Intl.DateTimeFormat([], { dateStyle: "short", timeStyle: "medium" });
const TIME = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });

/** Operations, the newest first. */
export function LogList({ entries }: { entries: LogEntry[] }): JSX.Element {
  if (entries.length === 0) return <p class="faint">{t("logEmpty")}</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <ol class="log" tabIndex={0} aria-label={t("log")}>
      {entries
        .toReversed()
        .map(
          ({
            id,
            at,
            method,
            status,
            target,
            client,
            session_id: session,
            error_code: code,
            duration_ms: duration,
          }) => (
            <li
              key={id}
              class="row"
              title={[DATE.format(new Date(at)), client, session, target].filter(Boolean).join(" · ")}
            >
              <span class="figure faint">{TIME.format(new Date(at))}</span>
              <span class="grow one-line">
                <b>{method.replace("tool.", "").replace(/[._]/g, " ")}</b>{" "}
                <span class="faint">{target?.replace(/^https?:\/\//, "")}</span>
              </span>
              <span class={`figure ${status}`}>
                <span aria-hidden="true">{SIGNS[status]}</span> {t(status)}
                {code && ` (${code})`}
              </span>
              <span class="figure duration faint">{duration !== undefined && formatDuration(duration)}</span>
            </li>
          ),
        )}
    </ol>
  );
}
