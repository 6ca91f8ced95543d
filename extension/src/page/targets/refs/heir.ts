/**
 * Finds the element that shows a ref's control after the page has redrawn it. It has to be the only one with the same
 * role, name and record. Less may differ than in an element that stays, since nothing else speaks for it.
 */

import { isAvailableToUser } from "../../aria/available.ts";
import { roleOf } from "../../aria/roles.ts";
import { type Pass, perPass, queryAll } from "../../dom/pass.ts";
import { contains, parentOf } from "../../dom/tree.ts";
import { leadOf } from "../../structure/pieces.ts";
import { isRow } from "../../structure/rows.ts";
import { type Binding, keepsName } from "./binding.ts";
import { isPlainClickable, type Likeness, likenessOf } from "./likeness.ts";
import { hasNumber, isAmount, isProgress, isRecount, withoutNumbers } from "./numbers.ts";
import { type Surroundings, surroundingsOf } from "./record.ts";
import { nameKey } from "./renames.ts";
import { hasTicked } from "./ticking.ts";
import { typed } from "./typed.ts";
import { changeOf, differences, type Memory } from "./verdict.ts";

/** What the agent has done, which explains some of what differs after a redraw. */
export interface RecentInput {
  /** The control of the last action. */
  actedOn: Binding | undefined;
  /** That of the one before, which may have opened the list that the last one chose in. */
  actedOnBefore?: Binding;
  /** The number of the last control that was used outside any dialog or menu. */
  opener: number;
}

/** The part of a control's identity that a redraw never changes. */
export const kindOf = (role: string, name: string): string => `${role} ${withoutNumbers(name)}`;

/** From this many on, asking a row for its raw text is quicker than working its texts out. */
const MANY = 30;

const elementsByTag = perPass((tag: string, pass): Element[] => queryAll(CSS.escape(tag), pass));

const elementsByKind = perPass(
  (tag: string, pass): Map<string, Element[]> =>
    Map.groupBy(elementsByTag(tag, pass), (element) => kindOf(roleOf(element), nameKey(element, pass))),
);

const rawTextOf = perPass((row: Element): string => row.textContent.replace(/\s+/g, ""));

function candidatesFor(
  { role, names }: Binding,
  { row, pieces }: Memory,
  { tag, rowDepth }: Likeness,
  pass: Pass,
): Element[] {
  const lead = pieces.find(({ isLead, kind }) => isLead && kind !== "value");
  if (!row || !lead || elementsByTag(tag, pass).length < MANY || /[^ -~]/.test(lead.text.replace(/\p{L}/gu, "")))
    return [...new Set(names.flatMap((name) => elementsByKind(tag, pass).get(kindOf(role, name)) ?? []))];
  const text = lead.text.replaceAll(" ", "");
  return elementsByTag(tag, pass).filter((element) => {
    let outer = element;
    for (let depth = 0; depth < rowDepth; depth++) outer = parentOf(outer) ?? outer;
    return rawTextOf(outer, pass).includes(text);
  });
}

/** "doubt" if the page has something that may or may not be the control. No later redraw could settle that. */
export function heirOf(binding: Binding, recent: RecentInput, pass: Pass): Element | "doubt" | undefined {
  const { memory, likeness, role } = binding;
  if (!memory || !likeness || likeness.hasTwin || isOtherRecordsAddress(likeness.address)) return undefined;
  if (likeness.opener !== undefined && likeness.opener !== recent.opener) return undefined;
  const seconds = (Date.now() - memory.at) / 1000;
  // A menu's entries have counts. In any other list, another number may be another page's row.
  const mayRecount = !memory.isListed || likeness.address === "";
  let hasNamesake = false;
  const lookalikes = candidatesFor(binding, memory, likeness, pass).flatMap((element) => {
    if (roleOf(element) !== role || isPlainClickable(element, pass) !== likeness.isClickable) return [];
    if (!keepsName(binding, element, pass) || !isAvailableToUser(element, pass)) return [];
    const around = surroundingsOf(element, undefined, pass);
    hasNamesake ||= memory.isListed && hasSameLead(memory, around);
    if (!isSameRecord(memory, around, element, recent, mayRecount, seconds, pass)) return [];
    const { markup, hasTwin, choice, subject } = likenessOf(element, around, recent.opener, pass);
    const isSameSubject =
      keepsTitles([memory.titles, likeness.subject], [around.titles.map(({ lead }) => lead), subject], seconds) &&
      differences(likeness.subject, subject).every(([was, now]) =>
        keepsSubject(was, now, likeness.typedCount, seconds),
      );
    const isSameChoice = choice === likeness.choice || [recent.actedOn, recent.actedOnBefore].includes(binding);
    return markup === likeness.markup && isSameChoice && isSameSubject ? { element, hasTwin } : [];
  });
  const isNested = lookalikes.every(({ element }) => contains(lookalikes[0]?.element ?? element, element));
  const [only, second] =
    lookalikes[1] && isNested
      ? lookalikes.filter(({ element }) => isRow(element, pass) === likeness.isRow)
      : lookalikes;
  if (!only) return hasNamesake && memory.key === "" ? "doubt" : undefined;
  return second || only.hasTwin ? "doubt" : only.element;
}

