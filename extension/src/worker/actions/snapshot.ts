import { DEFAULT_MAX_TOKENS, type Snapshot } from "#protocol/commands/seeing.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Target } from "#protocol/target.ts";
import { estimateTokens, LOOK_TOKENS } from "#protocol/tokens.ts";
import { BLANK } from "#protocol/url.ts";
import type { Outline, OutlineOptions, View } from "../../common/page-api.ts";
import { randomHex } from "../base/ids.ts";
import type { Progress } from "../base/progress.ts";
import type { Frame } from "../cdp/frame.ts";
import { BlankPage } from "../cdp/frames.ts";
import type { Tab } from "../cdp/tab.ts";
import { isReadOnly } from "../policy/session-limits.ts";
import type { TabContext } from "./context.ts";
import { allFrames, type FrameTree, walkFrames } from "./frame-walk.ts";
import { partOfPage, takeStep } from "./locate.ts";
import { earlierMenus, noteMenus } from "./site-menus.ts";
import { cap, depthOf, type Lines } from "./token-cap.ts";
import { untilShown } from "./until-shown.ts";

export interface SnapshotOptions {
  interactive?: boolean;
  within?: Target;
  view?: View;
  hasScrolled?: boolean;
  maxDepth?: number;
  maxTokens?: number;
  /** False for a snapshot that the agent may never read, which the next delta must not start from. */
  remember?: boolean;
  /** The agent has come from another page, and needs the site's menus only if it has not had them there. */
  isNextPage?: boolean;
}

/** The last capped snapshot of each tab, with what is left to show of it. */
const remainders = new WeakMap<Tab, { cursor: string; whole: Lines; shown: Uint8Array; url: string; title: string }>();

/** A frame gets this much of a look, however much the page around it has taken. */
const MIN_FRAME_TOKENS = 400;

/** The options that are the same for every frame. */
type CommonOptions = Omit<OutlineOptions, "readOnly">;

export async function takeSnapshot(
  context: TabContext,
  {
    interactive = false,
    within,
    view = "page",
    hasScrolled = false,
    maxDepth,
    maxTokens = view === "screen" || view === "news" ? LOOK_TOKENS : DEFAULT_MAX_TOKENS,
    remember = true,
    isNextPage = view === "news",
  }: SnapshotOptions,
): Promise<Snapshot> {
  const { tab } = context;
  const options: CommonOptions = { view: within ? "page" : view, hasScrolled, interactive, remember, maxTokens };
  await untilShown(context);
  const { frame, outline } = await firstOutline(within, options, isNextPage, context);
  if (frame && remember && !within) noteMenus(tab, frame, outline.siteMenus ?? []);
  const tree = frame && (await outlineFrames(frame, outline, options, context));
  const whole = tree ? joinFrames(tree) : outline;
  const { url, title } = outline;
  if (options.view === "page") {
    const kept = maxDepth === undefined ? whole : shallow(whole, maxDepth);
    const remainder = { cursor: "", whole: kept, shown: new Uint8Array(kept.lines.length), url, title };
    const page = pageOf(tab, remainder, maxTokens, remember);
    return { ...page, truncated: page.truncated || kept.lines.length < whole.lines.length };
  }
  const answers = tree ? allFrames(tree).map(({ answer }) => answer) : [];
  return {
    ...described(tab, whole.lines.join("\n"), outline),
    truncated: answers.some(({ isComplete }) => !isComplete),
    snapshot_kind: outline.isChanges ? "incremental" : "full",
    removed_refs: answers.flatMap(({ removedRefs }) => removedRefs),
  };
}

function described(tab: Tab, text: string, { url, title }: { url: string; title: string }): Snapshot {
  return {
    text,
    url,
    title,
    ref_count: new Set(text.match(/@e\d+/g)).size,
    truncated: false,
    next_cursor: null,
    snapshot_kind: "full",
    document_version: tab.state.version,
    removed_refs: [],
  };
}

export function continueSnapshot(tab: Tab, cursor: string, maxTokens: number): Snapshot {
  const remainder = remainders.get(tab);
  if (remainder?.cursor !== cursor)
    throw new TabreinError(
      "invalid_params",
      "this cursor is not that of the tab's last capped snapshot",
      "take a new snapshot, and use its next_cursor",
    );
  return pageOf(tab, remainder, maxTokens, true);
}

