import type { Target } from "#protocol/target.ts";
import type { MatchCount } from "../../common/page-api.ts";
import { frameOwnerOf, isFrame } from "../dom/frames.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { contains } from "../dom/tree.ts";
import { blockerOf, isVisibleToUser } from "../dom/visibility.ts";
import { scopesOf } from "./narrowing.ts";

export function shownFrames(within: Target["within"], pass: Pass): MatchCount["frames"] {
  const frames = queryAll("iframe,frame,object,embed", pass)
    .filter(isFrame)
    .filter((frame) => isVisibleToUser(frame, pass) && !blockerOf(frame, pass));
  const levels: Element[][] = [];
  for (let at = within; at !== undefined && frames[0]; at = typeof at === "object" ? at.within : undefined)
    levels.push(scopesOf(at, pass));
  return frames.map((frame) => ({
    owner: frameOwnerOf(frame),
    inside: levels.findIndex((scopes) => scopes.some((scope) => contains(scope, frame))),
  }));
}
