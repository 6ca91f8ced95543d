/** MathML as one line of text, such as `1/2 bh^2`. */
import { displayOf, type Pass } from "./pass.ts";
import { normalizeText } from "./text.ts";

/** One number, one symbol, or something in brackets. */
const ONE_TERM = /^(?:[\d.,]+|.\p{M}*|\([^()]*\)|\[[^[\]]*\])$/u;

/** These stand between their operands with a space on each side. */
const SPACED = /^[=<>+−±×÷←-⇿∈-∍∧-∪∼-⊋-]$/;

const grouped = (text: string = ""): string => (ONE_TERM.test(text) ? text : `(${text})`);

const tidy = (text: string): string => normalizeText(text).replace(/ (?=[)\],.;])|(?<=[([]) /g, "");

function textOf(element: Element, pass: Pass): string {
  const tag = element.localName;
  if (displayOf(element, pass) === "none" || tag === "mphantom") return "";
  if (tag === "mspace") return " ";
  if (element.childElementCount === 0) {
    // U+2061 applies a function. The three after it are invisible times, comma and plus.
    const text = element.textContent.replace("\u2061", " ").replace(/[\u2062-\u2064]/g, "");
    if (tag === "mi" && [...text.trim()].length > 1) return ` ${text} `;
    if (tag === "mo" && /^[,;]$/.test(text.trim())) return `${text.trim()} `;
    return tag === "mo" && SPACED.test(text.trim()) && element.previousElementSibling ? ` ${text} ` : text;
  }
  const parts = [...element.children].map((child) => textOf(child, pass));
  const terms = parts.map(tidy);
  const [first = "", second, third] = terms;
  const base = element.firstElementChild?.localName === "mrow" ? grouped(first) : first;
  switch (tag) {
    case "mfrac":
      return /^0(?![.\d]*[1-9])/.test(element.getAttribute("linethickness") ?? "")
        ? ` ${first}; ${second} `
        : ` ${grouped(first)}/${grouped(second)} `;
    case "msup":
    case "mover":
      return `${base}^${grouped(second)} `;
    case "msub":
    case "munder":
      return `${base}_${grouped(second)} `;
    case "msubsup":
    case "munderover":
      return `${base}_${grouped(second)}^${grouped(third)} `;
    case "msqrt":
      return `√${grouped(tidy(parts.join("")))} `;
    case "mroot":
      return `${grouped(first)}^(1/${grouped(second)}) `;
    case "mfenced":
      return `${element.getAttribute("open") ?? "("}${terms.join(", ")}${element.getAttribute("close") ?? ")"}`;
    case "mtable":
      return terms.join("; ");
    case "mtr":
      return terms.filter(Boolean).join(", ");
    case "semantics":
      return first;
    default:
      return parts.join("");
  }
}

export function mathText(math: Element, pass: Pass): string {
  return tidy(textOf(math, pass));
}

/**
 * The MathML for a formula that the element draws in another way. Typesetters hide the drawing from screen readers, and
 * put the MathML beside it where only they find it.
 */
export function mathDrawnBy(element: Element): Element | undefined {
  const [one, other] = [element.firstElementChild, element.lastElementChild];
  if (element.childElementCount !== 2 || !one || !other) return undefined;
  const source = one.ariaHidden === "true" ? other : other.ariaHidden === "true" ? one : undefined;
  const math = source?.localName === "math" ? source : source?.firstElementChild;
  const isAll =
    math?.localName === "math" &&
    element.textContent.trim().length <= one.textContent.length + other.textContent.length;
  return isAll ? math : undefined;
}
