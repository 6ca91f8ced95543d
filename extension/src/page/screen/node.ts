import type { FrameElement } from "../dom/frames.ts";
import type { InlineLink } from "./text-run.ts";

/** One line of a snapshot, with the lines below it. */
export interface OutlineNode {
  line: string;
  /** A `note` is in Tabrein's own words, and says what is left out. */
  kind: "text" | "control" | "heading" | "structure" | "frame" | "note";
  element: Element;
  children: OutlineNode[];
  /** The element whose position decides whether the line counts as on screen. */
  place: Element;
  /** Its own text, for `find`. */
  words?: string;
  /** The links inside its line. */
  links?: InlineLink[];
  /** For a control: the text that it shows instead of a name. */
  near?: string;
  /** For such a control: its line without that text, and the neighbour's line that the text has replaced. */
  bare?: string;
  replaced?: { node: OutlineNode; isBefore: boolean };
  /** For a row on one line: how the line begins, and what follows that. */
  row?: { head: string; parts: Part[] };
  /** For a text that the page cuts short: its line, cut too. */
  short?: string;
  /** A control that has no words on the screen, since it is an icon or shows only on hover. */
  isWordless?: boolean;
  /** A dialog, menu or list that lies over the page. */
  isLayer?: boolean;
  /** For a note: the siblings that were not read, since they are far from the screen. */
  unread?: { last: Element; count: number };
  frame?: FrameElement;
}

/** A text or a control in a row's line. */
export interface Part {
  node: OutlineNode;
  /** Its column, in a table. */
  column?: number;
}

export function nodeOf(
  kind: OutlineNode["kind"],
  element: Element,
  line: string,
  children: OutlineNode[] = [],
): OutlineNode {
  return { kind, element, line, children, place: element };
}

export function noteOn(element: Element, words: string): OutlineNode {
  return nodeOf("note", element, `(${words})`);
}
