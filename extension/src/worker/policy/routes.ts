/** What a mock matches, and where it may stand in for a site. */
import type { ParamsOf } from "#protocol/command.ts";
import { bodyText, type routeAdd } from "#protocol/commands/routes.ts";
import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { mayScript, type SessionLimits } from "./session-limits.ts";

export interface Mock {
  status: number;
  type: string;
  /** In base64. */
  body: string;
}

export interface Route {
  pattern: string;
  method?: string;
  /** Without one, the request is aborted. */
  mock?: Mock;
}

/** Whether all of a text matches, in time that does not grow with the number of stars as a regular expression's would. */
function matchesWhole(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === pattern;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const found = at < 0 ? -1 : text.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}

/** A pattern may leave out the scheme, or the host too, and the query. */
export function matchesUrl(pattern: string, address: string): boolean {
  const url = URL.parse(address);
  if (!url) return false;
  const paths = [url.pathname, url.pathname + url.search].flatMap((path) => [path, readable(path)]);
  return [url.origin, url.host, ""].some((start) => paths.some((path) => matchesWhole(pattern, start + path)));
}

function readable(path: string): string {
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}

/** A mock is as good as a script, both for the site that it stands in for and for those that asked for it. */
export function mayMock(sites: string[], limits: SessionLimits): boolean {
  return sites.every((site) => mayScript(limits, site));
}

const invalid = (message: string, hint: string): TabreinError => new TabreinError("invalid_params", message, hint);

export function routeFrom(params: ParamsOf<typeof routeAdd>): Route {
  const { method, status, body, files, content_type: type, abort } = params;
  const given = params.pattern.trim();
  if (!/^(?:[*/]|https?:\/\/|[^/]*[.:*][^/]*\/|localhost\/)/.test(given))
    throw invalid(
      `the pattern ${quote(given, 80)} would match no address`,
      "begin it with *, / or a host, as in /api/*",
    );
  // A bare origin means its root, as it does in the address bar.
  const pattern = /^https?:\/\/[^/*]+$/.test(given) ? `${given}/` : given;
  const hasAnswer = [status, body, files, type].some((part) => part !== undefined);
  if (abort && hasAnswer) throw invalid("an aborted request gets no answer", "give --abort, or else the answer");
  if (abort) return { pattern, method };
  if (!hasAnswer) throw invalid("route add needs an answer", "give --status, --body, --file or --abort");
  if (files && (body !== undefined || files.length > 1))
    throw invalid("a route has one body", "give --body, or one --file");
  const [file] = files ?? [];
  const text = bodyText(body);
  const mock = {
    status: status ?? 200,
    type: type ?? (file ? file.type || "application/octet-stream" : typeOf(text)),
    body: file?.data ?? new TextEncoder().encode(text).toBase64(),
  };
  return { pattern, method, mock };
}

function typeOf(text: string): string {
  try {
    JSON.parse(text);
    return "application/json";
  } catch {
    return "text/plain; charset=utf-8";
  }
}
