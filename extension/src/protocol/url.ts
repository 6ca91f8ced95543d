import { TabreinError } from "./errors.ts";
import { quote } from "./text.ts";

export const BLANK = "about:blank";

export function isWebUrl(url: string): boolean {
  return url === BLANK || /^https?:\/\//.test(url);
}

/** A web page, or a file that one has made and opened. */
export function isOfWebPage(url: string): boolean {
  return isWebUrl(url.replace(/^blob:/, ""));
}

/** Reads an address as people type it (`example.com`, `localhost:3000`) and refuses all but web pages. */
export function parseWebUrl(typed: string): string {
  const text = typed.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const isLocal = /^(?:(?:[\w-]+\.)*localhost|[\d.]+|\[[\da-f:]+\])(?:[:/?#]|$)/i.test(text);
  const looksLikeHost = isLocal || /^[^\s/.][^\s/]*[.:][^\s/]/.test(text);
  const full = hasScheme ? text : `${isLocal ? "http" : "https"}://${text}`;
  if (!(hasScheme || looksLikeHost) || !URL.canParse(full)) {
    throw new TabreinError(
      "invalid_params",
      `${quote(typed, 80)} is not a URL`,
      "give a full address, such as https://example.com",
    );
  }
  const url = new URL(full);
  if (!isWebUrl(url.href)) {
    throw new TabreinError(
      "permission_denied",
      `${url.protocol} pages are off limits to agents`,
      "use an http or https address; serve a local file from a local web server",
    );
  }
  return url.href;
}

/** An address without credentials, query and fragment: the form for logs and errors. */
export function bareUrl(text: string): string {
  if (!URL.canParse(text)) return "";
  const url = new URL(text);
  if (!isWebUrl(url.href)) return url.protocol;
  // Some servers put a session id behind a semicolon.
  return url.href === BLANK ? BLANK : url.origin + url.pathname.replace(/;[^/]*/g, "");
}
