import type { JSX } from "preact";
import type { Answer, Question } from "../../common/ui-messages.ts";
import { t } from "./i18n.ts";
import { act } from "./mount.tsx";

/** Neither has the focus at first: a key meant for another window must not answer. */
export function AnswerButtons({
  question,
  answer,
  yes,
}: {
  question: Question;
  answer: Omit<Answer, "allow">;
  /** For when the answer gives nothing. */
  yes?: string;
}): JSX.Element {
  const isHelp = question.kind === "help";
  const send = (allow: boolean): void => act({ do: "answer", questionId: question.id, answer: { ...answer, allow } });
  return (
    <div class="row end">
      {!isHelp && <span class="grow hint">{t("noAnswer")}</span>}
      <button type="button" onClick={() => send(false)}>
        {t(isHelp ? "cancel" : "deny")}
      </button>
      <button type="button" class="primary" onClick={() => send(true)}>
        {yes ?? t(isHelp ? "continue" : "allow")}
      </button>
    </div>
  );
}
