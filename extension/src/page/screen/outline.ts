import { refNumber } from "#protocol/target.ts";
import { estimateTokens, LOOK_TOKENS } from "#protocol/tokens.ts";
import type { Box, Outline, OutlineOptions, PageValue } from "../../common/page-api.ts";
import { maskText } from "../aria/secrets.ts";
import { contentBox, frameOf, frameOwnerOf } from "../dom/frames.ts";
import { boxOf, type Pass } from "../dom/pass.ts";
import { recheckShadowRoots } from "../dom/tree.ts";
import { openModal } from "../dom/visibility.ts";
import { modalOf } from "../structure/layers.ts";
import { shownFrames } from "../targets/frames.ts";
import { refs } from "../targets/refs/ref-table.ts";
import { type Baseline, shown } from "./baseline.ts";
import { compare } from "./compare.ts";
import { controlsOnly } from "./interactive.ts";
import type { News } from "./news.ts";
import { noteOn } from "./node.ts";
import { forgetPassage, outcomeOfPassage } from "./passage.ts";
import { isLargePage, Reach } from "./reach.ts";
import { type Line, linesOf, refsIn } from "./reading.ts";
import { changesOf, type Reply, type ReplyOptions, screenOf } from "./reply.ts";
import { shownMenus } from "./site-menus.ts";
import { outlineTree } from "./walk.ts";

/** The document, or a part of it, as the agent has asked to see it. */
export function outline(root: Element | undefined, options: OutlineOptions, pass: Pass): Outline {
  const { view, maxTokens } = options;
  recheckShadowRoots();
  shown.begin();
  if (root || view === "page") return wholeOutline(root, options, pass);
  const { baseline } = shown;
  const isLook = (view === "screen" || view === "news") && maxTokens > 0 && maxTokens <= LOOK_TOKENS;
  const reach = isLook && isLargePage() ? new Reach(baseline?.changeCount, pass) : undefined;
  const lines = linesOf(outlineTree({ reach }, pass), pass);
  const read = lines.filter(({ node }) => !node.unread);
  const isModal = modalOf(document, pass) !== undefined;
  const comparison = baseline && compare(baseline, { lines, isModal, reach });
  const reply: ReplyOptions = {
    maxTokens,
    fillsUp: !isLook,
    detail: options.readOnly ? undefined : "look",
    earlierMenus: options.earlierMenus,
  };
  const isScreen = comparison?.isAnotherScreen ?? true;
  const outcome = options.endsPassage && isScreen ? outcomeOfPassage(lines, reply, pass) : undefined;
  if (outcome) return { ...answerOf(outcome, []), isChanges: true };
  if (options.remember && !isModal) forgetPassage();
  const news = view === "news" || view === "changes" ? comparison?.news : undefined;
  for (const line of options.hasScrolled ? read : [])
    if (line.isOnScreen && !line.isShown && !news?.changed.has(line)) news?.arrived.add(line);
  // A highlight that has moved to the entry that was clicked is no reason to print a menu again.
  for (const [line, was] of comparison?.isAnotherScreen ? (news?.changed ?? []) : [])
    line.isShown ||=
      !comparison?.news?.moved.has(line) &&
      was?.node.line.replace(" highlighted", "") === line.node.line.replace(" highlighted", "");
  const isSettled = (line: Line): boolean =>
    line.isShown ||
    (view === "news" && !line.isOnScreen && !line.node.row && news?.changed.has(line) === false && !reach);
  const printed =
    news && !comparison?.isAnotherScreen
      ? changesOf(read, options.interactive ? withoutText(news) : news, reply, pass)
      : screenOf(lines, view === "screen" ? undefined : new Set(read.filter(isSettled)), reply, pass);
  const isChanges = news !== undefined && !comparison?.isAnotherScreen;
  if (options.remember) {
    const far = reach
      ? [...(baseline?.others ?? []), ...(baseline?.lines ?? [])].filter((line) => !line.isNear && line.isShown)
      : [];
    shown.remember(read, { behind: behindAfter(baseline, isModal), others: isModal ? (baseline?.others ?? []) : far });
  }
  const kept = new Set(refsIn(read));
  return {
    ...answerOf(printed, lines),
    isChanges,
    siteMenus: isChanges ? undefined : shownMenus(read, pass),
    removedRefs: refsIn(news ? [...news.gone.values(), ...news.renewed.values()].flat() : []).filter(
      (ref) => !kept.has(ref),
    ),
  };
}

function behindAfter(baseline: Baseline | undefined, isModal: boolean): Line[] | undefined {
  return isModal ? (baseline?.behind ?? baseline?.lines ?? []) : undefined;
}

function withoutText(news: News): News {
  const isKept = ({ node }: Line): boolean => node.kind !== "text" || node.line.includes("@e");
  return {
    ...news,
    changed: new Map([...news.changed].filter(([line]) => isKept(line))),
    gone: new Map([...news.gone].map(([next, lines]) => [next, lines.filter(isKept)])),
  };
}

/** Every line. The worker cuts it to the limit, since that may take several replies. */
function wholeOutline(
  root: Element | undefined,
  { interactive, maxTokens, remember, readOnly }: OutlineOptions,
  pass: Pass,
): Outline {
  const tree = outlineTree({ root }, pass);
  const modal = root ? undefined : modalOf(document, pass);
  const lines = linesOf(tree, pass);
  const note =
    modal && !openModal(pass) ? linesOf([noteOn(modal.dialog, "the rest of the page is behind this")], pass) : [];
  const wanted = [...(interactive ? linesOf(controlsOnly(tree), pass) : lines), ...note];
  const printed = screenOf(
    wanted,
    undefined,
    { maxTokens: 0, fillsUp: true, detail: readOnly ? undefined : "snapshot" },
    pass,
  );
  const isCut =
    maxTokens > 0 && (printed.texts.length > maxTokens || estimateTokens(printed.texts.join("\n")) > maxTokens);
  for (const line of lines) line.isShown = (line.isOnScreen || !isCut) && (!interactive || line.node.kind !== "text");
  if (remember && root) shown.add(lines.filter(({ isShown }) => isShown));
  else if (remember) shown.remember(lines, { behind: behindAfter(shown.baseline, modal !== undefined), others: [] });
  const onScreen = printed.texts.map(() => 0);
  for (const [line, place] of printed.places) onScreen[place] = Number(line.isOnScreen);
  return { ...answerOf(printed, wanted), onScreen: onScreen.join("") };
}

function answerOf({ texts, places, isComplete }: Reply, lines: Line[]): Outline {
  return {
    lines: texts,
    onScreen: "",
    frames: lines.flatMap((line) => {
      const { frame, line: label } = line.node;
      return frame && line.isShown ? { owner: frameOwnerOf(frame), label, line: places.get(line) } : [];
    }),
    title: maskText(document.title),
    url: location.href,
    isComplete,
    isChanges: false,
    removedRefs: [],
  };
}

export function refBoxes(pass: Pass): PageValue<"refBoxes"> {
  const plain = ({ x, y, width, height }: Box): Box => ({ x, y, width, height });
  return {
    refs: refsIn(linesOf(outlineTree({}, pass), pass)).flatMap((ref) => {
      const element = refs.peek(refNumber(ref) ?? 0, pass);
      return element && boxOf(element, pass).width > 0 ? { ref, box: plain(boxOf(element, pass)) } : [];
    }),
    frames: shownFrames(undefined, pass).map(({ owner }) => ({
      owner,
      box: plain(contentBox(frameOf(owner.key), pass)),
    })),
  };
}
