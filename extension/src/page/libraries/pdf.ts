import { getDocument, type PDFPageProxy } from "unpdf/pdfjs";
import { type PdfText, provide } from "./registry.ts";

/** A line that is further than this many line heights below the last one starts a paragraph. */
const PARAGRAPH_GAP = 1.7;

async function textOfPage(page: PDFPageProxy): Promise<string> {
  let text = "";
  let last: { y: number; height: number } | undefined;
  for (const item of (await page.getTextContent()).items) {
    if (!("str" in item)) continue;
    if (item.str.trim() !== "") {
      const [y, { height }] = [Number(item.transform[5]), item];
      if (last && text.endsWith("\n") && Math.abs(last.y - y) > PARAGRAPH_GAP * Math.min(height, last.height))
        text += "\n";
      last = { y, height };
    }
    text += item.hasEOL ? `${item.str}\n` : item.str;
  }
  // The dots that lead to a page number in a table of contents.
  text = text.replace(/(?: ?\.){6,} ?/g, " … ");
  return [text.trim(), ...(await page.getAnnotations()).flatMap(textOfAnnotation)].filter(Boolean).join("\n\n");
}

/** As much of an annotation as is needed here. */
interface Annotation {
  subtype: string;
  hidden?: boolean;
  password?: boolean;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  /** What a radio button's field holds while it is the chosen one. */
  buttonValue?: string;
  contentsObj?: { str: string };
}

/** What was filled in or written on a page is not part of its text. */
function textOfAnnotation(annotation: Annotation): string | never[] {
  const { subtype, hidden, password, fieldName, alternativeText, fieldValue, buttonValue, contentsObj } = annotation;
  if (subtype === "FreeText") return contentsObj?.str ?? [];
  const value = [fieldValue ?? []].flat().join(", ");
  const isChosen = value !== "" && value !== "Off" && (buttonValue ?? value) === value;
  return subtype === "Widget" && isChosen && !hidden && !password ? `${alternativeText || fieldName}: ${value}` : [];
}

provide("pdf", async (data, maxPages, stopAt) => {
  const result: PdfText = { pages: [], pageCount: 0, title: "", lacksCharacterMap: false };
  /** The library asks this for files that a PDF needs and does not hold. None are bundled, and none are fetched. */
  class NoFiles {
    fetch({ kind }: { kind: string }): Promise<never> {
      result.lacksCharacterMap ||= kind === "cMapUrl";
      return Promise.reject(new Error("not bundled"));
    }
  }
  const task = getDocument({
    data,
    verbosity: 0,
    disableFontFace: true,
    useWorkerFetch: false,
    BinaryDataFactory: NoFiles,
  });
  try {
    const pdf = await task.promise;
    result.pageCount = pdf.numPages;
    result.title = String(Reflect.get((await pdf.getMetadata()).info, "Title") ?? "");
    for (let number = 1; number <= Math.min(pdf.numPages, maxPages) && Date.now() < stopAt; number++) {
      result.pages.push(
        await pdf
          .getPage(number)
          .then(textOfPage)
          .catch(() => undefined),
      );
      // The library runs in the page's own thread.
      await scheduler.postTask(() => {});
    }
    return result;
  } finally {
    await task.destroy();
  }
});