function pageOf(
  tab: Tab,
  remainder: NonNullable<ReturnType<typeof remainders.get>>,
  maxTokens: number,
  remember: boolean,
): Snapshot {
  const cursor = randomHex(3);
  const { text, isComplete } = cap(
    remainder.whole,
    remainder.shown,
    maxTokens,
    remember ? `snapshot --cursor ${cursor}` : "snapshot",
  );
  if (remember && isComplete) remainders.delete(tab);
  else if (remember) remainders.set(tab, { ...remainder, cursor });
  return { ...described(tab, text, remainder), truncated: !isComplete, next_cursor: isComplete ? null : cursor };
}

function optionsFor({ site }: Frame, options: CommonOptions, { session }: TabContext): OutlineOptions {
  return { ...options, readOnly: isReadOnly(session.limits, site) };
}

async function firstOutline(
  within: Target | undefined,
  options: CommonOptions,
  isNextPage: boolean,
  context: TabContext,
): Promise<{ frame?: Frame; outline: Outline }> {
  const { tab, progress } = context;
  if (within) {
    const { frame, value } = await takeStep(context, await partOfPage(within, context), "outline", (inner) =>
      optionsFor(inner, options, context),
    );
    return { frame, outline: value };
  }
  try {
    return await tab.frames.withMain(progress, async (frame) => ({
      frame,
      outline: await frame.read(
        "outline",
        {
          ...optionsFor(frame, options, context),
          earlierMenus: isNextPage ? earlierMenus(tab, frame) : [],
          endsPassage: progress.request.passage !== undefined && options.view === "news",
        },
        progress,
      ),
    }));
  } catch (error) {
    if (error instanceof BlankPage)
      return {
        outline: {
          lines: [],
          onScreen: "",
          frames: [],
          title: "",
          url: BLANK,
          isComplete: true,
          isChanges: false,
          removedRefs: [],
        },
      };
    throw error;
  }
}

function outlineFrames(
  root: Frame,
  outline: Outline,
  options: CommonOptions,
  context: TabContext,
): Promise<FrameTree<Outline>> {
  const { view, maxTokens } = options;
  const costOf = ({ lines }: Outline): number => (view === "page" ? 0 : estimateTokens(lines.join("\n")));
  let room = maxTokens - costOf(outline);
  const visit = async (frame: Frame, progress: Progress): Promise<Outline> => {
    const share = maxTokens === 0 ? 0 : Math.min(maxTokens, Math.max(room, MIN_FRAME_TOKENS));
    const inner = await frame.read("outline", optionsFor(frame, { ...options, maxTokens: share }, context), progress);
    room -= costOf(inner);
    return inner;
  };
  return walkFrames(root, outline, { framesIn: ({ frames }) => frames.map(({ owner }) => owner), visit }, context);
}

/** Puts each frame's lines below the line of its element. Those of a frame whose line is not printed come last. */
function joinFrames({ answer: outline, children }: FrameTree<Outline>): Lines {
  if (outline.frames.length === 0) return outline;
  const inner = new Map<number, Lines>();
  const last: string[] = [];
  outline.frames.forEach(({ line, label }, index) => {
    const child = children[index];
    const lines = child ? joinFrames(child) : { lines: line === undefined ? [] : ["(cannot be read)"], onScreen: "1" };
    const mark = outline.isChanges && !child?.answer.isChanges ? "+ " : "";
    if (line !== undefined) inner.set(line, lines);
    else if (lines.lines.length > 0) last.push(`  ${label}`, ...lines.lines.map((text) => mark + text));
  });
  const whole: Lines = { lines: [], onScreen: "" };
  outline.lines.forEach((line, index) => {
    const { lines, onScreen } = inner.get(index) ?? { lines: [], onScreen: "" };
    const indent = " ".repeat(depthOf(line.replace(/^[+~]/, " ")) + 1);
    whole.lines.push(line);
    for (const text of lines) whole.lines.push(indent + text);
    whole.onScreen += outline.onScreen[index] === "1" ? `1${onScreen}` : "0".repeat(lines.length + 1);
  });
  return { ...whole, lines: [...whole.lines, ...last] };
}

function shallow({ lines, onScreen }: Lines, maxDepth: number): Lines {
  const kept = [...lines.keys()].filter((index) => depthOf(lines[index] ?? "") < maxDepth);
  const marked = (index: number): string => `${lines[index]}${depthOf(lines[index + 1] ?? "") >= maxDepth ? " …" : ""}`;
  return { lines: kept.map(marked), onScreen: kept.map((index) => onScreen[index]).join("") };
}
