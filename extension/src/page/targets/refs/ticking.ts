/** Tells a time that ticks from a text that has become another. The browser knows how each language words a time. */

const UNITS = ["second", "minute", "hour", "day", "week", "month", "year"] as const;

/** One number of each plural form. */
const SAMPLES = [1, 2, 3, 5, 11, 21];

/** The room that other words for an age take, such as "less than a minute ago". */
const MAX_AGE_LENGTH = 25;

const squashed = (text: string): string => text.toLowerCase().replace(/[\s.\u200e\u200f]/g, "");
const patternOf = (text: string): string => text.replace(/\p{Nd}+/gu, "#");

/** Each is squashed, with `#` for its number. */
interface Phrases {
  ages: string[];
  durations: Set<string>;
  minutes: string[];
}

const made = new Map<string, Phrases>();

/** Pages often declare the wrong language, so all are asked. That takes 70 ms once, and is done only where it can tell. */
function phrasesFor(texts: string[]): Phrases {
  // Only some languages, none of them in Latin letters, have a form such as "two minutes ago" without its number.
  const mayBeAny = texts.some((text) => /\p{L}/u.test(text) && /\p{Nd}|[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(text));
  const key = mayBeAny ? "all" : "usual";
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const codes = (): string[] =>
    mayBeAny
      ? [...letters.flatMap((first) => letters.map((second) => first + second)), "fil", "zh-Hant"]
      : ["en", navigator.language];
  const phrases = made.get(key) ?? makePhrases(codes());
  made.set(key, phrases);
  return phrases;
}

function makePhrases(codes: string[]): Phrases {
  const [ages, durations] = [new Set<string>(), new Set<string>(["#ms"])];
  const minutes = new Set<string>();
  for (const locale of Intl.RelativeTimeFormat.supportedLocalesOf(codes))
    for (const style of ["long", "short", "narrow"] as const) {
      const format = new Intl.RelativeTimeFormat(locale, { style });
      const units = new Intl.NumberFormat(locale, { style: "unit", unit: "minute", unitDisplay: style });
      for (const count of style === "narrow" ? [] : SAMPLES) minutes.add(patternOf(squashed(units.format(count))));
      for (const [index, unit] of UNITS.entries())
        for (const count of SAMPLES) {
          // "In 3 minutes" counts down, while "in 3 days" is a date that was promised.
          for (const signed of index < 3 ? [-count, count] : [-count]) {
            const phrase = patternOf(squashed(format.format(signed, unit)));
            if (/^[-−+]/.test(phrase)) durations.add(phrase.slice(1));
            else ages.add(phrase);
          }
        }
    }
  return {
    ages: [...ages].sort((a, b) => b.length - a.length),
    durations,
    minutes: [...minutes].filter((phrase) => phrase.includes("#")),
  };
}

/** What stands before and after the age in a text. */
function aroundAge(text: string, phrases: Phrases): [before: string, after: string] | undefined {
  const pattern = patternOf(text);
  const age = phrases.ages.find((phrase) => pattern.includes(phrase));
  if (!age) return undefined;
  const [before = "", after = ""] = age.split("#");
  const found = [...text.matchAll(/\p{Nd}+/gu)].find(
    ({ 0: digits, index }) => text.endsWith(before, index) && text.startsWith(after, index + digits.length),
  );
  if (!age.includes("#")) return [text.slice(0, text.indexOf(age)), text.slice(text.indexOf(age) + age.length)];
  return (
    found && [text.slice(0, found.index - before.length), text.slice(found.index + found[0].length + after.length)]
  );
}

/** Whether only an age differs. One of the two may be in the page's own words, such as "just now". */
function isAge(was: string, now: string, phrases: Phrases): boolean {
  const [first, second] = [aroundAge(was, phrases), aroundAge(now, phrases)];
  if (first && second) return first[0] === second[0] && first[1] === second[1];
  const [around, other] = first ? [first, now] : [second, was];
  if (!around || !other.startsWith(around[0]) || !other.endsWith(around[1])) return false;
  const words = other.slice(around[0].length, other.length - around[1].length);
  return words.length <= MAX_AGE_LENGTH && !/\p{Nd}/u.test(words);
}

/** Whether both end in an age without a number, as "a few seconds ago" and "a minute ago" do. */
function isAgeInWords(was: string, now: string, phrases: Phrases): boolean {
  const [first, second] = [was, now].map((text) => {
    const end = phrases.ages.find((age) => age.length > 6 && age[0] === "#" && text.endsWith(age.slice(1)));
    return end === undefined || /\p{Nd}/u.test(text) ? undefined : { end, start: text.slice(0, 1 - end.length) };
  });
  if (!first || !second || first.end === second.end) return false;
  return first.start.startsWith(second.start) || second.start.startsWith(first.start);
}

/** Whether a number of minutes has gone on by one, in whatever words around it. */
function isNextMinute(was: string, now: string, phrases: Phrases): boolean {
  const pattern = patternOf(was);
  if (pattern !== patternOf(now) || pattern.split("#").length !== 2) return false;
  // The digits of every script are in order.
  const [from = 0, to = 0] = [was, now].map((text) =>
    [...(/\p{Nd}+/u.exec(text)?.[0] ?? "")].reduce((sum, digit) => sum * 10 + (digit.codePointAt(0) ?? 0), 0),
  );
  return to - from === 1 && phrases.minutes.some((phrase) => pattern.includes(phrase));
}

export const hasClock = (text: string): boolean => /\d:\d\d/.test(text);

/** Whether only a clock differs, by as much as the `seconds` that have passed. */
function isClock(was: string, now: string, seconds: number): boolean {
  const clock = /\d+(?::\d\d){1,2}/;
  const [first, second] = [was, now].map((text) => clock.exec(text)?.[0].split(":").map(Number));
  if (!first || !second || was.replace(clock, "") !== now.replace(clock, "")) return false;
  const [from = 0, to = 0] = [first, second].map((parts) => parts.reduce((sum, part) => sum * 60 + part));
  const step = Math.abs(to - from);
  // 10:00 and 10:15 are time slots, however long the agent took.
  return step === 1 || (Math.abs(step - seconds) <= 2 && (from % 5 !== 0 || to % 5 !== 0));
}

/** Whether both are a bare duration such as "5m", which has gone on by one, or a latency. */
function isDuration(was: string, now: string, phrases: Phrases): boolean {
  if (patternOf(was) !== patternOf(now) || !phrases.durations.has(patternOf(was))) return false;
  return was.endsWith("ms") || Math.abs(Number.parseInt(now, 10) - Number.parseInt(was, 10)) === 1;
}

export function hasTicked(before: string, after: string, seconds: number): boolean {
  const [was, now] = [squashed(before), squashed(after)];
  if (isClock(was, now, seconds)) return true;
  const phrases = phrasesFor([was, now]);
  return [isAge, isAgeInWords, isNextMinute, isDuration].some((test) => test(was, now, phrases));
}

/** As "2 hours" or "3 days". */
export function isTimeSpan(text: string): boolean {
  const pattern = patternOf(squashed(text));
  return /\p{L}/u.test(pattern) && phrasesFor([text]).ages.some((age) => age.includes(pattern));
}
