import type { Effect } from "./profiles.ts";

/** What the person's log and questions can say that a command does. Each has two texts in each of the UI's languages. */
export type Verb =
  | "open"
  | "look"
  | "read"
  | "inspect"
  | "screenshot"
  | "wait"
  | "scroll"
  | "use"
  | "click"
  | "tick"
  | "untick"
  | "hover"
  | "type"
  | "press"
  | "choose"
  | "drag"
  | "copy"
  | "upload"
  | "download"
  | "script"
  | "storage"
  | "emulate"
  | "mock"
  | "unmock"
  | "record"
  | "endRecording"
  | "video"
  | "endVideo"
  | "proxy"
  | "help"
  | "comments"
  | "ask"
  | "flow"
  | "start"
  | "end"
  | "tabs"
  | "borrow"
  | "status";

const BY_EFFECT: Record<Effect | "none", Verb> = {
  observe: "look",
  navigate: "open",
  follow: "read",
  inspect: "inspect",
  interact: "use",
  script: "script",
  adopt: "borrow",
  browser: "tabs",
  none: "status",
};

export function verbOf({ verb, effect }: { verb?: Verb; effect: Effect | "none" }): Verb {
  return verb ?? BY_EFFECT[effect];
}
