/** Playwright's methods of the page, its keyboard and its mouse, each as Tabrein's commands. */
import type { Params } from "#protocol/messages.ts";
import { type Call, type Method, pointerParams, screenshotParams, sourceOf, uploadParams } from "./locator-methods.ts";
import { misuse, optionsOf, textOf } from "./locators.ts";

export type PageCall = Pick<Call, "steps" | "send">;

const nothing = (): undefined => undefined;

const asResponse = ({ final_url: address, status }: Params): unknown =>
  status ? { $response: { address, status } } : null;

const load =
  (command: string): Method<PageCall> =>
  ({ send }, options) =>
    send(command, {}, options).then(asResponse);

function answerDialogs(once: boolean): Method<PageCall> {
  return ({ steps }, event, accepts, text) => {
    if (event !== "dialog")
      throw misuse("a script gets no event but `dialog`", "the reply lists new tabs, downloads and failed requests");
    steps.dialogAnswer = accepts === true ? { once, text: typeof text === "string" ? text : undefined } : undefined;
  };
}

export const PAGE_METHODS: Record<string, Method<PageCall>> = {
  goto: ({ send, steps }, address, options) => {
    const url = textOf(address, "the address");
    return send(
      "navigate",
      { url: /^[/?#.]/.test(url) && URL.canParse(url, steps.url) ? new URL(url, steps.url).href : url },
      options,
    ).then(asResponse);
  },
  goBack: load("navigate-back"),
  goForward: load("navigate-forward"),
  reload: load("reload"),
  waitForNavigation: load("wait-for-navigation"),
  // Every step has waited for what it began.
  waitForLoadState: nothing,
  waitForTimeout: ({ steps }, ms) => steps.sleep(Number(ms) || 0),
  title: async ({ send }) => (await send("get", { what: "title" })).value,
  content: async ({ send }) => (await send("get-html")).html,
  screenshot: async ({ send }, options) => (await send("screenshot", screenshotParams(options))).path,
  evaluate: async ({ send }, code, argument) =>
    (await send("evaluate", { expression: sourceOf(code, [], argument) })).value,
  setViewportSize: ({ send }, size) => send("resize", optionsOf(size)).then(nothing),
  setDefaultTimeout: ({ steps }, ms) => void Object.assign(steps, { defaultTimeoutMs: Number(ms) || undefined }),
  on: answerDialogs(false),
  once: answerDialogs(true),
  off: ({ steps }) => void Object.assign(steps, { dialogAnswer: undefined }),
  waitForEvent: ({ steps }, event) => {
    if (event === "download") steps.download = "expected";
    else if (event === "filechooser") steps.chooser = "expected";
    else
      throw misuse(
        "a script can wait for no event but `download` and `filechooser`",
        'use page.on("dialog", …) for a dialog, and tabrein.tabList() and tabrein.tabSelect() for a popup',
      );
  },
};

/** For the download or the file chooser of the click after `waitForEvent`. */
export const EVENT_METHODS: Record<string, Method<PageCall>> = {
  setFiles: ({ send, steps: { chooser } }, files) => {
    if (typeof chooser !== "object")
      throw misuse("no click has opened a file chooser", 'call page.waitForEvent("filechooser") before the click');
    return send("upload", { ...chooser, ...uploadParams(files) }).then(nothing);
  },
  path: ({ steps }) => steps.downloadPath,
  saveAs: ({ steps }, path) => steps.moveDownload(textOf(path, "the file's path")),
};

function sendKeys({ send, steps }: PageCall, command: string, params: Params): Promise<undefined> {
  return send(command, { ...params, target: steps.keyTarget }).then(nothing);
}

const type: Method<PageCall> = (call, text) => sendKeys(call, "type", { text: textOf(text, "the text") });

export const KEYBOARD_METHODS: Record<string, Method<PageCall>> = {
  press: (call, key) => sendKeys(call, "press", { key }),
  type,
  insertText: type,
};

export const MOUSE_METHODS: Record<string, Method<PageCall>> = {
  click: ({ send }, x, y, options) => send("click", { ...pointerParams(options), at: { x, y } }).then(nothing),
  dblclick: ({ send }, x, y) => send("click", { at: { x, y }, click_count: 2 }).then(nothing),
  // While the button is down nothing is sent, since a drag is one command.
  move: ({ send, steps: { mouse } }, x, y) => {
    mouse.at = { x, y };
    return mouse.downAt ? undefined : send("hover", { at: mouse.at }).then(nothing);
  },
  down: ({ steps: { mouse } }) => {
    if (!mouse.at)
      throw misuse(
        "mouse.down() needs a mouse.move() before it",
        "use dragTo() on a locator, or boundingBox() for its place",
      );
    mouse.downAt = mouse.at;
  },
  up: ({ send, steps: { mouse } }) => {
    const { downAt: at, at: to_at } = mouse;
    mouse.downAt = undefined;
    return (at === to_at ? send("click", { at }) : send("drag", { at, to_at })).then(nothing);
  },
  wheel: ({ send }, dx, dy) => send("scroll", { dx, dy }).then(nothing),
};

/** What to use in the place of Playwright's names that are missing. */
export const INSTEAD: [RegExp, string][] = [
  [
    /^(?:\$\$?eval|evaluateAll|evaluateHandle|elementHandles?|\$\$?)$/,
    "use all() on a locator, and innerText() or getAttribute() on each match",
  ],
  [/^waitForFunction$/, "leave it out, since each step waits for what it began, or use waitFor() on a locator"],
  [
    /^(?:context|frames?|mainFrame|close|bringToFront|newPage)$/,
    "locators reach into frames, and tabrein.tabCreate() and the like handle tabs",
  ],
  [/^(?:down|up)$/, "use press() with a chord such as Shift+ArrowDown, or click({ modifiers })"],
  [/^(?:dispatchEvent|tap)$/, "use click(), fill() or press()"],
  [/^blur$/, 'use press("Tab")'],
  [/^(?:route|unroute)$/, "use tabrein.routeAdd() and tabrein.routeClear()"],
];
