import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { printable } from "#protocol/text.ts";
import { agentName } from "../../common/agent-name.ts";
import { type Field, forAnyItem, type HeldRequest } from "../../common/sending.ts";
import type { Question } from "../../common/ui-messages.ts";
import { AnswerButtons } from "./answer-buttons.tsx";
import { Tick, withItem } from "./choices.tsx";
import { LANGUAGE, t } from "./i18n.ts";
import { describeDeed } from "./sentences.ts";

/** A request that is added to an open question counts as seen after this long. Until then, Allow does not cover it. */
const SEEN_AFTER_MS = 700;

function Value({ field: { value, isFile, bytes } }: { field: Field }): JSX.Element {
  if (!isFile) return value ? <dd>{printable(value)}</dd> : <dd class="faint">{t("emptyField")}</dd>;
  const size = bytes === undefined ? "" : ` ${t("bytes", bytes.toLocaleString(LANGUAGE))}`;
  return <dd>{`${value ? t("file", printable(value)) : t("binaryData")}${size}`}</dd>;
}

function Request({
  request,
  isAlways,
  onAlways,
  isSent,
  onSend,
}: {
  request: HeldRequest;
  isAlways: boolean;
  onAlways: (isAlways: boolean) => void;
  isSent: boolean;
  /** Missing for a request that is alone, which Deny refuses. */
  onSend?: (isSent: boolean) => void;
}): JSX.Element {
  const { kind, fields, leftOut } = request;
  return (
    <li class="card stack">
      <code class="prose">
        <b>{printable(kind.method)}</b> {kind.host}
        {kind.path}
        {kind.operation && <span class="faint"> {printable(kind.operation)}</span>}
      </code>
      <div class="row wrap hint">
        {onSend && (
          <Tick isOn={isSent} onChange={onSend} label={t("sendKind", `${kind.method} ${kind.host}${kind.path}`)}>
            {t("sendThis")}
          </Tick>
        )}
        {isSent && (
          <Tick isOn={isAlways} onChange={onAlways}>
            {forAnyItem(kind).path === kind.path ? t("alwaysSend") : t("alwaysSendAny", forAnyItem(kind).path)}
          </Tick>
        )}
      </div>
      {fields.length === 0 ? (
        <p class="faint">{t("noFields")}</p>
      ) : (
        <dl class="fields">
          {fields.map((field, index) => (
            <div key={index}>
              <dt>
                {field.label && <b>{printable(field.label)} </b>}
                {printable(field.name) || t("content")}
              </dt>
              <Value field={field} />
            </div>
          ))}
        </dl>
      )}
      {leftOut > 0 && <p class="warn">{t("leftOut", leftOut.toLocaleString(LANGUAGE))}</p>}
    </li>
  );
}

function causeOf({ after, isBackground }: HeldRequest, agent: string): string {
  if (!after) return t("sentByPage");
  return t(isBackground ? "sentLater" : "sentAfter", agent, describeDeed("did", after));
}

/** The requests that wait, each under what has led to it. */
export function SendForm({ question }: { question: Extract<Question, { kind: "send" }> }): JSX.Element {
  const { agent, requests, picture } = question;
  const ids = requests.map(({ id }) => id);
  const [seen, setSeen] = useState(ids);
  const [always, setAlways] = useState<number[]>([]);
  const [refused, setRefused] = useState<number[]>([]);
  const [allowsEdits, setAllowsEdits] = useState(false);
  useEffect(() => {
    setTimeout(() => setSeen(ids), SEEN_AFTER_MS);
  }, [ids.join()]);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <section class="stack requests" tabIndex={0} aria-label={t("waitingRequests")}>
        {picture && <img class="scene" src={`data:image/jpeg;base64,${picture}`} alt={t("scene")} />}
        {[...Map.groupBy(requests, (request) => causeOf(request, agentName(agent)))].map(([cause, some]) => (
          <div key={cause} class="stack">
            <p class="prose">{cause}</p>
            <ul class="stack">
              {some.map((request) => (
                <Request
                  key={request.id}
                  request={request}
                  isAlways={always.includes(request.id)}
                  onAlways={(isOn) => setAlways((before) => withItem(before, request.id, isOn))}
                  isSent={!refused.includes(request.id)}
                  onSend={
                    requests.length > 1 || refused.includes(request.id)
                      ? (isOn): void => setRefused((before) => withItem(before, request.id, !isOn))
                      : undefined
                  }
                />
              ))}
            </ul>
          </div>
        ))}
      </section>
      {requests.some(({ isEdit }) => isEdit) && (
        <Tick isOn={allowsEdits} onChange={setAllowsEdits}>
          <b>{t("allowEdits")}</b> <span class="hint">{t("allowEditsWhy")}</span>
        </Tick>
      )}
      <AnswerButtons question={question} answer={{ seen: [...seen, ...always], always, refused, allowsEdits }} />
    </>
  );
}
