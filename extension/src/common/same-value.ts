const withoutSeparators = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{P}\p{Sc}+]/gu, "");

/** Its letters and digits. */
export const squeezed = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

/** The value of `1,234.50`, `1.234,50` or `$ 12`, and `undefined` for other text. */
function amountOf(text: string): number | undefined {
  const bare = text.replace(/[\s\p{Sc}%']/gu, "");
  if (/^-?(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?$/.test(bare)) return Number(bare.replaceAll(",", ""));
  if (/^-?(?:\d+|\d{1,3}(?:\.\d{3})+),\d{1,2}$/.test(bare)) return Number(bare.replaceAll(".", "").replace(",", "."));
  return undefined;
}

/**
 * Whether a field holds what was asked. An input mask may add separators or change the case. It may not drop a
 * character other than a separator, nor turn one amount into another. A field that was `left` may also write a date in
 * its own way.
 */
export function compareValues(
  expected: string,
  actual: string,
  holder: "field" | "editor" | "left",
): "same" | "reformatted" | "different" {
  const normalize = (text: string): string =>
    holder === "editor" ? text.replaceAll("\u00a0", " ").replace(/\n+$/, "") : text;
  if (normalize(expected) === normalize(actual)) return "same";
  if (expected.trim() === "") return /[\p{L}\p{N}]/u.test(actual) ? "different" : "reformatted";
  if (holder === "editor")
    return expected.replace(/\s+/g, " ").trim() === actual.replace(/\s+/g, " ").trim() ? "reformatted" : "different";
  if (holder === "left" && isSameDate(expected, actual)) return "reformatted";
  const [asked, held] = [amountOf(expected), amountOf(actual)];
  if (asked !== undefined && held !== undefined) {
    const isGroupedByDots = /^\d{1,3}(?:\.\d{3})+$/.test(actual) && actual.replaceAll(".", "") === expected;
    const sameDigits =
      /^0\d/.test(expected) || expected.length > 15 ? withoutSeparators(expected) === withoutSeparators(actual) : true;
    return (asked === held && sameDigits) || isGroupedByDots ? "reformatted" : "different";
  }
  const isNumeric = !/\p{L}/u.test(expected);
  if (isNumeric && onlyAddsCountryCodeOrUnit(expected, actual)) return "reformatted";
  // Without its dots, 10.0.0.1 is another value.
  if (/\d\.\d/.test(expected) && /^[\d.]+$/.test(actual) && expected.trim() !== actual) return "different";
  const kept = isNumeric
    ? withoutSeparators(expected) === withoutSeparators(actual)
    : keepsPunctuation(expected, actual);
  return kept && withoutSeparators(actual) !== "" ? "reformatted" : "different";
}

/** Whether digits that were given in groups are now in others, as when a mask makes 39/20/27 of 3/9/2027. */
export function isRegrouped(expected: string, actual: string): boolean {
  if (amountOf(expected) !== undefined || isSameDate(expected, actual) || !/\d[./:]\d/.test(expected)) return false;
  const groupsOf = (text: string): string => (text.match(/\d+/g) ?? []).join();
  return groupsOf(expected) !== groupsOf(actual);
}

function isSameDate(expected: string, actual: string): boolean {
  const numbersIn = (text: string): number[] => (text.match(/\d+/g) ?? []).map(Number);
  const [asked, held] = [numbersIn(expected), numbersIn(actual)];
  if (asked.length < 3 || held.length < 2 || !/\b\d{4}\b/.test(expected)) return false;
  // Without a time, the ISO form would be read as UTC.
  const timeOf = (text: string): number => Date.parse(text.trim().replace(/^\d{4}-\d\d-\d\d$/, "$&T00:00"));
  return asked.join() === held.join() || timeOf(expected) === timeOf(actual);
}

/** A phone field may add the country code in front, and a field for a measurement may add its unit at the end. */
function onlyAddsCountryCodeOrUnit(expected: string, actual: string): boolean {
  const national = /^\+\d{1,3}[ (](.{7,})$/.exec(actual)?.[1];
  if (national !== undefined && !expected.startsWith("+"))
    return withoutSeparators(national) === withoutSeparators(expected);
  const amount = amountOf(/^(.+) [\p{L}°²/]{1,4}$/u.exec(actual)?.[1] ?? "");
  return amount !== undefined && amount === amountOf(expected);
}

/** In text with letters, punctuation is significant: `ann@example.com` without its `@` is another value. */
function keepsPunctuation(expected: string, actual: string): boolean {
  // Spaces and dashes only group a code, but they are part of a name.
  const grouping = /\d/.test(expected) ? /[\p{L}\p{N}\s-]/gu : /[\p{L}\p{N}]|\s(?=\s)/gu;
  const punctuation = (text: string): string => text.trim().replace(grouping, "");
  return (
    withoutSeparators(expected) === withoutSeparators(actual) &&
    punctuation(actual).length >= punctuation(expected).length
  );
}
