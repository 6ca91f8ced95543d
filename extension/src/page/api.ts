import { TabreinError } from "#protocol/errors.ts";
import { ambiguous, describeTarget, type ElementSummary, MAX_LISTED_MATCHES, refNumber } from "#protocol/target.ts";
import { TIMES } from "#protocol/times.ts";
import type {
  NotYet,
  PageArgs,
  PageMethod,
  PageValue,
  StepAnswer,
  StepArgs,
  StepCall,
  StepName,
  StepValue,
} from "../common/page-api.ts";
import { isNotYet, type Outline, type OutlineOptions } from "../common/page-api.ts";
import { action } from "./actions/action.ts";
import { aim, aimAtPoint, frameAt, throughFrame } from "./actions/aim.ts";
import { noteClickedBox, unchangedBox } from "./actions/clicked-box.ts";
import { aimBeside, expectDrop, noteGrabbed } from "./actions/drop.ts";
import { examine, isVisible } from "./actions/examine.ts";
import { fill } from "./actions/fill.ts";
import { aimAtFocus, focus, leaveField, readyForKey } from "./actions/focus.ts";
import { InputBlocker } from "./actions/guard.ts";
import { notVisible } from "./actions/not-yet.ts";
import { fieldsFirst, withoutParts } from "./actions/parts.ts";
import { copy, paste } from "./actions/paste.ts";
import { readBack } from "./actions/read-back.ts";
import { routine } from "./actions/routine.ts";
import { reveal, scroll } from "./actions/scroll.ts";
import { select } from "./actions/select.ts";
import { expectTyped } from "./actions/typed-text.ts";
import { chooseFileInput, dropFiles, giveFiles, hasPickedFiles, stageFile } from "./actions/upload.ts";
import { lineBreakIn } from "./actions/widgets/editor.ts";
import { changes, nextFrame } from "./dom/changes.ts";
import { removeExtensionFrames } from "./dom/extension-frames.ts";
import { frameOwnerOf, framePosition, isFrame, sendFrameNonce } from "./dom/frames.ts";
import { Pass } from "./dom/pass.ts";
import { elementAt, focusedElement, matches, recheckShadowRoots } from "./dom/tree.ts";
import { isVisibleToUser } from "./dom/visibility.ts";
import { work } from "./dom/work.ts";
import { hasLazyScript } from "./libraries/registry.ts";
import { overlay } from "./overlay/overlay.tsx";
import { getDialogs, getSubmit } from "./reading/buttons.ts";
import { fetchText } from "./reading/fetch.ts";
import { followAction, isFollowable, withFollowableRefs } from "./reading/followable.ts";
import { htmlOf } from "./reading/html.ts";
import { audit, mask, useStorage } from "./reading/inspect.ts";
import { canTurnPage } from "./reading/next-page.ts";
import { isPdf, readPdf } from "./reading/pdf.ts";
import { getProperty, propertyOf, roundedBox } from "./reading/property.ts";
import { read } from "./reading/readable.ts";
import { listTables, scrollTableBack, summarizeTable, tablePaging, viewTable } from "./reading/table/view.ts";
import { pointing } from "./record/pointing/pointing.tsx";
import { findByWords, rowsOf, stateOf } from "./screen/find.ts";
import { beginFullPage, gapsInFullPage, scrollFullPage, untilAnimated } from "./screen/full-page.ts";
import { outline, refBoxes } from "./screen/outline.ts";
import { notePassage } from "./screen/passage.ts";
import { surveyForms } from "./structure/form-survey.ts";
import { modalOf } from "./structure/layers.ts";
import { bestOf, usedAs } from "./targets/best-match.ts";
import { locatorsOf } from "./targets/durable.ts";
import { shownFrames } from "./targets/frames.ts";
import { countedOf, resolveTarget } from "./targets/narrowing.ts";
import { nearestTo } from "./targets/nearest.ts";
import { refs } from "./targets/refs/ref-table.ts";

/** The return type of a handler. One whose result is `null` may return nothing. */
// biome-ignore lint/suspicious/noConfusingVoidType: these are the return types of functions that return nothing
type ReturnOf<Value> = Value extends null ? Value | void | Promise<Value | void> : Value;

