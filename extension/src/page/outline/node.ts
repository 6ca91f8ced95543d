import type { FrameElement } from "../locate/frames.ts";

export interface OutlineNode {
  line: string;
  kind: "text" | "control" | "heading" | "structure" | "frame";
  element: Element;
  children: OutlineNode[];
  /** What has to be on screen for the line to be. */
  place: Element;
  /** Its own text, for `find`. */
  words?: string;
  links?: Element[];
  /** For a control: the text that it shows instead of a name. */
  near?: string;
  frame?: FrameElement;
}
