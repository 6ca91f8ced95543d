import { maskText } from "../aria/secrets.ts";
import { fold, normalizeText } from "../dom/text.ts";

/** With `exact`, matches the whole text, case-sensitively. Otherwise matches any substring, ignoring case. */
export function matcher(wanted: string, exact: boolean | undefined, regexp?: string): (text: string | null) => boolean {
  const pattern = regexp === undefined ? undefined : new RegExp(wanted, regexp);
  // A pattern could find out a masked text a character at a time.
  if (pattern) return (text) => text !== null && pattern.test(maskText(normalizeText(text)));
  const needle = exact ? normalizeText(wanted).normalize() : fold(wanted);
  return (text) => text !== null && (exact ? normalizeText(text).normalize() === needle : fold(text).includes(needle));
}
