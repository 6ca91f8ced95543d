import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { LEVELS } from "#protocol/site-rules.ts";
import { printable } from "#protocol/text.ts";
import type { Answer, Question } from "../../common/ui-messages.ts";
import { AnswerButtons } from "./answer-buttons.tsx";
import { Levels, type Span, Spans, Tick, withItem } from "./choices.tsx";
import { listOf, t } from "./i18n.ts";

type SiteQuestion = Extract<Question, { kind: "site" }>;

/** The one question for a task's sites: which, at what level, and for how long. */
export function SiteForm({ question }: { question: SiteQuestion }): JSX.Element {
  const { id, sites, domains = [], cause, title, onlyReads } = question;
  const [level, setLevel] = useState<NonNullable<Answer["level"]>>(onlyReads ? "read" : "confirm");
  const [span, setSpan] = useState<Span>("task");
  const [refused, setRefused] = useState<string[]>([]);
  const [more, setMore] = useState({ scripts: false, isWide: false, readsPublic: false });
  const tick = (key: keyof typeof more, text: string): JSX.Element => (
    <Tick isOn={more[key]} onChange={(isOn) => setMore((before) => ({ ...before, [key]: isOn }))}>
      {text}
    </Tick>
  );
  const gives = level !== "block" && level !== "sign-in";
  return (
    <>
      {cause !== "agent" && <p>{t(cause === "hop" ? "askHopWhy" : "askScriptSendsWhy")}</p>}
      {title !== undefined && <p class="card prose">{t("askWithTab", printable(title))}</p>}
      {sites.length > 1 && (
        <fieldset class="row wrap">
          <legend>{t("sites")}</legend>
          {sites.map((site) => (
            <Tick
              key={site}
              isOn={!refused.includes(site)}
              onChange={(isOn) => setRefused((before) => withItem(before, site, !isOn))}
            >
              {site}
            </Tick>
          ))}
        </fieldset>
      )}
      <Levels
        name={id}
        legend={t("mayDo")}
        choices={cause === "hop" ? (["sign-in", ...LEVELS] as const) : LEVELS}
        chosen={level}
        onChoose={setLevel}
      />
      {level !== "sign-in" && <Spans name={id} chosen={span} onChoose={setSpan} />}
      {gives && (
        <div class="stack choices">
          {level === "act" && tick("scripts", t("alsoScripts"))}
          {domains.some((domain) => /\.[a-z][^:]*$/.test(domain)) && tick("isWide", t("alsoDomains", listOf(domains)))}
          {cause === "agent" && tick("readsPublic", t("alsoPublic"))}
        </div>
      )}
      <AnswerButtons
        question={question}
        answer={{ level, span, refused, ...(gives && more) }}
        yes={level === "block" ? t("rule_block") : undefined}
      />
    </>
  );
}
