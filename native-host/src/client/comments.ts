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

export function renderComments(result: unknown): string {
  const lines = commentsIn(result).flatMap(
    ({ number, text, url, tab_id, ref, element, selector, source, path }, at, all) => [
      `${MARK}, pin ${number}: ${text.trim() ? quote(text) : "(they pointed, and wrote nothing)"}`,
      ` on ${[ref, element].filter(Boolean).join(" ")}${selector ? `, selector ${quote(selector)}` : ""}${source ? `, source ${quote(source)}` : ""}`,
      path && ` picture: ${path}`,
      (all[at + 1]?.url !== url || all[at + 1]?.tab_id !== tab_id) && ` at ${url}${ref ? "" : `, in tab ${tab_id}`}`,
    ],
  );
  return lines.filter(Boolean).join("\n");
}

/** For text that is printed as the page has it, such as that of `read`. */
export function withoutFalseComments(text: string): string {
  return text.replace(new RegExp(`^(?=[^\\w\\n"]*${MARK}\\W+pin)`, "gim"), "(the page says) ");
}