type Steps = {
  [Name in StepName]: (
    element: Element,
    args: StepArgs<Name>,
    pass: Pass,
  ) => ReturnOf<StepValue<Name>> | NotYet | Promise<StepValue<Name> | NotYet>;
};
type Api = {
  [Method in PageMethod]: (
    args: PageArgs<Method>,
    pass: Pass,
  ) => ReturnOf<PageValue<Method>> | Promise<PageValue<Method>>;
};

/** The element that the worker is about to fetch through CDP. */
export const exposed = new Map<string, Element>();

const STEPS: Steps = {
  aim: async (element, args, pass) => {
    const mayPress = (now: Pass): boolean => "press" in followAction(element, now);
    if (args.readOnly && !mayPress(pass))
      throw new TabreinError("permission_denied", "the element is no longer an expander", "take a snapshot", {
        reason: "not_followable",
      });
    if (args.purpose === "drop") expectDrop(element, args.position, pass);
    if (args.position) return aimBeside(element, args.position, pass);
    if (args.purpose === "grab") noteGrabbed(element);
    if (args.purpose === "click") readBack.beforeClick(element);
    const point = await aim(element, args, pass);
    if (point === "already" || isNotYet(point)) return point;
    if (args.readOnly) action.require(() => mayPress(new Pass()));
    if (args.purpose === "grab") overlay.setInert(true);
    else overlay.avoid(point);
    return args.clicks === 1 && noteClickedBox(element, pass) ? { ...point, isOnBox: true } : point;
  },
  highlight: (element) => {
    element.scrollIntoView({ block: "center", behavior: "instant" });
    overlay.mark(element, true);
  },
  audit: (element) => audit(element),
  locators: (element, _, pass) => locatorsOf(element, pass),
  followAction: (element, _, pass) => followAction(element, pass),
  read: (element, options, pass) => {
    if (!isVisibleToUser(element, pass)) return notVisible(element, pass);
    return hasLazyScript("markdown") ? read(element, options, pass) : null;
  },
  listTables: (element, list, pass) => listTables(element, pass, list?.rows),
  pagerState: (element, _, pass) => ({
    isEnabled: canTurnPage(element, pass),
    url: matches(element, "a[href]:not([href^='#'],[href^=javascript])")
      ? (element as HTMLAnchorElement).href
      : undefined,
  }),
  fill,
  paste,
  copy: (element, _, pass) => copy(element, false, pass),
  dropFiles: (element) => dropFiles(element),
  find: () => null,
  chooseFileInput: (element, _, pass) => chooseFileInput(element, pass),
  examine,
  get: getProperty,
  expose: (element, { nonce }) => {
    exposed.clear();
    exposed.set(nonce, element);
  },
  focus: (element, { typing, text }, pass) => {
    const notYet = focus(element, typing, pass);
    if (!notYet && text) expectTyped(text, pass);
    return notYet;
  },
  lineBreak: (element, _, pass) => lineBreakIn(element, pass),
  html: (element, { maxBytes }, pass) => htmlOf(element, maxBytes, pass),
  outline: outlineForAgent,
  reveal: (element, _, pass) => reveal(element, pass),
  scroll,
  select,
};

/** Whether a step is about the value of a control, whose parts may have its label too. */
function isOfControl(name: StepName, args: unknown): boolean {
  return name === "get"
    ? /^(?:control|value)$/.test((args as StepArgs<"get">).what)
    : name === "fill" || name === "select";
}

