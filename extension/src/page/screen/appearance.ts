/** Tells an app that is still starting from a page that is ready, by its structure alone. */
import { TIMES } from "#protocol/times.ts";
import type { Appearance } from "../../common/page-messages.ts";
import { CONTROL_SELECTOR, isControl } from "../aria/roles.ts";
import { nextFrame, untilIdle } from "../dom/changes.ts";
import { boxOf, displayOf, Pass, roots, styleOf } from "../dom/pass.ts";
import { laidOutChildren, shownText } from "../dom/text.ts";
import { closest, contains, elementAt } from "../dom/tree.ts";
import { isOnScreen, isVisibleToUser } from "../dom/visibility.ts";

/** A page with more text than this, or with any control, has content. */
const SPARSE_CHARACTERS = 120;

/** An animation that takes longer for one round is a decoration. */
const SLOWEST_SPINNER_MS = 5000;

const DECLARES_WAITING = "[aria-busy=true],progress:indeterminate,[role=progressbar]:not([aria-valuenow])";

type Content = "none" | "picture" | "words" | "much";

export async function appearance(): Promise<Appearance> {
  if (!/html/.test(document.contentType) || (document.readyState === "complete" && document.scripts.length === 0))
    return "shown";
  await nextFrame();
  await untilIdle(TIMES.brief);
  return appearanceNow(new Pass());
}

function appearanceNow(pass: Pass): Appearance {
  const { body } = document;
  if (!body) return "empty";
  const content = contentOf(body, pass);
  if (content !== "much") return saysWait(body, content, pass) ? "splash" : content === "none" ? "empty" : "sparse";
  if (isBehindSplash(pass)) return "splash";
  // Finding all shadow roots would slow every ordinary page down.
  const signs = [...document.querySelectorAll(DECLARES_WAITING), ...animated(document.getAnimations().filter(spins))];
  if (signs.some((sign) => isInView(sign, pass))) return "busy";
  const main = document.querySelector("main,[role=main]");
  if (!main?.checkVisibility()) return "shown";
  const inMain = contentOf(main, pass);
  return inMain === "none" || (inMain !== "much" && saysWait(main, inMain, pass)) ? "busy" : "shown";
}

/** It stops at the first control, which on most pages is among the first elements. */
function contentOf(root: Element, pass: Pass): Content {
  let characters = 0;
  let hasPicture = false;
  const left = [root];
  for (let element = left.pop(); element; element = left.pop()) {
    if (displayOf(element, pass) === "none") continue;
    const isEmbedded = /^(?:iframe|frame|embed|object|video|canvas)$/.test(element.localName);
    if ((isEmbedded || isControl(element)) && isVisibleToUser(element, pass)) return "much";
    hasPicture ||= /^(?:img|svg)$/.test(element.localName) && isVisibleToUser(element, pass);
    for (const child of laidOutChildren(element, pass).reverse()) {
      if (child instanceof Element) left.push(child);
      else if (child instanceof Text && /\S/.test(child.data) && isVisibleToUser(element, pass))
        characters += child.data.trim().length;
    }
    if (characters > SPARSE_CHARACTERS) return "much";
  }
  return characters > 0 ? "words" : hasPicture ? "picture" : "none";
}

/** For an element with little content, where any endless animation is a sign of waiting. */
function saysWait(element: Element, content: Content, pass: Pass): boolean {
  // A few words that trail off say so in any language.
  if (content === "words" && /(?:…|\.\.\.)$/.test(shownText(element, pass))) return true;
  return roots(pass)
    .flatMap((root) => [...root.querySelectorAll(DECLARES_WAITING), ...animated(root.getAnimations().filter(repeats))])
    .some((sign) => contains(element, sign) && isInView(sign, pass));
}

/** Whether a picture or a sign of waiting lies over the whole viewport, and over every control in it. */
function isBehindSplash(pass: Pass): boolean {
  const cover = closest(elementAt(innerWidth / 2, innerHeight / 2), (element) => {
    const { width, height } = boxOf(element, pass);
    return /fixed|absolute/.test(styleOf(element, pass).position) && width * height > 0.9 * innerWidth * innerHeight;
  });
  if (!cover) return false;
  const content = contentOf(cover, pass);
  if (content === "much" || (content !== "picture" && !saysWait(cover, content, pass))) return false;
  const controls = [...document.querySelectorAll(CONTROL_SELECTOR)].filter((control) => isInView(control, pass));
  return (
    controls.length > 0 &&
    controls.every((control) => {
      const { x, y, width, height } = boxOf(control, pass);
      const top = elementAt(x + width / 2, y + height / 2);
      return !top || contains(cover, top);
    })
  );
}

function isInView(element: Element, pass: Pass): boolean {
  return isOnScreen(element, pass) && isVisibleToUser(element, pass);
}

function animated(animations: Animation[]): Element[] {
  return animations.flatMap(({ effect }) => (effect instanceof KeyframeEffect && effect.target) || []);
}

function repeats({ effect, playState }: Animation): boolean {
  const { iterations, duration } = effect?.getComputedTiming() ?? {};
  return playState === "running" && iterations === Number.POSITIVE_INFINITY && Number(duration) <= SLOWEST_SPINNER_MS;
}

function spins(animation: Animation): boolean {
  return (
    repeats(animation) &&
    animation.effect instanceof KeyframeEffect &&
    animation.effect.getKeyframes().some(({ transform, rotate }) => /3[56]\ddeg|1turn/.test(`${transform} ${rotate}`))
  );
}
