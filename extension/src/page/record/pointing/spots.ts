/** Describes what the person has pointed at, and where that is. */
import { clip } from "#protocol/text.ts";
import type { Box } from "../../../common/page-api.ts";
import { PICTURE_MARGIN, type Placed, type Spot } from "../../../common/pointing.ts";
import { roleOf } from "../../aria/roles.ts";
import { maskText } from "../../aria/secrets.ts";
import { contentBox, type FrameElement, frameOwnerOf, indexIn, isFrame } from "../../dom/frames.ts";
import { Pass, queryAll } from "../../dom/pass.ts";
import { normalizeText, shownText } from "../../dom/text.ts";
import { labelOf } from "../../structure/labels.ts";
import { locatorsOf, selectorOf } from "../../targets/durable.ts";

const MAX_NAME = 60;

export function spotOf(element: Element, region: Box | undefined): Spot {
  const pass = new Pass();
  const [role, selector, corner] = [roleOf(element), selectorOf(element, pass), element.getBoundingClientRect()];
  const words = labelOf(element, pass) || (region ? "" : shownText(element, pass));
  return {
    id: `pin${crypto.getRandomValues(new Uint8Array(12)).toHex()}`,
    address: location.href,
    role: /^(?:generic|none)$/.test(role) ? element.localName.replace(/[^\w-]/g, "") : role,
    name: clip(maskText(normalizeText(words)), MAX_NAME),
    selector,
    target: locatorsOf(element, pass, 1)[0] ?? { css: selector },
    region: region && { ...region, x: region.x - corner.x, y: region.y - corner.y },
  };
}

const framesHere = (pass: Pass): FrameElement[] => queryAll("iframe,frame,object,embed", pass).filter(isFrame);

export function placed({ x, y, width, height }: Box, ownFrame?: Element): Placed {
  const isNear = (frame: Element): boolean => {
    const { left, top, right, bottom } = frame.getBoundingClientRect();
    const margin = PICTURE_MARGIN;
    return left < x + width + margin.x && right > x - margin.x && top < y + height + margin.y && bottom > y - margin.y;
  };
  return {
    box: { x, y, width, height },
    viewWidth: innerWidth,
    frameIndex: indexIn(parent, window),
    isNearFrame: framesHere(new Pass()).some((frame) => frame !== ownFrame && isNear(frame)),
  };
}

/** The same place in this document, for a spot in one of its frames. Frames in shadow roots have no index to tell them by. */
export function placedOutside({ box, frameIndex }: Placed): Placed | undefined {
  const pass = new Pass();
  const [frame, another] = framesHere(pass).filter((each) => frameOwnerOf(each).index === frameIndex);
  if (!frame || another) return undefined;
  const { x, y, scale } = contentBox(frame, pass);
  const outer = { x: x + box.x * scale, y: y + box.y * scale, width: box.width * scale, height: box.height * scale };
  return placed(outer, frame);
}
