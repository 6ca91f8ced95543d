import { type Html, MASK } from "../../common/page-api.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import type { Pass } from "../dom/pass.ts";
import { ownElements } from "../dom/tree.ts";

/** The markup of an element or of the whole document, without secrets and without Tabrein's own elements. */
export function htmlOf(element: Element | undefined, maxBytes: number, pass: Pass): Html {
  const original = element ?? document.documentElement;
  // A copy in a document without a window loads nothing and runs nothing.
  const copy = document.implementation.createHTMLDocument().importNode(original, true);
  const copies = [copy, ...copy.querySelectorAll("*")];
  [original, ...original.querySelectorAll("*")].forEach((source, index) => {
    const copied = copies[index];
    if (ownElements.has(source)) copied?.remove();
    else if (copied && isSecretField(source, pass)) {
      if (copied.hasAttribute("value")) copied.setAttribute("value", MASK);
      if (copied.hasChildNodes()) copied.textContent = MASK;
    }
  });
  const doctype = !element && document.doctype ? `<!DOCTYPE ${document.doctype.name}>\n` : "";
  const html = maskText(doctype + copy.outerHTML);
  const bytes = new TextEncoder().encode(html);
  const truncated = bytes.length > maxBytes;
  return {
    html: truncated ? new TextDecoder().decode(bytes.subarray(0, maxBytes), { stream: true }) : html,
    truncated,
    byte_size: bytes.length,
  };
}
