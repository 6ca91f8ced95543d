import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Permission, readSite, type SiteProblem, type SiteRule, withoutWww } from "#protocol/site-rules.ts";
import type { Settings, UiAction } from "../../common/ui-messages.ts";
import { LevelList, setLevel, Tick } from "../parts/choices.tsx";
import { t } from "../parts/i18n.ts";
import { act } from "../parts/mount.tsx";

/** Does the first action, and offers the second as its undoing. */
export type Remove = (name: string, action: UiAction, undoing: UiAction) => void;

function NewRule({ settings }: { settings: Settings }): JSX.Element {
  const [typed, setTyped] = useState("");
  const [level, chooseLevel] = useState<Permission["level"]>("block");
  const [problem, setProblem] = useState<SiteProblem>();
  const add = (event: Event): void => {
    event.preventDefault();
    const read = readSite(typed);
    setProblem("problem" in read ? read.problem : undefined);
    if ("problem" in read) return;
    setLevel(withoutWww(read.site), level, settings);
    setTyped("");
  };
  return (
    <form class="card new-rule" onSubmit={add}>
      <label class="grow">
        {t("site")}
        <input
          type="text"
          aria-invalid={problem !== undefined}
          aria-describedby="why"
          placeholder="example.com"
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
      </label>
      <LevelList label={t("rule")} level={level} onChoose={chooseLevel} />
      <button type="submit" class="primary">
        {t("addRule")}
      </button>
      <p id="why" class={problem ? "bad" : "hint"} role={problem && "alert"}>
        {problem ? t(`site_${problem}`) : t(`why_${level}`)}
      </p>
    </form>
  );
}

function RuleRow({ rule: old, remove }: { rule: SiteRule; remove: Remove }): JSX.Element {
  const { site, level, isWide = false, scripts = false } = old;
  const change = (changes: Partial<SiteRule>): void => act({ do: "rule", rule: { ...old, ...changes }, old });
  return (
    <li>
      <div class="grow">
        <b class="prose">{site}</b>
        <p class="row wrap hint">
          {level === "block" ? (
            t("withSubdomains")
          ) : (
            <Tick isOn={isWide} label={t("subdomainsOf", site)} onChange={(isOn) => change({ isWide: isOn })}>
              {t("subdomains")}
            </Tick>
          )}
          {level === "act" && (
            <Tick isOn={scripts} label={t("scriptsOn", site)} onChange={(isOn) => change({ scripts: isOn })}>
              {t("scripts")}
            </Tick>
          )}
        </p>
      </div>
      <LevelList
        label={t("ruleFor", site)}
        level={level}
        onChoose={(chosen) => change({ level: chosen, scripts: false })}
      />
      <button
        type="button"
        aria-label={t("removeRule", site)}
        onClick={() => remove(site, { do: "rule", old }, { do: "rule", rule: old })}
      >
        {t("remove")}
      </button>
    </li>
  );
}

export function SiteRules({ settings, remove }: { settings: Settings; remove: Remove }): JSX.Element {
  const { otherSites } = settings;
  return (
    <section class="stack">
      <h2>{t("sites")}</h2>
      <p class="faint">{t("sitesWhy")}</p>
      <NewRule settings={settings} />
      <ul class="list">
        {settings.sites.map((rule) => (
          // Changing its reach must not take the focus from the row.
          <RuleRow
            key={`${rule.site} ${settings.sites.filter(({ site }) => site === rule.site).indexOf(rule)}`}
            rule={rule}
            remove={remove}
          />
        ))}
        <li>
          <div class="grow">
            <b>{t("otherSites")}</b>
            <p class="hint">{t(`why_${otherSites.level}`)}</p>
            {otherSites.level === "act" && (
              <p class="row hint">
                <Tick
                  isOn={otherSites.scripts === true}
                  label={t("scriptsOn", t("otherSites"))}
                  onChange={(scripts) => act({ do: "other-sites", permission: { level: "act", scripts } })}
                >
                  {t("scripts")}
                </Tick>
              </p>
            )}
          </div>
          <LevelList
            label={t("otherSites")}
            level={otherSites.level}
            mayAsk
            onChoose={(level) => act({ do: "other-sites", permission: { level } })}
          />
        </li>
      </ul>
    </section>
  );
}
