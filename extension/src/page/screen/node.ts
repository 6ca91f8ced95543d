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
  frame?: FrameElement;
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
