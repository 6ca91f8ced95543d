/** What a number in a text is, by its form alone. */

import { distance } from "fastest-levenshtein";
import { isTimeSpan } from "./ticking.ts";

export const hasNumber = (text: string): boolean => /\p{Nd}/u.test(text);

export const withoutNumbers = (text: string): string => text.replace(/\p{Nd}+(?:[.,]\p{Nd}+)*|[\s()]/gu, "");

/** With its digits as ASCII zeros, whatever their script. */
const formOf = (text: string): string => text.replace(/\p{Nd}/gu, "0");

/** With a currency's sign or code, or with cents. */
export function isAmount(text: string): boolean {
  return hasNumber(text) && /\p{Sc}|0[.,٫]00(?![0.,])|0 ?[A-Z]{3}\b|\b[A-Z]{3} ?0/u.test(formOf(text));
}

/** Whether both are one small number with much the same words, as in "1 item" and "2 items". */
export function isRecount(was: string, now: string): boolean {
  if (![was, now].every((text) => /^[^0#]*(?:0{1,3}[^0]*)?$/.test(formOf(text)) && !isAmount(text))) return false;
  const [first, second] = [withoutNumbers(was), withoutNumbers(now)];
  return first === second || (hasNumber(was) && hasNumber(now) && distance(first, second) <= 2);
}

/** As in "3 of 5" and "12/200 characters". */
export function isProgress(was: string, now: string): boolean {
  const [[, total = 0, third] = [], [done = 0, sameTotal] = []] = [was, now].map((text) =>
    text.match(/\d+/g)?.map(Number),
  );
  const words = withoutNumbers(now);
  return (
    third === undefined &&
    total === sameTotal &&
    done <= total &&
    total < 1000 &&
    words === withoutNumbers(was) &&
    /^[^:.]*\p{L}[^:.]*$/u.test(words) &&
    !isAmount(now)
  );
}

/** Others move a tally by a few at a time. */
const MAX_TALLY_STEP = 9;

/** As "12 likes", which has become "13 likes". In "Room 12" the number is a name, and "2 hours" is what is booked. */
export function isTally(was: string, now: string, isOnButton: boolean): boolean {
  const [from = 0, to = 0] = [was, now].map((text) => Number(/\d+/.exec(text)?.[0] ?? 0));
  const startsWithNumber = [was, now].every((text) => /^[^\p{L}\d]*\d+(?: \p{L}+)?[^\p{L}\d]*$/u.test(text));
  return (
    (isOnButton || startsWithNumber) && isRecount(was, now) && Math.abs(to - from) <= MAX_TALLY_STEP && !isTimeSpan(now)
  );
}
