import { computeAccessibleName } from "dom-accessibility-api";
import { Ivya } from "ivya";
import { getElementAccessibleName } from "ivya/utils";
import { nameOf } from "../../../extension/src/page/aria/name.ts";
import { Pass } from "../../../extension/src/page/dom/pass.ts";

window.chrome.dom = { openOrClosedShadowRoot: () => null };
Ivya.create({ browser: "chromium" });
window.namers = {
  Tabrein: (elements, pass = new Pass()) => elements.map((element) => nameOf(element, pass)),
  "dom-accessibility-api": (elements) =>
    elements.map((element) => computeAccessibleName(element, { computedStyleSupportsPseudoElements: true })),
  ivya: (elements) => elements.map((element) => getElementAccessibleName(element, false)),
};
