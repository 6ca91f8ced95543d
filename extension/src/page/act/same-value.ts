const withoutSeparators = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{P}\p{Sc}+]/gu, "");

/** The value of `1,234.50`, `1.234,50` or `$ 12`, and nothing for other text. */
function amountOf(text: string): number | undefined {
  const bare = text.replace(/[\s\p{Sc}%']/gu, "");
  if (/^-?(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?$/.test(bare)) return Number(bare.replaceAll(",", ""));
  if (/^-?(?:\d+|\d{1,3}(?:\.\d{3})+),\d{1,2}$/.test(bare)) return Number(bare.replaceAll(".", "").replace(",", "."));
  return undefined;
}

/**
 * Whether a field holds what was asked. A mask may add separators or change the case. It may not drop a character
 * other than a separator, nor turn one amount into another.
 */
export function compareValues(
  expected: string,
  actual: string,
  holder: "field" | "editor",
): "same" | "reformatted" | "different" {
  const plain = (text: string): string =>
    holder === "editor" ? text.replaceAll("\u00a0", " ").replace(/\n+$/, "") : text;
  if (plain(expected) === plain(actual)) return "same";
  if (expected.trim() === "") return /[\p{L}\p{N}]/u.test(actual) ? "different" : "reformatted";
  if (holder === "editor")
    return expected.replace(/\s+/g, " ").trim() === actual.replace(/\s+/g, " ").trim() ? "reformatted" : "different";
  const [asked, held] = [amountOf(expected), amountOf(actual)];
  if (asked !== undefined && held !== undefined) {
    const isGroupedByDots = /^\d{1,3}(?:\.\d{3})+$/.test(actual) && actual.replaceAll(".", "") === expected;
    const sameDigits =
      /^0\d/.test(expected) || expected.length > 15 ? withoutSeparators(expected) === withoutSeparators(actual) : true;
    return (asked === held && sameDigits) || isGroupedByDots ? "reformatted" : "different";
  }
  const isNumeric = !/\p{L}/u.test(expected);
  const kept = isNumeric ? withoutSeparators(expected) === withoutSeparators(actual) : keepsAllOf(expected, actual);
  return kept && withoutSeparators(actual) !== "" ? "reformatted" : "different";
}

/** In words, punctuation means something: `ann@example.com` without its `@` is another value. */
function keepsAllOf(expected: string, actual: string): boolean {
  const marks = (text: string): string => text.replace(/[\p{L}\p{N}\s-]/gu, "");
  return withoutSeparators(expected) === withoutSeparators(actual) && marks(actual).length >= marks(expected).length;
}
