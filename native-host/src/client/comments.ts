/** The person's comments, which any reply may have. They are printed first, and no page's text can pass for one. */
import { isRecord } from "#protocol/messages.ts";
import type { PersonsComment } from "#protocol/schemas.ts";
import { quote } from "#protocol/text.ts";
import { writeCapture } from "./output-files.ts";

const MARK = "from the person";

export const commentsIn = (result: unknown): PersonsComment[] =>
  isRecord(result) && Array.isArray(result.comments)
    ? result.comments.filter((each) => "selector" in each || "element" in each)
    : [];

/** The browser has given the comments away, so a picture that cannot be written costs only that picture. */
export function withPicturesOnDisk<Result>(result: Result): Result {
  for (const comment of commentsIn(result)) {
    const { picture } = comment;
    delete comment.picture;
    try {
      if (picture) comment.path = writeCapture(`comment-${comment.number}.jpg`, Buffer.from(picture, "base64"));
    } catch {}
  }
  return result;
}

export const wordsOf = ({ number, text }: PersonsComment): string =>
  `${MARK}, pin ${number}: ${text.trim() ? quote(text) : "(they pointed, and wrote nothing)"}`;

/** Each comment's heading, and below it what the page says of its element. */
export function renderComments(result: unknown, heading: (comment: PersonsComment) => string = wordsOf): string {
  const lines = commentsIn(result).flatMap((comment, at, all) => {
    const { url, tab_id, ref, element, selector, source, path } = comment;
    return [
      heading(comment),
      ` on ${[ref, element].filter(Boolean).join(" ")}${selector ? `, selector ${quote(selector)}` : ""}${source ? `, source ${quote(source)}` : ""}`,
      path && ` picture: ${path}`,
      (all[at + 1]?.url !== url || all[at + 1]?.tab_id !== tab_id) && ` at ${url}${ref ? "" : `, in tab ${tab_id}`}`,
    ];
  });
  return lines.filter(Boolean).join("\n");
}

/** Any letter may be one of another script that looks the same, with invisible characters between them. */
const lookalike = (words: string): string =>
  words.replace(
    /./g,
    (char) =>
      `${char === " " ? "[^\\p{L}\\n]{1,9}" : `[${char}\\u0080-\\u2dff\\uff00-\\uffef\\u{1d400}-\\u{1d7ff}]`}\\p{Cf}{0,9}`,
  );

const FALSE_COMMENT = `^(?=[^\\p{L}\\d\\n"]{0,40}${lookalike(`${MARK} pin`)}[^\\p{L}\\n]{0,9}\\d)`;

/** All that the first word of one can be made of. Case folding lets S and K into the ranges of `lookalike`. */
const FIRST_WORD = /[fromsk\u0080-\uffff]{4}/i;

/** For text that is printed as the page has it, such as that of `read`. The whole pattern takes milliseconds to compile. */
export function withoutFalseComments(text: string): string {
  return FIRST_WORD.test(text) ? text.replace(new RegExp(FALSE_COMMENT, "gimu"), "(the page says) ") : text;
}
