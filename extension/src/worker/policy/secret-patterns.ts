/** Finds the secrets that were typed, however a page, an address or our own output spells them. */
import { escapeRegExp } from "#protocol/text.ts";
import { MASK } from "../../common/page-api.ts";

/** Masking a shorter text would hide too much else. */
export const MIN_SECRET_LENGTH = 4;

/** A long secret is looked for in pieces, so that no pattern grows too large to compile. */
const PIECE_LENGTH = 200;

/** A page may repeat only a part of a secret. One of this length gives too much of it away, and is no chance likeness. */
const LONG_PART = 8;

/** Pieces past these are not looked for. */
const MAX_PIECES = 50;

/**
 * One ordinary word or a short number, such as `admin` or `2026`, also occurs where it is no secret. It is masked only
 * where it stands alone: not in a name such as `old_password`, nor in the host or the path of an address, which could
 * then not be opened.
 */
const ORDINARY = /^(?:[A-Za-z][a-z]{0,11}|[A-Z]{1,12}|\d{1,8})$/;

const ENTITIES: Record<string, string> = {
  "&": "amp",
  "<": "lt",
  ">": "gt",
  '"': "quot",
  "'": "apos",
  "\u00a0": "nbsp",
};

export interface SecretPattern {
  secret: string;
  isOrdinary: boolean;
  /** Finds it anywhere. */
  anywhere: RegExp;
  /** For an ordinary secret: finds it as a word of its own. Its first group is an address to leave alone. */
  asWord?: RegExp;
}

/** The longest come first, so that one that has another in it is masked whole. */
export function secretPatterns(secrets: Iterable<string>): SecretPattern[] {
  return [...new Set([...secrets].flatMap(piecesOf))].sort((a, b) => b.length - a.length).map(patternOf);
}

function piecesOf(whole: string): string[] {
  const characters = [
    ...whole
      .toWellFormed()
      .trim()
      .slice(0, PIECE_LENGTH * MAX_PIECES),
  ];
  if (characters.length < MIN_SECRET_LENGTH) return [];
  const count = Math.ceil(characters.length / PIECE_LENGTH);
  const startOf = (index: number): number => Math.round((index * characters.length) / count);
  return Array.from({ length: count }, (_, index) => characters.slice(startOf(index), startOf(index + 1)).join(""));
}

function patternOf(secret: string): SecretPattern {
  if (!ORDINARY.test(secret)) {
    const source = secret.match(/\s+|./gsu)?.map(spellings).join("") ?? "";
    return { secret, isOrdinary: false, anywhere: new RegExp(source, "gi") };
  }
  const afterGap = "(?:(?<![A-Za-z\\d][_-]?)|(?<=%[\\dA-F]{2}|\\\\[nrt]))";
  const asWord = new RegExp(`(https?://[^\\s"'<>?#]*)|${afterGap}${secret}(?![_-]?[A-Za-z\\d])`, "g");
  return { secret, isOrdinary: true, anywhere: new RegExp(secret, "g"), asWord };
}

/** A character as itself, percent-encoded once or twice, or escaped for JSON, Markdown or HTML. */
function spellings(character: string): string {
  if (/[A-Za-z\d]/.test(character)) return character;
  if (/\s/.test(character))
    return `(?:\\s|\\+|%(?:25)?(?:20|2B|0[9AD])|\\\\{1,3}[nrt]|&nbsp;|${percent(character[0] ?? "")}){1,${character.length * 2}}`;
  const code = character.codePointAt(0) ?? 0;
  const units = character.split("").map((unit) => `\\\\{1,2}u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const entities = [`#0*${code}`, `#x0*${code.toString(16)}`, ENTITIES[character]].filter(Boolean).join("|");
  return `(?:&(?:${entities});|${percent(character)}|${units.join("")}|\\\\{0,3}${escapeRegExp(character)})`;
}

function percent(character: string): string {
  return [...new TextEncoder().encode(character)]
    .map((byte) => `%(?:25)?${byte.toString(16).padStart(2, "0")}`)
    .join("");
}

/** With `strict`, an ordinary secret is masked inside words and addresses too. */
export function maskSecrets(text: string, patterns: readonly SecretPattern[], strict: boolean = false): string {
  let masked = text;
  for (const { secret, isOrdinary, anywhere, asWord } of patterns) {
    masked =
      asWord && !strict
        ? masked.includes(secret)
          ? masked.replace(asWord, (_, address) => address ?? MASK)
          : masked
        : masked.replace(anywhere, MASK);
    if (!isOrdinary && masked.includes("…")) masked = maskCutOff(masked, secret);
  }
  for (const { secret, isOrdinary } of patterns) if (!isOrdinary) masked = maskLongParts(masked, secret);
  return masked;
}

/** Of a longer secret it takes a longer part, since a part of a passphrase or an address may be common words. */
function maskLongParts(text: string, secret: string): string {
  const least = Math.max(LONG_PART, Math.min(Math.ceil(secret.length / 2), LONG_PART * 2));
  let masked = text;
  for (let start = 0; start + least <= secret.length; start++) {
    const part = secret.slice(start, start + least);
    if (ORDINARY.test(part)) continue;
    for (let at = masked.indexOf(part); at >= 0; at = masked.indexOf(part, at + MASK.length)) {
      let [before, length] = [0, least];
      while (before < start && masked[at - before - 1] === secret[start - before - 1]) before++;
      while (start + length < secret.length && masked[at + length] === secret[start + length]) length++;
      masked = masked.slice(0, at - before) + MASK + masked.slice(at + length);
      at -= before;
    }
  }
  return masked;
}

/** A text that was cut short may end in the first part of a secret. */
function maskCutOff(text: string, secret: string): string {
  const start = secret.slice(0, MIN_SECRET_LENGTH);
  const withoutEnd = (part: string): string => {
    let at = part.indexOf(start, part.length - secret.length);
    while (at >= 0 && !secret.startsWith(part.slice(at))) at = part.indexOf(start, at + 1);
    return at < 0 ? part : part.slice(0, at) + MASK;
  };
  const parts = text.split("…");
  return parts.map((part, index) => (index < parts.length - 1 ? withoutEnd(part) : part)).join("…");
}
