import type { ResultOf } from "#protocol/command.ts";
import { ConsoleEntry, consoleLog, MAX_BODY, NetworkEntry, network } from "#protocol/commands/inspecting.ts";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { siteOf } from "#protocol/site-rules.ts";
import { clip, quote } from "#protocol/text.ts";
import type { Progress } from "../base/progress.ts";
import { consoleCapture } from "../features/capture/console.ts";
import { harOf } from "../features/capture/har.ts";
import { type Exchange, hasFailed, hasNoBody, trafficCapture } from "../features/capture/traffic.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";
import { redactCapturedText } from "../policy/redact.ts";

const EARLIER_PAGES = "some are from earlier pages; --page gives the latest of this one";

/** A tab's buffers hold what all its pages and frames did, and a recipe gets only that of its own site. */
const isListed = ({ url }: { url: string }, { request: { onlySite } }: Progress): boolean =>
  onlySite === undefined || siteOf(url) === onlySite;

export const consoleHandler = handle(consoleLog, async (range, { lease, tab, progress }) => {
  const capture = consoleCapture.of(lease);
  await capture.catchUp(progress);
  const isOfPage = ({ document }: { document: number }): boolean => document === tab.navigation.documents;
  const page = capture.entries.list(range, (entry) => isListed(entry, progress) && (!range.page || isOfPage(entry)));
  if (range.since === 0 && !progress.request.isStep && !page.entries.every(isOfPage))
    lease.report("notes", EARLIER_PAGES);
  return { ...page, entries: page.entries.map((entry) => ConsoleEntry.parse(entry)) };
});

/** The browser has it only as long as the page that sent it, and leaves out the content of files. */
async function sentBody(
  { requestId, sessionId, hasBody }: Exchange,
  { lease, tab, progress }: PageContext,
): Promise<string | undefined> {
  if (!hasBody) return undefined;
  const sent = await tab.cdp
    .send("Network.getRequestPostData", { requestId }, progress, sessionId)
    .catch(() => progress.signal.throwIfAborted());
  if (!sent || sent.base64Encoded) {
    lease.report("notes", sent ? "what it sent is not text" : "the browser no longer has what it sent");
    return undefined;
  }
  return clip(sent.postData, MAX_BODY);
}

async function bodyOf(exchange: Exchange, context: PageContext): Promise<Partial<ResultOf<typeof network>>> {
  const { tab, progress } = context;
  const { requestId, sessionId, requestHeaders, response, wasRedirected, state } = exchange;
  const headers = {
    request_headers: requestHeaders,
    request_body: await sentBody(exchange, context),
    response_headers: response?.headers ?? {},
  };
  if (wasRedirected || state === "failed" || hasNoBody(exchange)) return { ...headers, body: "" };
  const { body, base64Encoded: base64 } = await tab.cdp
    .send("Network.getResponseBody", { requestId }, progress, sessionId)
    .catch(() => {
      progress.signal.throwIfAborted();
      throw new TabreinError(
        "not_found",
        `the browser does not have the body of request ${exchange.id}`,
        "it keeps those that the present page has read to their end, up to 5 MB each",
      );
    });
  return {
    ...headers,
    body: base64 ? body.slice(0, MAX_BODY) : body,
    base64,
    truncated: body.length > MAX_BODY,
  };
}

export const networkHandler = handle(network, async (params, context) => {
  const { since, limit, page: isPageOnly, filter, body: id, as_har: asHar } = params;
  const traffic = trafficCapture.of(context.lease);
  const wanted = filter?.toLowerCase();
  const passes = (entry: Exchange): boolean => {
    if (!isListed(entry, context.progress)) return false;
    if (id !== undefined) return entry.id === id;
    if (isPageOnly && !traffic.isOfPage(entry)) return false;
    if (wanted === "failed") return hasFailed(entry);
    if (wanted === "cancelled") return entry.wasCancelled === true;
    return (
      wanted === undefined ||
      // A filter on the real address would let a secret in it be guessed.
      redactCapturedText(entry.url, context.services.secrets.patterns).toLowerCase().includes(wanted) ||
      [String(entry.status), entry.type, entry.method.toLowerCase()].includes(wanted)
    );
  };
  const range = {
    since: id === undefined ? since : 0,
    limit: asHar ? LIMITS.bufferedEntries : limit,
    page: isPageOnly,
  };
  const page = traffic.exchanges.list(range, passes);
  const isWholeList = since === 0 && id === undefined && !asHar && !context.progress.request.isStep;
  if (isWholeList && !page.entries.every((entry) => traffic.isOfPage(entry)))
    context.lease.report("notes", EARLIER_PAGES);
  const [first] = page.entries;
  if (id !== undefined && !first)
    throw new TabreinError("not_found", `there is no request ${quote(id, 40)}`, "`network` lists their ids");
  if (id !== undefined && first) context.gate.checkUse(first.url);
  const entries = page.entries;
  return {
    ...page,
    entries: entries.slice(0, limit).map((entry) => NetworkEntry.parse(entry)),
    har: asHar ? harOf(entries) : undefined,
    ...(id !== undefined && entries[0] && (await bodyOf(entries[0], context))),
  };
});
