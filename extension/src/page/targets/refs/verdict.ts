/** Decides whether a control still belongs to the same record, on the same terms. In doubt it does not. */

import { diffArrays } from "diff";
import { roleOf } from "../../aria/roles.ts";
import { type Pass, perPass } from "../../dom/pass.ts";
import { contains } from "../../dom/tree.ts";
import { leadOf, legibleOf, type Piece, piecesOf } from "../../structure/pieces.ts";
import { peersOf, siblingCount } from "../../structure/rows.ts";
import { hasTwin, type ListIndex, rowsWithAll, textsOf } from "./list-index.ts";
import { hasNumber, isAmount, isProgress, isRecount, isTally } from "./numbers.ts";
import type { Holders, Surroundings } from "./record.ts";
import { hasClock, hasTicked } from "./ticking.ts";
import { typed } from "./typed.ts";

export type PastPiece = Omit<Piece, "element"> & { isLead: boolean };

/** Surroundings as they were. They keep no element alive. */
export interface Memory extends Pick<Surroundings, "isListed" | "key" | "target">, Holders {
  peerCount: number;
  list: ListIndex | undefined;
  pieces: PastPiece[];
  titles: { holder: WeakRef<Element>; text: string }[];
  /** The text that an error message may show for them. Never hidden text. */
  label: string;
  at: number;
}

