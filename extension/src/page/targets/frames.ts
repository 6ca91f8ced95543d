import type { MatchCount } from "../../common/page-api.ts";
import { frameOwnerOf, isFrame } from "../dom/frames.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { contains } from "../dom/tree.ts";
import { blockerOf, isVisibleToUser } from "../dom/visibility.ts";
import { scopesOf } from "./narrowing.ts";
export function shownFrames(within: string | undefined, pass: Pass): MatchCount["frames"] {
  const frames = queryAll("iframe,frame,object,embed", pass)
    .filter(isFrame)
    .filter((frame) => isVisibleToUser(frame, pass) && !blockerOf(frame, pass));
  const scopes = frames.length > 0 && within !== undefined ? scopesOf(within, pass) : [];
  return frames.map((frame) => ({
    owner: frameOwnerOf(frame),
    inside: scopes.some((scope) => contains(scope, frame)),
  }));
}