export const isOfDropdown = (binding: Binding | undefined): boolean =>
  binding?.role === "combobox" || Boolean(binding?.likeness?.choice);

const hasSameLead = (was: Memory, now: Surroundings): boolean =>
  was.pieces.find(({ isLead }) => isLead)?.text === leadOf(now.pieces)?.text;

function isSameRecord(
  was: Memory,
  now: Surroundings,
  element: Element,
  { actedOn, actedOnBefore }: RecentInput,
  mayRecount: boolean,
  seconds: number,
  pass: Pass,
): boolean {
  if (was.key !== now.key) return false;
  const pairs = differences(was.pieces, now.pieces);
  const acted = actedOn?.memory;
  const [oldRow, actedElement] = [was.row?.deref(), actedOn?.element.deref()];
  const isInRow =
    oldRow !== undefined &&
    actedElement !== undefined &&
    (contains(oldRow, actedElement) || oldRow === acted?.row?.deref());
  // A row of fields has no name but what they hold.
  const isEdited = pairs.every(([before, after]) => (after ?? before)?.kind === "value" || isAmount(after?.text ?? ""));
  // A choice may fill in the rest of its line. After any other action, a row that stays may show the next record.
  const dropdown = actedOn?.likeness?.opener === undefined ? actedOn : actedOnBefore;
  const isFilledIn = isEdited && now.row === oldRow && [actedOn, dropdown].some(isOfDropdown);
  const isOwn = acted === was || (isInRow && (!oldRow.isConnected || isFilledIn));
  const own = isOwn
    ? { element, isOnIt: acted === was, isTyping: pairs.some(([before, after]) => (after ?? before)?.kind === "value") }
    : undefined;
  // A list may have shrunk to this one row, or grown from it.
  if (was.isListed !== now.isListed && pairs.length > 0) return false;
  if (changeOf({ ...was, titles: [], list: pairs.length > 0 ? was.list : undefined }, now, pass, own)) return false;
  // Other words in a new element are another record's, unless its key or the agent's own action says otherwise.
  return (
    (isOwn && isEdited) ||
    ((isOwn || was.key !== "") && hasSameLead(was, now)) ||
    pairs.every(([before, after]) =>
      before && after
        ? (mayRecount && hasNumber(before.text + after.text)) || hasTicked(before.text, after.text, seconds)
        : !was.isListed && hasSameLead(was, now),
    )
  );
}

type Titles = [titles: { text: string }[], subject: Likeness["subject"]];

/** A section gives a title only while it has a peer. Without one, its heading is still in the subject. */
function keepsTitles(was: Titles, now: Titles, seconds: number): boolean {
  const isSame = (from: string, to: string): boolean =>
    from === to || (/\(\d+\)/.test(from + to) && isRecount(from, to)) || hasTicked(from, to, seconds);
  const named = ([titles, subject]: Titles): { text: string }[] => [
    ...titles,
    ...subject.filter(({ kind }) => kind === "heading"),
  ];
  return (
    was[0].every((from) => named(now).some((to) => isSame(from.text, to.text))) &&
    now[0].every((to) => named(was).some((from) => isSame(from.text, to.text)))
  );
}

/** Text that comes or goes is a message. Text that takes the place of other text is another record's. */
function keepsSubject(
  was: Likeness["subject"][number] | undefined,
  now: Likeness["subject"][number] | undefined,
  typedCount: number,
  seconds: number,
): boolean {
  if ((now ?? was)?.kind === "value") return typed.hasSince((now ?? was)?.text ?? "", now ? typedCount : 0);
  if (!was || !now) return (was ?? now)?.kind !== "heading";
  const [from, to] = [was.text, now.text];
  const isCount = (text: string): boolean => /^\d{1,3}(?!\d)|\(\d+\)/.test(text) || isAmount(text);
  const isRecounted =
    isCount(from) && isCount(to) && (withoutNumbers(from) === withoutNumbers(to) || isRecount(from, to));
  return isRecounted || isProgress(from, to) || hasTicked(from, to, seconds);
}

/** As `/orders/17/edit` is to `/orders/18/edit`. */
function isOtherRecordsAddress(before: string): boolean {
  if (before === "" || before === location.href) return false;
  const [was = [], now = []] = [before, location.href].map((url) =>
    url
      .split(/[/?&#=]+/)
      .filter(Boolean)
      .slice(2),
  );
  return was.length === now.length && was.length > 1 && was[0] === now[0];
}