/** An `earlier` memory saves the work of finding a label, and of reading the list. */
export function memoryOf(
  { isListed, row, box, pieces, key, target, titles, listIndex }: Surroundings,
  pass: Pass,
  earlier?: Memory,
): Memory {
  const lead = leadOf(pieces);
  const named = lead ?? titles[0]?.lead;
  return {
    isListed,
    key,
    target,
    list: earlier?.list ?? listIndex(),
    row: row && new WeakRef(row),
    box: box && new WeakRef(box),
    peerCount: siblingCount(row, pass),
    pieces: pieces.map((piece) => ({
      text: piece.text,
      kind: piece.kind,
      moment: piece.moment,
      isLead: piece === lead,
    })),
    titles: titles.map(({ holder, lead: { text } }) => ({ holder: new WeakRef(holder), text })),
    label: earlier?.label ?? legibleOf(named ? [named] : [], pass)[0]?.text ?? "",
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
  isAmongTwins?: boolean;
}

export function changeOf(was: Memory, now: Surroundings, pass: Pass, own?: OwnAction): Change | undefined {
  if (was.target !== now.target || (was.key && now.key && was.key !== now.key)) return {};
  const seconds = (Date.now() - was.at) / 1000;
  const change = titleChange(was, now, seconds, own) ?? textChange(was, now, seconds, pass, own);
  return change ?? (mayBeSwapped(was, now, pass) ? { isAmongTwins: true } : undefined);
}

/** A list that reuses its elements may have put a twin in the row's place. A form's blank rows are there to be filled. */
function mayBeSwapped(was: Memory, now: Surroundings, pass: Pass): boolean {
  const { row } = now;
  const hadTwin = hasTwin(was.list, was.pieces, was.key);
  // Raw texts tell much sooner than an index that there is none.
  if (!hadTwin && row && !peersOf(row, pass).some((peer) => peer !== row && peer.textContent === row.textContent))
    return false;
  const [before, after] = [was.list?.contents, now.listIndex()?.contents];
  if (!before || !after || before === after) return false;
  if (!hadTwin && !hasTwin(now.listIndex(), now.pieces, now.key)) return false;
  const isOfForm = row?.querySelector("textarea,input:not([type=checkbox],[type=radio])");
  return isOfForm ? after.length < before.length : before.join("\n") !== after.join("\n");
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
  // Highlighting cuts the same text into other pieces.
  const joined = (pieces: { text: string }[]): string =>
    pieces.map(({ text }) => text.replace(/[^\p{L}\p{N}]/gu, "")).join("");
  if (pairs.length === 0 || (was.pieces.length !== now.pieces.length && joined(was.pieces) === joined(now.pieces)))
    return undefined;
  const { row } = now;
  const isListed = was.isListed || now.isListed;
  const peers = row ? peersOf(row, pass) : [];
  const kept = now.pieces.filter((piece) => piece.kind !== "button" && !pairs.some(([, after]) => after === piece));
  const isShared = (pieces: Piece[]): boolean =>
    [was.list, now.listIndex()].some((list) => list && rowsWithAll(list, textsOf(pieces, now.key)).length > 1);
  // What is left of the row's texts has to tell it from every other row, as the list was and as it is.
  const isInDoubt = kept[0] || now.key ? isShared(kept) : isOnlyATime(now, pass);
  const tellsRowsApart = (piece: Piece): boolean =>
    row !== undefined && distinctColumns(peers, pass)[piecesOf(row, pass).indexOf(piece)] === true;
  // A status is words in a column that does not tell the rows apart, while another column, a key or a heading does.
  const isStatus = (piece: Piece, isLead: boolean): boolean =>
    (!isLead &&
      row !== undefined &&
      kept.some((other) => (now.key || other.kind === "heading") && !isShared([other]))) ||
    (!tellsRowsApart(piece) && kept.some((other) => /\p{L}/u.test(other.text) && tellsRowsApart(other)));
  // An action that has added or removed a row may have given this one to another record.
  const isOwn =
    own !== undefined &&
    (own.isOnIt || (row ? contains(row, own.element) : !isListed)) &&
    siblingCount(row, pass) === was.peerCount;
  const hasOwnQuantity =
    isOwn && (own.isTyping || pairs.some(([before, after]) => before && after && isRecount(before.text, after.text)));

  const isHarmless = (before: PastPiece | undefined, after: Piece | undefined): boolean => {
    const [from, to, kind] = [before?.text ?? "", after?.text ?? "", (after ?? before)?.kind];
    const isLead = before?.isLead === true;
    if (after && typed.isIn(after)) return true;
    if (isOwn && own.isTyping && (kind === "value" || !isListed)) return true;
    if (isOwn && own.isTyping && after && contains(own.element, after.element)) return true;
    if (before?.moment && before.moment === after?.moment && ![from, to].every(hasClock)) return true;
    if (isAmount(from) || isAmount(to)) return before ? hasOwnQuantity : !was.row && !!row;
    if (kind === "live") return true;
    if (isInDoubt) return false;
    if (!after) return !isLead || (!isListed && kept.length > 0);
    if (!before) return after !== leadOf(now.pieces) || !tellsRowsApart(after);
    if (!hasNumber(from + to)) return isStatus(after, isLead) || (kind === "button" && isOwn && !isLead);
    // A cell of a notebook counts its runs.
    if (isOwn && roleOf(own.element) === "textbox" && !/\p{L}/u.test(from + to) && isRecount(from, to)) return true;
    if (isLead && isListed) return false;
    const followsLead = was.pieces.indexOf(before) > was.pieces.findIndex((piece) => piece.isLead);
    if (isListed && followsLead && kept.length > 0 && isTally(from, to, kind === "button")) return true;
    return isProgress(from, to) || (isOwn && isRecount(from, to) && (own.isOnIt || !isLead || !/\p{L}/u.test(to)));
  };
  const [before, after] =
    pairs.find(
      ([one, other]) =>
        !isHarmless(one, other) && !(one && other && !isInDoubt && hasTicked(one.text, other.text, seconds)),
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
  return (
    mine !== undefined &&
    row !== undefined &&
    leadOf(piecesOf(row, pass)) === mine &&
    theirs !== undefined &&
    hasTicked(mine.text, theirs.text, 0)
  );
}

/** Each text that is gone, with the one that stands in its place. */
export function differences<Past extends { text: string }, Now extends { text: string }>(
  was: Past[],
  now: Now[],
): [Past | undefined, Now | undefined][] {
  const parts = diffArrays<Past | Now>(was, now, { comparator: (a, b) => a.text === b.text });
  return parts.flatMap((part, index) => {
    if ((!part.added && !part.removed) || (part.added && parts[index - 1]?.removed)) return [];
    const gone = (part.removed ? part.value : []) as Past[];
    const came = ((part.added ? part : parts[index + 1]?.added ? parts[index + 1] : undefined)?.value ?? []) as Now[];
    return Array.from({ length: Math.max(gone.length, came.length) }, (_, at): [Past | undefined, Now | undefined] => [
      gone[at],
      came[at],
    ]);
  });
}
