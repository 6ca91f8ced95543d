import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { LIMITS } from "#protocol/limits.ts";
import { ruleFor } from "#protocol/site-rules.ts";
import { printable } from "#protocol/text.ts";
import { agentName } from "../../common/agent-name.ts";
import { type CommentView, pictureKeyOf } from "../../common/pointing.ts";
import type { UiState } from "../../common/ui-messages.ts";
import { t } from "../parts/i18n.ts";
import { act } from "../parts/mount.tsx";
import { type Page, startPointing } from "./this-site.tsx";

function Comment({ comment, onEnter }: { comment: CommentView; onEnter: (sends: boolean) => void }): JSX.Element {
  const { id, number, text, name, isRegion, isSent, isCurrent, hasPicture } = comment;
  const [box, [picture, setPicture]] = [useRef<HTMLTextAreaElement>(null), useState<string>()];
  useLayoutEffect(() => {
    if (!isCurrent || isSent) return;
    box.current?.focus();
    box.current?.setSelectionRange(LIMITS.commentCharacters, LIMITS.commentCharacters);
  }, [isCurrent]);
  useEffect(() => {
    const key = pictureKeyOf(id);
    if (hasPicture)
      void chrome.storage.session.get<Record<string, string>>(key).then((stored) => setPicture(stored[key]));
  }, [hasPicture]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    onEnter(event.ctrlKey || event.metaKey);
  };
  const what = isRegion ? t("aRegion") : name ? t("quoted", printable(name)) : t("thisElement");
  return (
    <li class="comment">
      <span class="number">{number}</span>
      <span class="one-line faint">{isSent ? t("commentWaits") : what}</span>
      <button
        type="button"
        class="plain"
        aria-label={t("removeComment", String(number))}
        onClick={() => act({ do: "remove-comment", id })}
      >
        {t("remove")}
      </button>
      <textarea
        ref={box}
        rows={2}
        maxLength={LIMITS.commentCharacters}
        aria-label={t("commentNumber", String(number))}
        placeholder={t("commentPrompt")}
        defaultValue={text}
        onInput={({ currentTarget }) => act({ do: "write-comment", id, text: currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      {picture && <img src={`data:image/jpeg;base64,${picture}`} alt={t("commentPicture", what)} />}
    </li>
  );
}

/** The comments of one tab. They are written here, since a page could read whatever is typed in it. */
export function Comments({ page, state }: { page: Page; state: UiState }): JSX.Element | null {
  const { sessions, settings } = state;
  const comments = state.comments.filter(({ tabId }) => tabId === page.tabId);
  const holder = sessions.find(({ tabs }) => tabs.some(({ id }) => id === page.tabId));
  const onSite = sessions.filter(({ tabs }) => tabs.some(({ site }) => site === new URL(page.url).host));
  const [chosen, choose] = useState<string>();
  const to = holder?.id ?? chosen ?? (onSite.length === 1 ? onSite[0]?.id : undefined) ?? "";
  const isFull = state.comments.length >= LIMITS.comments;
  if (comments.length === 0 && !isFull) return null;
  const isBlocked = (ruleFor(settings.sites, page.url) ?? settings.otherSites).level === "block";
  const hasDrafts = comments.some(({ isSent }) => !isSent);
  const send = (): void => void (isBlocked || act({ do: "send-comments", tabId: page.tabId, to: to || undefined }));
  const next = isBlocked ? "commentsBlocked" : hasDrafts ? "commentKeys" : to ? "commentsGoNext" : "commentsTell";
  return (
    <section class="stack">
      <h2>{t("comments")}</h2>
      <ol class="stack">
        {comments.map((comment) => (
          <Comment key={comment.id} comment={comment} onEnter={(sends) => (sends ? send() : startPointing(page))} />
        ))}
      </ol>
      {isFull && <p class="warn">{t("commentsFull", String(LIMITS.comments))}</p>}
      <p class={isBlocked ? "bad" : hasDrafts ? "hint" : "good"} role="status">
        {t(next)}
      </p>
      {hasDrafts && (
        <div class="row send">
          {holder || sessions.length === 0 ? (
            <span class="grow hint prose">{t("commentsFor", holder ? agentName(holder.agent) : t("nextAgent"))}</span>
          ) : (
            <select
              class="grow"
              aria-label={t("commentsTo")}
              value={to}
              onChange={({ currentTarget }) => choose(currentTarget.value)}
            >
              <option value="">{t("commentsFor", t("nextAgent"))}</option>
              {sessions.map(({ id, agent, task }) => (
                <option key={id} value={id}>
                  {t("commentsFor", [agentName(agent), task && t("quoted", printable(task))].filter(Boolean).join(" "))}
                </option>
              ))}
            </select>
          )}
          <button type="button" class="primary" disabled={isBlocked} onClick={send}>
            {t("sendComments")}
          </button>
        </div>
      )}
    </section>
  );
}
