import { siteOf } from "#protocol/site-rules.ts";
import type { FrameOwner } from "../../common/page-api.ts";
import type { Progress } from "../base/progress.ts";
import { type Frame, FrameGone, RESPONSE_MS } from "../cdp/frame.ts";
import { isUndecided } from "../policy/session-limits.ts";
import { maySee, type TabContext } from "./context.ts";

/** A frame, with the way to it from the frame that a walk began in. */
export interface FramePath {
  frame: Frame;
  /** From the frame's parent outwards. */
  path: { frame: Frame; owner: FrameOwner }[];
}

/** A frame with its answer, and the frames in it. One that could not be read is undefined. */
export interface FrameTree<Answer> extends FramePath {
  answer: Answer;
  children: (FrameTree<Answer> | undefined)[];
}

export interface FrameWalk<Answer> {
  /** The frame elements that a frame's answer names. */
  framesIn(answer: Answer): FrameOwner[];
  /** Asks a frame, which is at `index` in its parent's list. */
  visit(frame: Frame, progress: Progress, parent: Answer, index: number): Promise<Answer>;
  /** Only for a visit that hands out no refs, since their numbers depend on the order. */
  inParallel?: boolean;
}

const HUNG = "a frame of the page does not respond, and was left out";

const noted = new WeakSet<Frame>();

function noteUndecided(frame: Frame, lease: TabContext["lease"]): void {
  if (noted.has(frame)) return;
  noted.add(frame);
  const site = siteOf(frame.site);
  lease.report("notes", `a frame of ${site} is left out; if the task needs it, \`ask-sites ${site}\` asks the person`);
}

/** The frame inside a frame element. Undefined when it is hung, has no document, or the session may not see it. */
export async function childFrame(
  parent: Frame,
  owner: FrameOwner,
  { session, lease, tab, progress }: TabContext,
): Promise<Frame | undefined> {
  const frame = await tab.frames.child(parent, owner, progress);
  if (frame && frame !== "hung" && isUndecided(session.limits, frame.site)) noteUndecided(frame, lease);
  if (frame !== "hung") return frame && maySee({ session, progress }, frame.site) ? frame : undefined;
  lease.report("notes", HUNG);
  return undefined;
}

/**
 * The one walk over a tab's frames, downwards from a frame that has already answered.
 *
 * A frame of another site can hang without its page. So a frame is left out, with a note, when it does not answer a ping
 * within a second, or when its visit takes longer than that and than half of the time that the request has left.
 */
export function walkFrames<Answer>(
  root: Frame,
  answer: Answer,
  walk: FrameWalk<Answer>,
  context: TabContext,
): Promise<FrameTree<Answer>> {
  const { lease, progress } = context;

  async function below(at: FramePath, own: Answer): Promise<FrameTree<Answer>> {
    const owners = walk.framesIn(own);
    const find = (owner: FrameOwner): Promise<Frame | undefined> => childFrame(at.frame, owner, context);
    const frames = await Promise.all(owners.map(find));
    const visit = async (
      owner: FrameOwner,
      index: number,
      mayRetry: boolean = true,
    ): Promise<FrameTree<Answer> | undefined> => {
      const frame = mayRetry ? frames[index] : await find(owner);
      if (!frame) return undefined;
      try {
        const theirs = await progress.withTimeout(Math.max(RESPONSE_MS, progress.remainingMs / 2), (limited) =>
          walk.visit(frame, limited, own, index),
        );
        if (theirs !== undefined) return await below({ frame, path: [{ frame: at.frame, owner }, ...at.path] }, theirs);
        lease.report("notes", HUNG);
      } catch (error) {
        if (!(error instanceof FrameGone)) throw error;
        // The frame has navigated, and its element may hold the next document by now.
        if (mayRetry) return visit(owner, index, false);
      }
      return undefined;
    };
    const children: FrameTree<Answer>["children"] = [];
    if (walk.inParallel) children.push(...(await Promise.all(owners.map((owner, index) => visit(owner, index)))));
    else for (const [index, owner] of owners.entries()) children.push(await visit(owner, index));
    return { ...at, answer: own, children };
  }

  return below({ frame: root, path: [] }, answer);
}

/** Every frame that could be read, each before the frames in it. */
export function allFrames<Answer>(tree: FrameTree<Answer>): FrameTree<Answer>[] {
  return [tree, ...tree.children.flatMap((child) => (child ? allFrames(child) : []))];
}
