import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { printable } from "#protocol/text.ts";
import { agentName } from "../../common/agent-name.ts";
import type { Question } from "../../common/ui-messages.ts";
import { AnswerButtons } from "./answer-buttons.tsx";
import { type Span, Spans } from "./choices.tsx";
import { LANGUAGE, listOf, t } from "./i18n.ts";
import { act } from "./mount.tsx";
import { SendForm } from "./send-form.tsx";
import { describeDeed } from "./sentences.ts";
import { SiteForm } from "./site-form.tsx";

/** More would push the answers out of the window. The form lists them all. */
const MAX_NAMED = 3;

export function headline(question: Question): string {
  const agent = agentName(question.agent);
  switch (question.kind) {
    case "site": {
      const { sites } = question;
      return t("askSite", agent, sites.length > MAX_NAMED ? t("someSites", String(sites.length)) : listOf(sites));
    }
    case "script":
    case "secret":
      return t(question.kind === "script" ? "askScript" : "askSecret", agent, question.site);
    case "send":
      return t("askSend", agent, listOf(new Set(question.requests.map(({ kind }) => kind.host))));
    case "resume":
      return question.site
        ? t("askSite", agent, question.site)
        : t(question.isNewSession ? "askResume" : "askGoOn", agent);
    default:
      return t(question.kind === "tab" ? "askTab" : "helpTitle", agent);
  }
}

/** A question's details and its buttons. */
export function QuestionForm({ question }: { question: Question }): JSX.Element {
  return (
    <>
      {question.task && <p class="prose">{t("taskInItsWords", printable(question.task))}</p>}
      {question.kind === "send" ? (
        <SendForm question={question} />
      ) : question.kind === "site" ? (
        <SiteForm question={question} />
      ) : (
        <ShortForm question={question} />
      )}
    </>
  );
}

type ShortQuestion = Exclude<Question, { kind: "send" | "site" }>;

function ShortForm({ question }: { question: ShortQuestion }): JSX.Element {
  const [span, setSpan] = useState<Span>("task");
  const [note, setNote] = useState(question.kind === "help" ? (question.note ?? "") : "");
  const noteBox = useRef<HTMLTextAreaElement>(null);
  // Not before they have asked for it: a code that is meant for the page would go to the agent.
  const wantsNote = question.kind === "help" && question.wantsNote && location.hash === `#${question.id}`;
  useEffect(() => void (wantsNote && noteBox.current?.focus()), [wantsNote]);
  return (
    <>
      <Details question={question} />
      {(question.kind === "script" || question.kind === "secret") && (
        <Spans name={question.id} chosen={span} onChoose={setSpan} />
      )}
      {question.kind === "help" && (
        <label>
          {t("note")}
          <textarea
            ref={noteBox}
            rows={3}
            maxLength={4000}
            value={note}
            onInput={({ currentTarget: { value } }) => {
              setNote(value);
              act({ do: "note", questionId: question.id, note: value });
            }}
          />
        </label>
      )}
      <AnswerButtons question={question} answer={{ span, note }} />
    </>
  );
}

function Details({ question }: { question: ShortQuestion }): JSX.Element {
  if (question.kind === "resume") return <p>{t(question.site ? "askHeldSiteWhy" : "askResumeWhy")}</p>;
  if (question.kind === "script" || question.kind === "secret") {
    const script = question.kind === "script" ? question.script : undefined;
    return (
      <>
        <p>{t(question.kind === "script" ? "askScriptWhy" : "askSecretWhy")}</p>
        {script === undefined ? (
          <p class="card prose">
            <b>{t("agentWants", agentName(question.agent), describeDeed("do", question.deed))}</b>
          </p>
        ) : (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
          <pre class="card prose" tabIndex={0}>
            {printable(script)}
          </pre>
        )}
        {script !== undefined && (
          <p class="hint">
            {t(
              "scriptSize",
              ...[script.split("\n").length, script.length].map((count) => count.toLocaleString(LANGUAGE)),
            )}
          </p>
        )}
      </>
    );
  }
  const [title, text] = question.kind === "tab" ? [question.title, question.site] : [question.title, question.prompt];
  return (
    <>
      <div class="card prose">
        <b>{title}</b>
        <p>{text}</p>
      </div>
      {question.kind === "tab" && <p>{t("askTabWhy")}</p>}
    </>
  );
}
