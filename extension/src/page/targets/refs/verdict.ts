/** Decides whether a control still belongs to the same record, on the same terms. In doubt it does not. */
import { diffArrays } from "diff";
import { roleOf } from "../../aria/roles.ts";
import { type Pass, perPass } from "../../dom/pass.ts";
import { contains } from "../../dom/tree.ts";
import { rowsByText } from "../../structure/context.ts";
import { leadOf, legibleOf, type Piece, piecesOf } from "../../structure/pieces.ts";
import { peersOf } from "../../structure/rows.ts";
import { hasNumber, isAmount, isProgress, isRecount } from "./numbers.ts";
import type { Holders, Surroundings } from "./record.ts";
import { hasClock, hasTicked } from "./ticking.ts";

type PastPiece = Omit<Piece, "element"> & { isLead: boolean };

/** Surroundings as they were. They keep no element alive. */
export interface Memory extends Pick<Surroundings, "isListed" | "key" | "target">, Holders {
  peerCount: number;
  pieces: PastPiece[];
  titles: { holder: WeakRef<Element>; text: string }[];
  /** The text that an error message may show for them. Never hidden text. */
  label: string;
  at: number;
}

/** A `label` that is given saves the layout that it takes to find one. */
export function memoryOf(
  { isListed, row, box, pieces, key, target, titles }: Surroundings,
  pass: Pass,
  label?: string,
): Memory {
  const lead = leadOf(pieces);
  const named = lead ?? titles[0]?.lead;
  return {
    isListed,
    key,
    target,
    row: row && new WeakRef(row),
    box: box && new WeakRef(box),
    peerCount: row ? peersOf(row, pass).length : 0,
    pieces: pieces.map((piece) => ({
      text: piece.text,
      kind: piece.kind,
      moment: piece.moment,
      isLead: piece === lead,
    })),
    titles: titles.map(({ holder, lead: { text } }) => ({ holder: new WeakRef(holder), text })),
    label: label ?? legibleOf(named ? [named] : [], pass)[0]?.text ?? "",
    at: Date.now(),
  };
}

/** The agent's action that the page is answering: on this control, or on one beside it. */
export interface OwnAction {
  element: Element;
  isOnIt: boolean;
  isTyping: boolean;
}

/** A text that has become another. One side is missing if it came or went, and both if a key or an address differs. */
export interface Change {
  was?: string;
  now?: Piece;
}

export function changeOf(was: Memory, now: Surroundings, pass: Pass, own?: OwnAction): Change | undefined {
  if (was.target !== now.target || (was.key && now.key && was.key !== now.key)) return {};
  const seconds = (Date.now() - was.at) / 1000;
  return titleChange(was, now, seconds, own) ?? textChange(was, now, seconds, pass, own);
}

function titleChange(was: Memory, now: Surroundings, seconds: number, own?: OwnAction): Change | undefined {
  for (const { holder: weak, text } of was.titles) {
    const holder = weak.deref();
    // A row that was moved to another list is still the same row, while a heading that was replaced has a successor.
    const { lead } =
      (holder?.isConnected || now.isListed ? now.titles.find((title) => title.holder === holder) : now.titles.at(-1)) ??
      {};
    if (!lead || lead.text === text) continue;
    const isCounter = /\(\d+\)/.test(text + lead.text) || (own?.isOnIt && !was.isListed);
    if (!(isCounter && isRecount(text, lead.text)) && !hasTicked(text, lead.text, seconds))
      return { was: text, now: lead };
  }
  return undefined;
}

