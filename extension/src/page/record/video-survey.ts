import type { Box } from "../../common/page-api.ts";
import type { VideoSurvey } from "../../common/video-survey.ts";
import { isSecretField } from "../aria/secrets.ts";
import { contentBox, frameOwnerOf, indexIn, isFrame } from "../dom/frames.ts";
import { boxOf, type Pass, queryAll, roots } from "../dom/pass.ts";
import { matches } from "../dom/tree.ts";
import { overlay } from "../overlay/overlay.tsx";

const WIDEST_SCROLLBAR = 25;

const plain = ({ x, y, width, height }: Box): Box => ({ x, y, width, height });

const isInView = ({ x, y, width, height }: Box): boolean =>
  width > 0 && height > 0 && x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;

export function surveyForVideo(withTexts: boolean, pass: Pass): VideoSurvey {
  const shown = (selector: string): Element[] =>
    queryAll(selector, pass).filter(
      (element) =>
        isInView(boxOf(element, pass)) && Element.prototype.checkVisibility.call(element, { visibilityProperty: true }),
    );
  const fields = shown("input,textarea,select,[contenteditable]");
  const secretFields = fields.filter((field) => isSecretField(field, pass));
  const values = fields.map((field) => ({ text: shownValue(field), box: plain(boxOf(field, pass)) }));
  return {
    path: pathOf(window),
    view: visibleView(),
    covers: [...secretFields.map((field) => boxOf(field, pass)), overlay.panelBox ?? []].flat().map(plain),
    texts: withTexts ? [...textsInView(pass), ...values] : [],
    frames: shown("iframe,frame,object,embed")
      .filter(isFrame)
      .map((frame) => ({ index: frameOwnerOf(frame).index, box: contentBox(frame, pass) })),
  };
}

function shownValue(field: Element): string {
  if (field instanceof HTMLSelectElement) return [...field.options].map(({ label }) => label).join("\n");
  return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement
    ? field.value || field.placeholder
    : "";
}

function textsInView(pass: Pass): VideoSurvey["texts"] {
  const texts: VideoSurvey["texts"] = [];
  const range = new Range();
  for (const root of roots(pass)) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode as Text;
      if (!/\S/.test(node.data) || (node.parentElement && matches(node.parentElement, "script,style"))) continue;
      range.selectNodeContents(node);
      const box = range.getBoundingClientRect();
      if (isInView(box)) texts.push({ text: node.data, box: plain(box) });
    }
  }
  return texts;
}

function pathOf(child: Window): number[] {
  return child === child.parent ? [] : [...pathOf(child.parent), indexIn(child.parent, child)];
}

/** A picture has the scrollbars, which the visual viewport leaves out. */
function visibleView(): Box {
  const { offsetLeft: x, offsetTop: y, width, height } = visualViewport as VisualViewport;
  const withScrollbar = (size: number, outer: number): number => (outer - size <= WIDEST_SCROLLBAR ? outer : size);
  return { x, y, width: withScrollbar(width, innerWidth), height: withScrollbar(height, innerHeight) };
}
