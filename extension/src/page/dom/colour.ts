import { boxOf, type Pass, perPass, styleOf } from "./pass.ts";
import { childrenOf, closest, parentOf } from "./tree.ts";

type Colour = [red: number, green: number, blue: number, alpha: number];

/** Whether the text of the element, or of its `pseudo` element, is transparent or has the colour of what is behind it. */
export function textMatchesBackground(element: Element, pass: Pass, pseudo?: CSSStyleDeclaration): boolean {
  const foreground = channels((pseudo ?? styleOf(element, pass)).webkitTextFillColor);
  if (foreground[3] < 0.05) return !closest(element, (outer) => styleOf(outer, pass).backgroundClip === "text");
  const own = pseudo && channels(pseudo.backgroundColor);
  const background = own?.[3] ? own : backgroundOf(element, pass);
  return (
    background !== undefined &&
    Math.abs(foreground[0] - background[0]) +
      Math.abs(foreground[1] - background[1]) +
      Math.abs(foreground[2] - background[2]) <
      16 &&
    hasSolidBackground(element, pass)
  );
}

export function hasBackground(element: Element, pass: Pass): boolean {
  const { backgroundColor, backdropFilter } = styleOf(element, pass);
  return channels(backgroundColor)[3] > 0 || backdropFilter !== "none";
}

/** From 0 for an element without a background, to 1 for one that hides what is behind it. */
export function backgroundAlpha(style: CSSStyleDeclaration): number {
  return channels(style.backgroundColor)[3];
}

/** Whether the element's background differs from what is behind it. */
export function isFilled(element: Element, pass: Pass): boolean {
  const parent = parentOf(element);
  const { backgroundImage } = styleOf(element, pass);
  const [own, behind] = [backgroundOf(element, pass), parent && backgroundOf(parent, pass)];
  if (backgroundImage !== "none") return true;
  return !!own && !!behind && own.some((channel, index) => Math.abs(channel - (behind[index] ?? 0)) > 40);
}

const colours = new Map<string, Colour>();

function channels(colour: string): Colour {
  let known = colours.get(colour);
  if (!known) {
    const [red = 0, green = 0, blue = 0, alpha = 1] = colour.startsWith("rgb")
      ? (colour.match(/[\d.]+/g)?.map(Number) ?? [])
      : channelsFromCanvas(colour);
    if (colours.size > 1000) colours.clear();
    known = [red, green, blue, alpha];
    colours.set(colour, known);
  }
  return known;
}

/** Whether its own text is drawn in the colour of an error, or on it. */
export function isRed(element: Element, pass: Pass): boolean {
  if (![...element.childNodes].some((child) => child instanceof Text && /\S/.test(child.data))) return false;
  return paintsRed(element, pass) && element.checkVisibility();
}

export function paintsRed(element: Element, pass: Pass): boolean {
  const box = closest(element, (outer) => hasBackground(outer, pass));
  const isOfError = (colour: string): boolean => {
    const [red, green, blue] = channels(colour);
    return red > 110 && red > 1.6 * Math.max(green, blue) && Math.abs(green - blue) < 60;
  };
  const used = [styleOf(element, pass).color, ...(box ? [styleOf(box, pass).backgroundColor] : [])];
  return used.some(isOfError);
}

/**
 * Converts a colour to RGBA by painting it, because a computed `oklch()` or `color()` stays in its own colour space.
 */
function channelsFromCanvas(colour: string): number[] {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!canvas) return [];
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  return [...canvas.getImageData(0, 0, 1, 1).data].map((value, index) => (index === 3 ? value / 255 : value));
}

const backgroundOf = perPass((element: Element, pass): Colour | undefined => {
  const style = styleOf(element, pass);
  const colour = channels(style.backgroundColor);
  if (colour[3] !== 0) return colour[3] === 1 ? colour : undefined;
  const parent = parentOf(element);
  if (parent) return backgroundOf(parent, pass);
  return style.colorScheme.includes("dark") ? undefined : [255, 255, 255, 1];
});

/** A background whose channels differ by this much more than those behind it has a hue of its own. */
const MIN_TINT = 10;

/** Whether the element's background has another hue than what is behind it, and is not only lighter or darker. */
export function isTinted(element: Element, pass: Pass): boolean {
  const [red, green, blue, alpha] = channels(styleOf(element, pass).backgroundColor);
  const parent = alpha > 0 && parentOf(element);
  if (!parent) return false;
  const behind = backgroundOf(parent, pass) ?? backgroundOf(document.body ?? parent, pass) ?? [0, 0, 0, 1];
  const shifts = [red - behind[0], green - behind[1], blue - behind[2]].map((shift) => shift * alpha);
  const hasHue = (Math.max(red, green, blue) - Math.min(red, green, blue)) * alpha >= MIN_TINT;
  return hasHue && Math.max(...shifts) - Math.min(...shifts) >= MIN_TINT;
}

/** White text on a white page is still legible over an image, and there are many ways to put an image behind text. */
const hasSolidBackground = perPass((element: Element, pass): boolean => {
  const box = boxOf(element, pass);
  for (let outer: Element | null = element, inner: Element | undefined; outer; inner = outer, outer = parentOf(outer)) {
    const style = styleOf(outer, pass);
    if (style.backgroundImage !== "none" || style.textShadow !== "none" || hasPositionedPseudoElement(outer, pass))
      return false;
    if (/fixed|sticky/.test(style.position) && channels(style.backgroundColor)[3] < 1) return false;
    if (childrenOf(outer).some((child) => child !== inner && paintsBehind(child, box, pass))) return false;
    if (channels(style.backgroundColor)[3] === 1) break;
  }
  return true;
});

const hasPositionedPseudoElement = perPass((element: Element): boolean =>
  ["::before", "::after"].some((pseudo) => {
    const { content, position } = getComputedStyle(element, pseudo);
    return content !== "none" && position !== "static";
  }),
);

function paintsBehind(node: Node, text: DOMRect, pass: Pass): boolean {
  if (!(node instanceof Element)) return false;
  const { left, right, top, bottom, height } = boxOf(node, pass);
  const overlaps = left < text.right && right > text.left && top < text.bottom && bottom > text.top;
  if (overlaps) {
    const { backgroundImage, backgroundColor } = styleOf(node, pass);
    const isPicture = /^(?:img|svg|video|canvas|iframe)$/.test(node.localName) || backgroundImage !== "none";
    if (isPicture || channels(backgroundColor)[3] > 0 || hasPositionedPseudoElement(node, pass)) return true;
  }
  // A wrapper of positioned pictures has no height.
  return (overlaps || height === 0) && childrenOf(node).some((child) => paintsBehind(child, text, pass));
}
