/** State that a page only paints. It is found by comparing a control or a row with its peers. */

import { ligatureOf } from "../aria/icons.ts";
import { isDisabled } from "../aria/states.ts";
import { type Pass, perPass, styleOf } from "../dom/pass.ts";
import { matches, parentOf } from "../dom/tree.ts";
import { isVisibleToUser } from "../dom/visibility.ts";
import { CHOSEN_CLASS, drawnToggleState } from "./drawn-toggle.ts";
import { hasWords } from "./labels.ts";
import { leadOf, piecesOf } from "./pieces.ts";
import { peersOf, siblingCount } from "./rows.ts";

const DECLARES_CHOICE = "input,select,textarea,[aria-checked],[aria-selected],[aria-pressed],[aria-current]";

/** A button that is painted for what it does, and not for being chosen. */
const VARIANT_CLASS = /primary|danger|destructive|submit/i;

/** The words for how a control or a row looks, where that differs from what it declares. */
export function drawnStates(element: Element, pass: Pass): string[] {
  const isOn = drawnToggleState(element, pass);
  if (looksDisabled(element, pass)) return ["looks disabled"];
  if (isOn !== undefined) return [isOn ? "looks on" : "looks off"];
  if (matches(element, DECLARES_CHOICE)) return [];
  const wrapper = parentOf(element);
  const isWrapped = wrapper !== null && peersOf(element, pass).length < 2 && siblingCount(element, pass) < 3;
  const item = isWrapped && wrapper.firstElementChild === element ? wrapper : element;
  const word = standingOut(peersOf(item, pass), pass).get(item);
  return word && (item === element || word === "highlighted") ? [word] : [];
}

function looksDisabled(element: Element, pass: Pass): boolean {
  const { cursor, pointerEvents, opacity } = styleOf(element, pass);
  const isDimmed = Number(opacity) < 0.7 && Number(opacity) > 0.05;
  return (cursor === "not-allowed" || (pointerEvents === "none" && isDimmed)) && !isDisabled(element);
}

export function isStruck(element: Element, pass: Pass): boolean {
  return styleOf(element, pass).textDecorationLine.includes("line-through");
}

/** An item may leave its paint to the link that fills it. */
function facesOf(item: Element): Element[] {
  const inner = item.firstElementChild;
  return inner && item.childElementCount < 3 && matches(inner, "a,button") ? [item, inner] : [item];
}

/** What a page changes to restyle an item. The pointer changes none of it. */
const marksOf = perPass((item: Element): string =>
  facesOf(item)
    .map(
      (face) =>
        `${face.getAttribute("class") ?? ""} ${face.getAttribute("data-state") ?? ""} ${face.getAttribute("style") ?? ""}`,
    )
    .join(" ")
    .trim(),
);

const paintOf = perPass((item: Element, pass): string =>
  facesOf(item)
    .map((face) => {
      const style = styleOf(face, pass);
      const edges = [style.borderBottom, style.borderLeft].filter((edge) => !edge.startsWith("0px"));
      return [style.backgroundColor, style.backgroundImage, style.boxShadow, style.fontWeight, ...edges].join();
    })
    .join(),
);

/** Compared in full, a long list would cost a style for each of its rows. */
const MAX_KINDS = 24;

const standingOut = perPass((peers: Element[], pass): Map<Element, string> => {
  const words = new Map<Element, string>();
  const kinds = [...Map.groupBy(peers, (peer) => marksOf(peer, pass)).values()];
  if (kinds.length < 2 || isStriped(peers, pass)) return words;
  const samples = kinds.slice(0, MAX_KINDS).flatMap((alike) => {
    const shown = alike.slice(0, 3).filter((peer) => isVisibleToUser(peer, pass));
    const sample = shown.find((peer) => !matches(peer, ":hover")) ?? shown[0];
    return sample ? { alike, sample, isBold: hasBoldLead(sample, pass) } : [];
  });
  const differInWeight = new Set(samples.map(({ isBold }) => isBold)).size > 1;
  for (const { alike, sample, isBold } of samples) {
    const others = samples.filter(
      (other) =>
        other.isBold === isBold && other.sample !== sample && facesOf(other.sample).length === facesOf(sample).length,
    );
    const word = [isBold && differInWeight && "bold", isHighlighted(alike, sample, others, pass) && "highlighted"]
      .filter(Boolean)
      .join(" ");
    for (const peer of word ? alike : []) words.set(peer, word);
  }
  return words;
});

function isStriped(peers: Element[], pass: Pass): boolean {
  const paints = peers.slice(0, 6).flatMap((peer) => (matches(peer, ":hover") ? undefined : paintOf(peer, pass)));
  const [even, odd] = [0, 1].map((rest) => new Set(paints.filter((paint, at) => paint && at % 2 === rest)));
  return peers.length > 3 && even?.size === 1 && odd?.size === 1 && even.isDisjointFrom(odd);
}

/** As unread mail has. */
function hasBoldLead(row: Element, pass: Pass): boolean {
  const pieces = row.childElementCount > 1 ? piecesOf(row, pass) : [];
  const lead = pieces.length > 2 ? leadOf(pieces) : undefined;
  return lead !== undefined && Number(styleOf(lead.element, pass).fontWeight) >= 600;
}

function isHighlighted(
  alike: Element[],
  sample: Element,
  others: { alike: Element[]; sample: Element }[],
  pass: Pass,
): boolean {
  const marks = marksOf(sample, pass);
  const plain = others.filter(
    (other) => !matches(other.sample, ":hover") && !CHOSEN_CLASS.test(marksOf(other.sample, pass)),
  );
  const differs = (other: Element): boolean => paintOf(other, pass) !== paintOf(sample, pass);
  const colourOf = (item: Element): string => styleOf(facesOf(item).at(-1) ?? item, pass).color;
  if (CHOSEN_CLASS.test(marks))
    return plain.some((other) => differs(other.sample) || colourOf(other.sample) !== colourOf(sample));
  // Without a hint, the pointer's own effect counts only where all others have the same markup.
  if (plain.length < others.length || (matches(sample, ":hover") && others.length > 1) || looksDisabled(sample, pass))
    return false;
  if (
    VARIANT_CLASS.test(marks) ||
    !hasWords(sample.textContent) ||
    ligatureOf(sample.firstElementChild ?? sample, pass)
  )
    return false;
  const tokensOf = (item: Element): Set<string> => new Set(marksOf(item, pass).split(/\s+/));
  const [usual = [], second] = [...Map.groupBy(plain, (other) => paintOf(other.sample, pass)).values()]
    .map((group) => group.flatMap((other) => other.alike))
    .sort((a, b) => b.length - a.length);
  const [first] = plain.filter((other) => usual.includes(other.sample));
  // Buttons in three or more colours are kinds of button, and none is chosen.
  if (!first || !differs(first.sample) || (second && matches(sample, "button"))) return false;
  const isRare = usual.length >= 2 * (alike.length + plain.flatMap((other) => other.alike).length - usual.length);
  return (
    (isRare && !tokensOf(sample).isSubsetOf(tokensOf(first.sample))) ||
    (others.length === 1 && tokensOf(first.sample).isSubsetOf(tokensOf(sample)))
  );
}
