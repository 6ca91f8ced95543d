import type { FrameElement } from "../locate/frames.ts";

/** One line of a snapshot, with the lines below it. */
export interface OutlineNode {
  line: string;
  kind: "text" | "control" | "heading" | "structure" | "frame";
  element: Element;
  children: OutlineNode[];
  /** The element whose position decides whether the line counts as on screen. */
  place: Element;
  /** Its own text, for `find`. */
  words?: string;
  links?: Element[];
  /** For a control: the text that it shows instead of a name. */
  near?: string;
  frame?: FrameElement;
}
