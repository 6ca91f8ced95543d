import { hasPlaceholder } from "#protocol/flow-variables.ts";
import { LIMITS } from "#protocol/limits.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import type { Target } from "#protocol/target.ts";
import { MASK, type RecordedAction } from "../../common/page-api.ts";
import type { Tab } from "../browser/tab.ts";
import { takeStep } from "../engine/locate.ts";
import type { PageContext } from "../pipeline/handler.ts";
import { maskedUrl, withoutTypedSecrets } from "../qa/masking.ts";

/** A flow in the making. It has no value that was typed. */
export interface Recording {
  steps: { name: string; params: Params; variable?: string }[];
  /** How many things were done that no step could be made of. */
  missed: number;
}

/** What was typed into each variable's field, so that a later target that quotes it can use the variable. It is never stored. */
const typedValues = new WeakMap<Recording, Map<string, string>>();

function typedIn(recording: Recording): Map<string, string> {
  const values = typedValues.get(recording) ?? new Map<string, string>();
  typedValues.set(recording, values);
  return values;
}

const NOT_TEXT = /^(?:role|css|within|key|state|test_id)$/;

function withVariablesFor(value: unknown, recording: Recording): unknown {
  if (isRecord(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [
        key,
        NOT_TEXT.test(key) ? field : withVariablesFor(field, recording),
      ]),
    );
  if (typeof value !== "string") return value;
  const typed = [...typedIn(recording)].reverse();
  const whole = typed.find(([, text]) => text === value);
  if (whole) return `{{${whole[0]}}}`;
  const names = new Map(typed.toReversed().flatMap(([name, text]) => (text.length >= 4 ? [[text, name]] : [])));
  if (names.size === 0) return value;
  const quoted = [...names.keys()].sort((a, b) => b.length - a.length).map(asWords);
  return value.replace(new RegExp(quoted.join("|"), "gu"), (text) => `{{${names.get(text)}}}`);
}

const WORD = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\d]";

/** A pattern for a text that is not part of a longer word: whoever typed "note" did not name the field "Footnotes". */
function asWords(text: string): string {
  const edge = `(?:(?<!${WORD})|(?!${WORD}))`;
  return `${edge}${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}${edge}`;
}

/** An address whose query has what was typed, such as that of a search. */
function withVariablesInQuery(url: string, recording: Recording): string {
  const typed = [...typedIn(recording)].reverse();
  return url.replace(/(?<=[?&][^=&#]+=)[^&#]+/g, (value) => {
    const name = typed.find(([, text]) => text.length >= 4 && text === new URLSearchParams(`_=${value}`).get("_"))?.[0];
    return name ? `{{${name}}}` : value;
  });
}

function newVariable(label: string, { steps }: Recording): string {
  const stem = (label.toLowerCase().match(/\p{L}[\p{L}\p{N}]*/gu) ?? ["text"]).slice(0, 3).join("_").slice(0, 30);
  let name = stem;
  for (let count = 2; steps.some(({ variable }) => variable === name); count++) name = `${stem}_${count}`;
  return name;
}

function add({ lease: { recording }, session }: Tab, step: Recording["steps"][number]): void {
  if (!recording) return;
  if (recording.steps.length < LIMITS.flowSteps) recording.steps.push(step);
  else recording.missed++;
  session.save();
}

/** What a page script has seen done. */
export function takeRecorded({ step: name, target: seen, params, typed }: RecordedAction, tab: Tab): void {
  const { recording } = tab.lease;
  if (!recording || tab.hold.kind) return;
  if (!seen && name !== "press") {
    recording.missed++;
    return;
  }
  const last = recording.steps.at(-1);
  const isSame = (target: unknown): boolean => JSON.stringify(last?.params.target) === JSON.stringify(target);
  const continues =
    name === "fill" && last?.name === name && (isSame(seen) || isSame(withVariablesFor(seen, recording)));
  const target = continues ? last?.params.target : withVariablesFor(seen, recording);
  // Each key of one value, and each click of a double click, stands for the step before it.
  if (continues || (last?.name === name && isSame(target) && (name === "select" || params?.click_count)))
    recording.steps.pop();
  if (!typed || typed.isEmpty) {
    add(tab, { name, params: { target, ...params, ...(typed && { clear_before: true }) } });
    return;
  }
  const variable = newVariable(typed.label, recording);
  typedIn(recording).delete(variable);
  if (typed.value?.trim()) typedIn(recording).set(variable, typed.value.trim());
  const placeholder = `{{${variable}}}`;
  add(tab, {
    name,
    variable,
    params:
      name === "upload"
        ? { target, file: [placeholder] }
        : { target, value: placeholder, ...(typed.value === undefined && { secret: true }) },
  });
}

/** A navigation that no click or key in the page has led to. */
export function takeNavigation(tab: Tab, url: string, how: "typed" | "reload"): void {
  const { recording } = tab.lease;
  if (!recording || tab.hold.kind || !url.startsWith("http")) return;
  const safe = withoutTypedSecrets(maskedUrl(url), tab.session.secrets);
  const variable = safe.includes(MASK) || hasPlaceholder(url) ? newVariable("url", recording) : undefined;
  add(
    tab,
    how === "reload"
      ? { name: "reload", params: {} }
      : {
          name: "navigate",
          variable,
          params: { url: variable ? `{{${variable}}}` : withVariablesInQuery(safe, recording) },
        },
  );
}

export function takeAcceptedDialog({ lease: { recording }, hold, session }: Tab, isAnswered: boolean): void {
  const last = recording?.steps.at(-1);
  if (!recording || !last || hold.kind || !/^(?:click|press|check|uncheck|select)$/.test(last.name)) return;
  last.params.dialog = "accept";
  if (isAnswered) {
    last.variable ??= newVariable("answer", recording);
    last.params.dialog_text = `{{${last.variable}}}`;
  }
  session.save();
}

/** Commands that leave no trace in the page's own events, with the params that a step of theirs keeps. */
const UNSEEN = new Map([
  ["assert", /^(?!session_id|tab_id)/],
  ["wait-for", /^(?!session_id|tab_id)/],
  ["hover", /^(?:target|at)$/],
  ["drag", /^(?:target|to)$/],
]);

function quotes(value: unknown, secret: string): boolean {
  if (isRecord(value))
    return Object.entries(value).some(([key, field]) => !NOT_TEXT.test(key) && quotes(field, secret));
  return typeof value === "string" && value.includes(secret);
}

/** Readies the step for such a command while its refs are still good. The function that it gives adds it. */
export async function stepFor(name: string, given: Params, context: PageContext): Promise<(() => void) | undefined> {
  const { tab, session } = context;
  const { recording } = tab.lease;
  const kept = UNSEEN.get(name);
  if (!recording || !kept) return undefined;
  const params = Object.fromEntries(Object.entries(given).filter(([key]) => kept.test(key)));
  for (const key of ["target", "to"]) {
    const target = params[key] as Target | undefined;
    if (target?.ref || target?.within?.startsWith("@"))
      params[key] = await takeStep(context, target, "locators", null).then(
        ({ value }) => value[0] ?? null,
        () => null,
      );
  }
  const isUsable =
    params.target !== null && params.to !== null && ![...session.secrets].some((secret) => quotes(params, secret));
  return () =>
    isUsable
      ? add(tab, { name: name.replace("-", "_"), params: withVariablesFor(params, recording) as Params })
      : void recording.missed++;
}
