/** Playwright's methods of a locator, each as Tabrein's commands. */
import { hasCode } from "#protocol/errors.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import type { Target } from "#protocol/target.ts";
import type { Link } from "./guest.ts";
import { misuse, optionsOf, targetOfValue, textOf } from "./locators.ts";
import { allMatches, onLocator } from "./matches.ts";
import type { Steps } from "./steps.ts";

export interface Call {
  steps: Steps;
  /** Sends a command with the call's target, and with the timeout of these options. */
  send(command: string, params?: Params, options?: unknown): Promise<Params>;
  target: Target;
  chain: Link[];
}

export type Method<On = Call> = (call: On, ...args: unknown[]) => unknown;

const nothing = (): undefined => undefined;

export function pointerParams(options: unknown): Params {
  const { button, clickCount, modifiers, position, force, delay, trial } = optionsOf(options);
  if (trial) throw misuse("the option trial is missing", "use isVisible() and isEnabled()");
  return { button, click_count: clickCount, modifiers, at: position, force, hold_ms: delay };
}

/** For `evaluate`. The argument goes as JSON, so it stays text. */
export function sourceOf(code: unknown, args: string[], argument: unknown): string {
  if (!isRecord(code) || typeof code.$function !== "string") return textOf(code, "the code");
  return `(${args}) => (${code.$function})(${[...args, JSON.stringify(argument ?? null)]})`;
}

export function screenshotParams(options: unknown): Params {
  const { path, fullPage } = optionsOf(options);
  return { out: path, full_page: fullPage };
}

export function uploadParams(files: unknown): Params {
  return { file: [files].flat().map((file) => textOf(file, "the file's path")) };
}

const fact =
  (what: string, more: Params = {}): Method =>
  async ({ send }, options) =>
    (await send("get", { what, ...more }, options)).value;

const opposite =
  (method: Method): Method =>
  async (...given) =>
    !(await method(...given));

/** What a ref stood for is not there when the ref is stale, and nothing has taken its place. */
const isVisible: Method = ({ steps, chain }) =>
  onLocator(steps, chain, (target) => steps.send("get", { what: "visible", target })).then(
    ({ value }) => value,
    (error) => (hasCode(error, "stale_ref") ? false : Promise.reject(error)),
  );

const type: Method = ({ send }, text, options) =>
  send("type", { text: textOf(text, "the text") }, options).then(nothing);

const setChecked: Method = ({ send }, isOn, options) =>
  send(isOn ? "check" : "uncheck", { force: optionsOf(options).force }, options).then(nothing);

async function selectOption({ send, target }: Call, wanted: unknown, options: unknown): Promise<unknown> {
  const choices = [wanted].flat().map((each) => (isRecord(each) ? each : { either: each }));
  const values: string[] = [];
  for (const { label, value, either, index } of choices) {
    const option = { css: "option", within: target, nth: Number(index) };
    values.push(
      textOf(
        index === undefined ? (label ?? value ?? either) : (await send("get", { what: "text", target: option })).value,
        "the option",
      ),
    );
  }
  const by = choices.every(({ label }) => label !== undefined)
    ? "label"
    : choices.every(({ value }) => value !== undefined)
      ? "value"
      : undefined;
  return (await send("select", { values, by }, options)).selected_values;
}

export const LOCATOR_METHODS: Record<string, Method> = {
  click: async ({ send, steps, target }, options) => {
    if (steps.chooser === "expected") steps.chooser = { target };
    else if (steps.download !== "expected") await send("click", pointerParams(options), options);
    else steps.download = { path: String((await send("download", {}, options)).path) };
  },
  dblclick: ({ send }, options) => send("click", { ...pointerParams(options), click_count: 2 }, options).then(nothing),
  hover: ({ send }, options) => send("hover", { at: optionsOf(options).position }, options).then(nothing),
  fill: ({ send }, value, options) => send("fill", { value: textOf(value, "the value") }, options).then(nothing),
  clear: ({ send }, options) => send("fill", { value: "" }, options).then(nothing),
  type,
  pressSequentially: type,
  press: ({ send }, key, options) => send("press", { key }, options).then(nothing),
  check: (call, options) => setChecked(call, true, options),
  uncheck: (call, options) => setChecked(call, false, options),
  setChecked,
  selectOption,
  setInputFiles: ({ send }, files, options) => send("upload", uploadParams(files), options).then(nothing),
  dragTo: ({ send, steps }, to, options) => {
    const { sourcePosition: at, targetPosition: to_at } = optionsOf(options);
    return send("drag", { to: targetOfValue(to, steps.newRefs), at, to_at }, options).then(nothing);
  },
  focus: ({ steps, target }) => void Object.assign(steps, { keyTarget: target }),
  scrollIntoViewIfNeeded: ({ send }, options) => send("scroll", {}, options).then(nothing),
  waitFor: ({ send }, options) => send("wait-for", { state: optionsOf(options).state }, options).then(nothing),

  all: ({ chain, steps }) => allMatches(chain, steps),
  count: fact("count"),
  innerText: fact("text"),
  textContent: fact("text"),
  allInnerTexts: fact("text", { all: true }),
  allTextContents: fact("text", { all: true }),
  inputValue: fact("value"),
  getAttribute: (call, attribute, options) => fact("attribute", { attribute })(call, options),
  boundingBox: fact("box"),
  isVisible,
  isHidden: opposite(isVisible),
  isChecked: async (call, options) =>
    (await fact("checked")(call, options)) ??
    Promise.reject(misuse("it is no checkbox, radio button or switch", "name the box itself")),
  isEnabled: fact("enabled"),
  isDisabled: opposite(fact("enabled")),
  isEditable: fact("editable"),
  innerHTML: async ({ send }, options) =>
    String((await send("get-html", {}, options)).html).replace(/^<(?:"[^"]*"|[^">])*>|<\/[^>]+>$/g, ""),
  ariaSnapshot: async ({ send, target }) => (await send("snapshot", { within: target, target: undefined })).text,
  screenshot: async ({ send }, options) => (await send("screenshot", screenshotParams(options))).path,
  evaluate: async ({ send }, code, argument) =>
    (await send("evaluate", { expression: sourceOf(code, ["element"], argument) })).value,
};
