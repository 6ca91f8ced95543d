import type { ComponentChildren, JSX } from "preact";
import { LEVELS, type Permission, type SiteRule } from "#protocol/site-rules.ts";
import type { Answer, Settings } from "../../common/ui-messages.ts";
import { t } from "./i18n.ts";
import { act } from "./mount.tsx";

export type LevelChoice = NonNullable<Answer["level"]> | "undecided";

export const levelName = (level: LevelChoice): string => t(level === "sign-in" ? "rule_sign_in" : `rule_${level}`);

export function Tick({
  isOn,
  onChange,
  label,
  children,
}: {
  isOn: boolean;
  onChange: (isOn: boolean) => void;
  /** For one whose text does not say what it belongs to. */
  label?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <label class="row">
      <input
        type="checkbox"
        aria-label={label}
        checked={isOn}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
      <span>{children}</span>
    </label>
  );
}

/** Levels to pick from, each explained in a line. */
export function Levels<Choice extends LevelChoice>({
  name,
  legend,
  choices,
  chosen,
  onChoose,
}: {
  name: string;
  legend: string;
  choices: readonly Choice[];
  chosen: Choice;
  onChoose: (level: Choice) => void;
}): JSX.Element {
  return (
    <fieldset class="stack choices">
      <legend>{legend}</legend>
      {choices.map((level: LevelChoice, index) => (
        <label key={level} class="row">
          <input
            type="radio"
            name={name}
            value={level}
            checked={chosen === level}
            onClick={() => onChoose(choices[index] as Choice)}
          />
          <span>
            <b>{levelName(level)}</b>{" "}
            <span class="hint">{t(level === "sign-in" ? "why_sign_in" : `why_${level}`)}</span>
          </span>
        </label>
      ))}
    </fieldset>
  );
}

export type Span = NonNullable<Answer["span"]>;

export function Spans({
  name,
  chosen,
  onChoose,
}: {
  name: string;
  chosen: Span;
  onChoose: (span: Span) => void;
}): JSX.Element {
  return (
    <fieldset class="stack choices">
      <legend>{t("span")}</legend>
      {(["task", "always"] as const).map((span) => (
        <label key={span} class="row">
          <input
            type="radio"
            name={`${name} span`}
            value={span}
            checked={chosen === span}
            onClick={() => onChoose(span)}
          />
          <span>
            <b>{t(`span_${span}`)}</b> <span class="hint">{t(`why_${span}`)}</span>
          </span>
        </label>
      ))}
    </fieldset>
  );
}

/** Puts an item in a list, or takes it out. */
export const withItem = <Item,>(list: Item[], item: Item, isIn: boolean): Item[] =>
  isIn ? [...list, item] : list.filter((other) => other !== item);

/** A site's level, in one line. */
export function LevelList({
  label,
  level,
  onChoose,
  mayAsk = level === "undecided",
}: {
  label: string;
  level: Permission["level"];
  onChoose: (level: Permission["level"]) => void;
  mayAsk?: boolean;
}): JSX.Element {
  return (
    <select
      aria-label={label}
      value={level}
      onChange={({ currentTarget }) => onChoose(currentTarget.value as Permission["level"])}
    >
      {[...(mayAsk ? (["undecided"] as const) : []), ...LEVELS].map((each) => (
        <option key={each} value={each}>
          {levelName(each)}
        </option>
      ))}
    </select>
  );
}

/** Gives one site a level. What restricts agents covers its subdomains, and what gives them more does not. */
export function setLevel(site: string, level: Permission["level"], { otherSites }: Settings, old?: SiteRule): void {
  const rank = (of: string): number => (LEVELS as readonly string[]).indexOf(of);
  const isWide = rank(level) < rank(otherSites.level);
  act({ do: "rule", rule: { site, level, isWide }, old: old ?? { site, level, isWide: !isWide } });
}
