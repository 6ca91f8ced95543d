import type { JSX } from "preact";
import { useState } from "preact/hooks";
import {
  LEVELS,
  type Permission,
  readSite,
  type SiteProblem,
  type SiteRule,
  withoutWww,
} from "#protocol/site-rules.ts";
import { printable } from "#protocol/text.ts";
import { describeKind } from "../../common/sending.ts";
import type { Settings } from "../../common/ui-messages.ts";
import { levelName, Tick } from "../parts/choices.tsx";
import { t } from "../parts/i18n.ts";
import { act } from "../parts/mount.tsx";

type Level = Permission["level"];

function LevelChoice({
  label,
  level,
  onChoose,
  mayAsk = level === "undecided",
}: {
  label: string;
  level: Level;
  onChoose: (level: Level) => void;
  mayAsk?: boolean;
}): JSX.Element {
  return (
    <select aria-label={label} value={level} onChange={({ currentTarget }) => onChoose(currentTarget.value as Level)}>
      {[...(mayAsk ? (["undecided"] as const) : []), ...LEVELS].map((each) => (
        <option key={each} value={each}>
          {levelName(each)}
        </option>
      ))}
    </select>
  );
}

function NewRule({ currentSite = "", settings }: { currentSite: string | undefined; settings: Settings }): JSX.Element {
  const [typed, setTyped] = useState(currentSite);
  const [level, setLevel] = useState<Level>("block");
  const [problem, setProblem] = useState<SiteProblem>();
  const add = (event: Event): void => {
    event.preventDefault();
    const read = readSite(typed);
    setProblem("problem" in read ? read.problem : undefined);
    if ("problem" in read) return;
    const site = withoutWww(read.site);
    // What restricts agents covers the subdomains, and what gives them more does not.
    const rank = (of: Level): number => (LEVELS as readonly Level[]).indexOf(of);
    const isWide = rank(level) < rank(settings.otherSites.level);
    act({ do: "rule", rule: { site, level, isWide }, old: { site, level, isWide: !isWide } });
    setTyped("");
  };
  return (
    <form onSubmit={add}>
      <input
        type="text"
        aria-label={t("site")}
        aria-invalid={problem !== undefined}
        placeholder="example.com"
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <LevelChoice label={t("rule")} level={level} onChoose={setLevel} />
      <button type="submit">{t("addRule")}</button>
      <p class={problem ? "bad" : "hint"} role={problem && "alert"}>
        {problem ? t(`site_${problem}`) : t(`why_${level}`)}
      </p>
    </form>
  );
}

function RuleRow({ rule: old }: { rule: SiteRule }): JSX.Element {
  const { site, level, isWide = false, scripts = false } = old;
  const change = (changes: Partial<SiteRule>): void => act({ do: "rule", rule: { ...old, ...changes }, old });
  return (
    <div>
      <span class="one-line">{site}</span>
      <LevelChoice
        label={t("ruleFor", site)}
        level={level}
        onChoose={(chosen) => change({ level: chosen, scripts: false })}
      />
      <button
        type="button"
        class="plain"
        aria-label={t("removeRule", site)}
        title={t("removeRule", site)}
        onClick={() => act({ do: "rule", old })}
      >
        ✕
      </button>
      {level !== "block" && (
        <p class="row hint">
          <Tick isOn={isWide} label={t("subdomainsOf", site)} onChange={(isOn) => change({ isWide: isOn })}>
            {t("subdomains")}
          </Tick>
          {level === "act" && (
            <Tick isOn={scripts} label={t("scriptsOn", site)} onChange={(isOn) => change({ scripts: isOn })}>
              {t("scripts")}
            </Tick>
          )}
        </p>
      )}
    </div>
  );
}

export function SettingsForm({
  settings,
  currentSite,
}: {
  settings: Settings;
  currentSite: string | undefined;
}): JSX.Element {
  const { otherSites, secrets } = settings;
  const secretSites = secrets === "any" ? [t("anySite")] : [...new Set(secrets.map(({ site }) => site))];
  return (
    <div class="stack">
      <div class="rules">
        {settings.sites.map((rule) => (
          <RuleRow key={`${rule.site} ${rule.isWide}`} rule={rule} />
        ))}
        <div>
          <span>{t("otherSites")}</span>
          <LevelChoice
            label={t("otherSites")}
            level={otherSites.level}
            mayAsk
            onChoose={(level) => act({ do: "other-sites", permission: { level } })}
          />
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
        <NewRule currentSite={currentSite} settings={settings} />
      </div>
      {secretSites.length > 0 && (
        <fieldset class="stack">
          <legend>{t("secretSites")}</legend>
          {secretSites.map((site) => (
            <div key={site} class="row">
              <span class="grow one-line">{site}</span>
              <button
                type="button"
                aria-label={t("revokeKind", site)}
                onClick={() => act({ do: "forget-secrets", site })}
              >
                {t("revoke")}
              </button>
            </div>
          ))}
        </fieldset>
      )}
      {settings.alwaysSent.length > 0 && (
        <fieldset class="stack">
          <legend>{t("alwaysSent")}</legend>
          {settings.alwaysSent.map((kind) => (
            <div key={describeKind(kind)} class="row">
              <code class="grow prose">{printable(describeKind(kind))}</code>
              <button
                type="button"
                aria-label={t("revokeKind", describeKind(kind))}
                onClick={() => act({ do: "ask-again", kind })}
              >
                {t("revoke")}
              </button>
            </div>
          ))}
        </fieldset>
      )}
    </div>
  );
}