async function step({ target, framesSearched, step: name, args }: StepCall, pass: Pass): Promise<StepAnswer> {
  const ref = refNumber(target.ref);
  const isHere = ref !== undefined && refs.knows(ref);
  if (!framesSearched && !isHere && shownFrames(undefined, pass).length > 0) return { found: "frames" };
  const { shown, hidden } = resolveTarget(target, pass);
  const usable = isOfControl(name, args) ? withoutParts(fieldsFirst(shown, target, pass), pass) : shown;
  const candidates = shown.length > 0 ? bestOf({ shown: usable, hidden }, target, name === "aim", pass) : hidden;
  const [element] = candidates;
  if (!element) {
    recheckShadowRoots();
    return { found: "none" };
  }
  const summary = (candidate: Element): ElementSummary => refs.summarize(candidate, pass);
  // Several hidden matches do not fail an action at once, because one of them may be about to be shown.
  const waitsUntilShown =
    shown.length === 0 && /^(?:aim|focus|fill|paste|copy|select|scroll|reveal|examine)$/.test(name);
  if (candidates.length > 1 && !waitsUntilShown)
    throw ambiguous(target, candidates.slice(0, MAX_LISTED_MATCHES).map(summary), candidates.length);
  if (candidates.length > 1) {
    const value: NotYet = {
      notYet: "element_not_visible",
      message: `${describeTarget(target)} matches ${candidates.length} elements, and none is shown`,
      hint: "narrow it with --has-text or --within, or open what holds it first",
    };
    return { found: "one", element: summary(element), value };
  }
  const run = STEPS[name] as (element: Element, args: unknown, pass: Pass) => unknown;
  return {
    found: "one",
    element: summary(name === "aim" && target.text !== undefined ? usedAs(element, pass) : element),
    value: (await run(element, args, pass)) ?? null,
  };
}

function outlineForAgent(root: Element | undefined, options: OutlineOptions, pass: Pass): Outline {
  const whole = outline(root, options, pass);
  if (isPdf())
    return { ...whole, lines: whole.isChanges ? [] : ["(a PDF; `read` gives its text)"], onScreen: "1", frames: [] };
  return options.readOnly ? { ...whole, lines: withFollowableRefs(whole.lines, pass) } : whole;
}