function textChange(was: Memory, now: Surroundings, seconds: number, pass: Pass, own?: OwnAction): Change | undefined {
  const pairs = [true, false].flatMap((isValue) => {
    const isOfKind = ({ kind }: Pick<Piece, "kind">): boolean => (kind === "value") === isValue;
    return differences(was.pieces.filter(isOfKind), now.pieces.filter(isOfKind));
  });
  if (pairs.length === 0) return undefined;
  const { row } = now;
  const isListed = was.isListed || now.isListed;
  const peers = row ? peersOf(row, pass) : [];
  const kept = now.pieces.filter((piece) => piece.kind !== "button" && !pairs.some(([, after]) => after === piece));
  const alike = kept.map(({ text }) => rowsByText(peers, pass).get(text) ?? new Set<Element>());
  const hasTwin = !now.key && (kept[0] ? alike.reduce((a, b) => a.intersection(b)).size > 1 : isOnlyATime(now, pass));
  const tellsRowsApart = (piece: Piece): boolean =>
    row !== undefined && distinctColumns(peers, pass)[piecesOf(row, pass).indexOf(piece)] === true;
  // A status is words in a column that does not tell the rows apart, while another column, a key or a heading does.
  const isStatus = (piece: Piece, isLead: boolean): boolean =>
    (!isLead && alike.some(({ size }, at) => size === 1 && (now.key || kept[at]?.kind === "heading"))) ||
    (!tellsRowsApart(piece) && kept.some((other) => /\p{L}/u.test(other.text) && tellsRowsApart(other)));
  // An action that has added or removed a row may have given this one to another record.
  const isOwn =
    own !== undefined &&
    (own.isOnIt || (row ? contains(row, own.element) : !isListed)) &&
    peers.length === was.peerCount;
  const hasOwnQuantity =
    isOwn && (own.isTyping || pairs.some(([before, after]) => before && after && isRecount(before.text, after.text)));

  const isHarmless = (before: PastPiece | undefined, after: Piece | undefined): boolean => {
    const [from, to, kind] = [before?.text ?? "", after?.text ?? "", (after ?? before)?.kind];
    const isLead = before?.isLead === true;
    if (isOwn && own.isTyping && (kind === "value" || !isListed)) return true;
    if (isOwn && own.isTyping && after && contains(own.element, after.element)) return true;
    if (before?.moment && before.moment === after?.moment && ![from, to].every(hasClock)) return true;
    if (isAmount(from) || isAmount(to)) return before ? hasOwnQuantity : !was.row && !!row;
    if (kind === "live") return true;
    if (hasTwin) return false;
    if (!after) return !isLead || (!isListed && kept.length > 0);
    if (!before) return after !== leadOf(now.pieces) || !tellsRowsApart(after);
    if (!hasNumber(from + to)) return isStatus(after, isLead) || (kind === "button" && isOwn && !isLead);
    // A cell of a notebook counts its runs.
    if (isOwn && roleOf(own.element) === "textbox" && !/\p{L}/u.test(from + to) && isRecount(from, to)) return true;
    if (isLead && isListed) return false;
    return isProgress(from, to) || (isOwn && isRecount(from, to) && (own.isOnIt || !isLead || !/\p{L}/u.test(to)));
  };
  const [before, after] =
    pairs.find(
      ([one, other]) =>
        !isHarmless(one, other) && !(one && other && !hasTwin && hasTicked(one.text, other.text, seconds)),
    ) ?? [];
  return before || after ? { was: before?.text, now: after } : undefined;
}

/** For each place in a row, whether several rows have a text there, and no two the same. */
const distinctColumns = perPass((rows: Element[], pass): boolean[] => {
  const columns: string[][] = [];
  for (const row of rows)
    for (const [at, { kind, text }] of piecesOf(row, pass).entries()) {
      columns[at] ??= [];
      if (kind !== "button") columns[at].push(text);
    }
  return columns.map((texts) => texts.length > 1 && new Set(texts).size === texts.length);
});

/** Whether the row is nothing but a time, like the one beside it. */
function isOnlyATime({ row, pieces }: Surroundings, pass: Pass): boolean {
  const neighbour = row?.nextElementSibling ?? row?.previousElementSibling;
  const [mine, theirs] = [leadOf(pieces), neighbour ? leadOf(piecesOf(neighbour, pass)) : undefined];
  return mine !== undefined && theirs !== undefined && hasTicked(mine.text, theirs.text, 0);
}

/** Each text that is gone, with the one that stands in its place. */
function differences(was: PastPiece[], now: Piece[]): [PastPiece | undefined, Piece | undefined][] {
  const parts = diffArrays<PastPiece | Piece>(was, now, { comparator: (a, b) => a.text === b.text });
  return parts.flatMap((part, index) => {
    if ((!part.added && !part.removed) || (part.added && parts[index - 1]?.removed)) return [];
    const gone = (part.removed ? part.value : []) as PastPiece[];
    const came = ((part.added ? part : parts[index + 1]?.added ? parts[index + 1] : undefined)?.value ?? []) as Piece[];
    return Array.from(
      { length: Math.max(gone.length, came.length) },
      (_, at): [PastPiece | undefined, Piece | undefined] => [gone[at], came[at]],
    );
  });
}
