/** The text of a document that the browser shows in its PDF viewer. */
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { FRAME_MARK, type PageValue } from "../../common/page-api.ts";
import { maskText } from "../aria/secrets.ts";
import { lazyScript, type PdfText } from "../libraries/registry.ts";
import { bytesOf } from "./fetch.ts";

const AS_PICTURE = "`screenshot` shows what the viewer has on screen";

/** The part of a request's time that is left for its reply. */
const REPLY_MS = 500;

/** Only a text that was read to its end or to the limit. */
let known: PdfText | undefined;

export function isPdf(): boolean {
  return document.contentType === "application/pdf";
}

/** The viewer keeps the file to itself, so it is asked for again: from the cache, or else with a GET. */
async function fetchAgain(expiresAt: number): Promise<Uint8Array> {
  const failed = (why: string): TabreinError =>
    new TabreinError(
      "navigation_failed",
      `the PDF could not be fetched again: ${why}`,
      `its address may work only once; ${AS_PICTURE}`,
    );
  const signal = AbortSignal.timeout(Math.max(1, expiresAt - Date.now()));
  let bytes: Uint8Array | undefined;
  try {
    const response = await fetch(location.href, {
      cache: "force-cache",
      redirect: "error",
      credentials: "include",
      signal,
    });
    const type = response.headers.get("content-type") ?? "";
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    if (/html/i.test(type)) throw new Error("the site sent a page instead");
    bytes = await bytesOf(response, LIMITS.pdfBytes);
  } catch (error) {
    throw failed(messageOf(error));
  }
  if (bytes) return bytes;
  throw new TabreinError("limit_exceeded", `the PDF has more than ${LIMITS.pdfBytes / 2 ** 20} MiB`, AS_PICTURE);
}

async function extract(expiresAt: number): Promise<PdfText> {
  const bytes = await fetchAgain(expiresAt);
  try {
    return await lazyScript("pdf")(bytes, LIMITS.pdfPages, expiresAt - REPLY_MS);
  } catch (error) {
    if (error instanceof Error && error.name === "PasswordException")
      throw new TabreinError(
        "unsupported",
        "the PDF is encrypted with a password",
        `the person can open it with \`request-help\`, and then ${AS_PICTURE}`,
      );
    throw new TabreinError("unsupported", `the PDF is damaged: ${messageOf(error)}`, AS_PICTURE);
  }
}

/** So that a PDF's text is not taken for a ref, a page's heading or the start of a code block. */
const escaped = (text: string): string =>
  maskText(text.replaceAll(FRAME_MARK, ""))
    .replace(/@(?=e\d)/g, "@\\")
    .replace(/^[ \t]*(?=#|```)/gm, "\\");

function notesOn({ pages, pageCount, lacksCharacterMap }: PdfText): string[] {
  const blank = pages.filter((text) => !text).length;
  const notes = [
    pages.length < pageCount &&
      `only the first ${pages.length} of the PDF's ${pageCount} pages were read; ${pages.length < LIMITS.pdfPages ? "a longer --timeout gets more" : "that is the limit"}`,
    blank > 0 &&
      `${blank === pageCount ? "the PDF has" : `${blank} of the PDF's pages have`} no text that can be read, as with a scan; ${AS_PICTURE}`,
    lacksCharacterMap &&
      `some of the PDF's text is missing, since its font needs a character map that the file does not hold; ${AS_PICTURE}`,
  ];
  return notes.filter((note) => note !== false);
}

export async function readPdf(expiresAt: number): Promise<PageValue<"readPdf">> {
  const text = known ?? (await extract(expiresAt));
  const { pages, pageCount } = text;
  if (pages.length === Math.min(pageCount, LIMITS.pdfPages)) known = text;
  const sections = pages.map(
    (page, index) =>
      `## Page ${index + 1} of ${pageCount}\n\n${page ? escaped(page) : page === "" ? "(no text)" : "(damaged)"}`,
  );
  return { markdown: sections.join("\n\n"), title: maskText(text.title), notes: notesOn(text) };
}