export const API: Api = {
  step,
  countMatches: ({ target }, pass) => {
    const { shown, hidden } = resolveTarget(target, pass);
    return {
      shown: shown.length,
      hidden: hidden.length,
      counted: countedOf({ shown, hidden }, pass).length,
      visible: [...shown, ...hidden].filter((element) => isVisible(element, pass)).length,
      frames: shownFrames(target.within, pass),
    };
  },
  list: ({ target, query, limit, readOnly, withRows }, pass) => {
    recheckShadowRoots();
    const byWords = query === undefined ? undefined : findByWords(query, pass);
    const byTarget = target && resolveTarget(target, pass).shown;
    const found =
      byWords && byTarget ? [...new Set(byTarget).intersection(new Set(byWords))] : (byWords ?? byTarget ?? []);
    const listed = found.slice(0, limit);
    const rows = withRows ? rowsOf(listed, pass) : [];
    const summaries = listed.map((element, at) => ({
      ...refs.summarize(element, pass),
      ...stateOf(element, pass),
      box: roundedBox(element, pass),
      row: rows[at]?.text,
      legend: rows[at]?.legend?.text,
    }));
    return {
      matches: summaries.map(({ ref, row, ...summary }) => ({
        ...summary,
        ref: readOnly && !isFollowable(ref, pass) ? "" : ref,
        row: readOnly && row ? withFollowableRefs([row], pass)[0] : row,
      })),
      total: found.length,
      isOfDialog: query !== undefined && modalOf(document, pass) !== undefined,
      frames: shownFrames(target?.within, pass),
    };
  },
  getAll: ({ target, ...query }, pass) =>
    countedOf(resolveTarget(target, pass), pass).map((element) => propertyOf(element, query, pass)),
  nearest: ({ target }, pass) => nearestTo(target, pass).map((element) => refs.summarize(element, pass)),
  getSubmit: (_, pass) => getSubmit(pass),
  getDialogs: (_, pass) => getDialogs(pass),
  notePassage: (_, pass) => notePassage(pass),
  outline: (options, pass) => outlineForAgent(undefined, options, pass),
  html: ({ maxBytes }, pass) => htmlOf(undefined, maxBytes, pass),
  scroll: (options, pass) => scroll(undefined, options, pass),
  viewport: () => {
    const { scrollWidth: width, scrollHeight: height } = document.scrollingElement ?? document.documentElement;
    return {
      width: innerWidth,
      height: innerHeight,
      pixelRatio: devicePixelRatio,
      scroll: { x: scrollX, y: scrollY },
      page: { width, height },
    };
  },
  beginFullPage,
  scrollFullPage,
  untilAnimated,
  gapsInFullPage: (_, pass) => gapsInFullPage(pass),
  hasLazyScript: ({ part }) => hasLazyScript(part),
  read: (options, pass) => read(document.body, options, pass),
  pdfUrl: () => (isPdf() ? location.href : null),
  readPdf: () => readPdf(action.expiresAt),
  listTables: (_, pass) => listTables(undefined, pass),
  summarizeTable: ({ key }, pass) => summarizeTable(key, pass),
  viewTable,
  scrollTableBack: ({ key }) => scrollTableBack(key),
  tablePaging: ({ key }, pass) => tablePaging(key, pass),
  fetch: ({ url }) => fetchText(url, action.expiresAt),
  audit: () => audit(undefined),
  mask: ({ texts }, pass) => mask(texts, pass),
  storage: useStorage,
  refBoxes: (_, pass) => refBoxes(pass),

  aimAtPoint: (args, pass) => {
    if (args.purpose === "click") readBack.beforeClick(elementAt(args.point.x, args.point.y));
    if (args.purpose === "grab") noteGrabbed(elementAt(args.point.x, args.point.y) ?? undefined);
    const aimed = aimAtPoint(args, pass);
    overlay.avoid(args.point);
    return aimed;
  },
  aimAtFocus: ({ typing, text }, pass) => {
    overlay.blur();
    const aimed = aimAtFocus(typing, pass);
    if ("element" in aimed && text) expectTyped(text, pass);
    return aimed;
  },
  blockInput: ({ forMs }) => action.arm(new InputBlocker(), forMs),
  pickedUp: () => action.pickedUp(),
  finish: () => action.finish(),
  settle: ({ delayMs, ms }) => action.settle(delayMs, ms),
  resume: ({ again }) => routine.resume(again),
  readBack: async (args) => ({
    ...(await readBack.verdict(args)),
    notes: readBack.review({ isSettled: false, hasFailed: false, isLook: false }).notes,
  }),
  reviewValues: (args) => readBack.review({ ...args, isSettled: args.isSettled && !work.has(TIMES.debounce) }),
  refuseIfLost: async () => {
    // A field that has just lost the focus may be about to change.
    await new Promise((resolve) => setTimeout(resolve));
    await work.reflexes();
    readBack.refuseIfLost();
  },
  unchangedBox: (_, pass) => unchangedBox(pass),
  leaveField,
  noteHeld: () => action.noteHeld(),
  readyForKey: ({ character }) => readyForKey(character),
  focusedFrame: () => {
    const focused = focusedElement();
    return isFrame(focused) ? frameOwnerOf(focused) : null;
  },
  lineBreakAtFocus: (_, pass) => lineBreakIn(focusedElement(), pass),
  frameAt: ({ point }, pass) => frameAt(point, pass),
  expectDrop: () => action.begin(undefined),
  paste: (args, pass) => paste(undefined, args, pass),
  copy: ({ cuts }, pass) => copy(undefined, cuts, pass) as Promise<PageValue<"copy">>,
  stageFile,
  giveFiles,
  hasPickedFiles,
  nextChange: ({ ms }) => changes.next(ms),
  nextFrame,

  surveyForms: (_, pass) => surveyForms(pass),
  hideOverlay: ({ hidden }) => {
    overlay.setHidden(hidden);
    pointing.setHidden(hidden);
  },
  refOfPin: ({ id }, pass) => {
    const element = pointing.pins.elementOf(id);
    return element ? refs.summarize(element, pass).ref : null;
  },
  throughFrame: async ({ key, point, hit }) => {
    const outer = await throughFrame(key, point, hit);
    // The browser routes input to a frame by what it last painted.
    if (hit && !isNotYet(outer) && overlay.avoid(outer)) await nextFrame().then(nextFrame);
    return outer;
  },
  framePosition,
  sendFrameNonce: ({ key, nonce }) => sendFrameNonce(key, nonce),
  removeExtensionFrames: (_, pass) => removeExtensionFrames(pass),
};
