import type { ResultOf } from "#protocol/command.ts";
import {
  audit,
  consoleLog,
  locators,
  NetworkEntry,
  network,
  pdf,
  traceStart,
  traceStop,
} from "#protocol/commands/inspecting.ts";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import type { Target } from "#protocol/target.ts";
import { clip, quote } from "#protocol/text.ts";
import { type Audit, MASK } from "../../common/page-api.ts";
import { allFrames, walkFrames } from "../actions/frame-walk.ts";
import { countInFrames, takeStep } from "../actions/locate.ts";
import { withoutOverlay } from "../actions/screenshot.ts";
import { base64Size } from "../base/base64.ts";
import type { Progress } from "../base/progress.ts";
import type { Frame } from "../cdp/frame.ts";
import { loadLazyScript } from "../cdp/lazy-scripts.ts";
import { consoleCapture } from "../features/capture/console.ts";
import { harOf } from "../features/capture/har.ts";
import { maskedByPage } from "../features/capture/page-masking.ts";
import { traceCapture } from "../features/capture/trace.ts";
import { type Exchange, trafficCapture } from "../features/capture/traffic.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";
import { redactCapturedText } from "../policy/redact.ts";

const MAX_BODY = 1024 * 1024;

export const consoleHandler = handle(consoleLog, async ({ since, limit }, { lease, tab, progress }) => {
  const capture = consoleCapture.of(lease);
  await capture.catchUp(progress);
  const page = capture.entries.after(since, limit, () => true);
  const texts = await maskedByPage(
    page.entries.map(({ text }) => text),
    tab,
    progress,
  );
  return { ...page, entries: page.entries.map((entry, index) => ({ ...entry, text: texts[index] ?? "" })) };
});

/** With what the page knows to be secret masked in their addresses and headers. */
async function maskedExchanges(exchanges: Exchange[], { tab, progress }: PageContext): Promise<Exchange[]> {
  const texts = [
    ...new Set(
      exchanges.flatMap(({ url, requestHeaders, response }) => [
        url,
        ...Object.values(requestHeaders),
        ...Object.values(response?.headers ?? {}),
      ]),
    ),
  ];
  const masked = new Map((await maskedByPage(texts, tab, progress)).map((text, index) => [texts[index], text]));
  const maskedHeaders = (headers: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, masked.get(value) ?? MASK]));
  return exchanges.map(({ url, requestHeaders, response, ...rest }) => ({
    ...rest,
    url: masked.get(url) ?? MASK,
    requestHeaders: maskedHeaders(requestHeaders),
    response: response && { ...response, headers: maskedHeaders(response.headers) },
  }));
}

async function bodyOf(exchange: Exchange, context: PageContext): Promise<Partial<ResultOf<typeof network>>> {
  const { tab, progress } = context;
  const { requestId, sessionId, requestHeaders, response, wasRedirected, state } = exchange;
  const headers = {
    request_headers: requestHeaders,
    response_headers: response?.headers ?? {},
  };
  if (wasRedirected || state === "failed") return { ...headers, body: "" };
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
  const [text = ""] = base64 ? [body] : await maskedByPage([body], tab, progress);
  return {
    ...headers,
    body: base64 ? text.slice(0, MAX_BODY) : clip(text, MAX_BODY),
    base64,
    truncated: text.length > MAX_BODY,
  };
}

export const networkHandler = handle(network, async ({ since, limit, filter, body: id, as_har: asHar }, context) => {
  const { exchanges } = trafficCapture.of(context.lease);
  const wanted = filter?.toLowerCase();
  const passes = (entry: Exchange): boolean => {
    if (id !== undefined) return entry.id === id;
    if (wanted === "failed") return entry.state === "failed" || (entry.status ?? 0) >= 400;
    return (
      wanted === undefined ||
      // A filter on the real address would let a secret in it be guessed.
      redactCapturedText(entry.url, context.services.secrets.patterns).toLowerCase().includes(wanted) ||
      [String(entry.status), entry.type, entry.method.toLowerCase()].includes(wanted)
    );
  };
  const page = exchanges.after(id === undefined ? since : 0, asHar ? LIMITS.bufferedEntries : limit, passes);
  const [first] = page.entries;
  if (id !== undefined && !first)
    throw new TabreinError("not_found", `there is no request ${quote(id, 40)}`, "`network` lists their ids");
  if (id !== undefined && first) context.gate.checkUse(first.url);
  const entries = await maskedExchanges(page.entries, context);
  return {
    ...page,
    entries: entries.slice(0, limit).map((entry) => NetworkEntry.parse(entry)),
    har: asHar ? harOf(entries) : undefined,
    ...(id !== undefined && entries[0] && (await bodyOf(entries[0], context))),
  };
});

type Violations = ResultOf<typeof audit>["violations"];

/** These are about a page as a whole, which a frame is not. */
const PAGE_RULES = /^(?:landmark-one-main|page-has-heading-one|region|bypass|document-title|html-has-lang)$/;

async function auditPage(main: Frame, context: PageContext): Promise<Violations> {
  const visit = async (frame: Frame, progress: Progress): Promise<Audit> => {
    await loadLazyScript("axe", context.tab.id, frame, progress);
    return frame.read("audit", null, progress);
  };
  const tree = await walkFrames(
    main,
    await visit(main, context.progress),
    { framesIn: ({ frames }) => frames, visit },
    context,
  );
  return allFrames(tree).flatMap(({ frame, answer }) =>
    answer.violations.filter(({ id }) => frame === main || !PAGE_RULES.test(id)),
  );
}

async function auditWithin(within: Target, context: PageContext): Promise<Violations> {
  const { frame, element } = await takeStep(context, within, "expose", { nonce: "" });
  await loadLazyScript("axe", context.tab.id, frame, context.progress);
  return (await takeStep(context, { ref: element.ref }, "audit", null)).value.violations;
}

export const auditHandler = handle(audit, async ({ within }, context) => {
  const found = await (within
    ? auditWithin(within, context)
    : context.tab.frames.withMain(context.progress, (main) => auditPage(main, context)));
  const byRule = [...Map.groupBy(found, ({ id }) => id).values()];
  return {
    violations: byRule.map((same) => ({
      ...(same[0] as Violations[number]),
      refs: same.flatMap(({ refs }) => refs),
      count: same.reduce((sum, { count }) => sum + count, 0),
    })),
  };
});

export const locatorsHandler = handle(locators, async ({ target }, context) => {
  const unique: Target[] = [];
  // The page script knows its own frame alone.
  for (const candidate of (await takeStep(context, target, "locators", null)).value) {
    if ((await countInFrames(candidate, context)).reduce((sum, { count }) => sum + count.shown, 0) <= 1)
      unique.push(candidate);
  }
  return { locators: unique };
});

export const pdfHandler = handle(pdf, async ({ landscape }, context) => {
  const { tab, progress } = context;
  await tab.frames.main(progress);
  const { data } = await withoutOverlay(context, () =>
    tab.cdp.send("Page.printToPDF", { landscape, printBackground: true, preferCSSPageSize: true }, progress),
  );
  return { data, format: "pdf" as const, byte_size: base64Size(data) };
});

export const traceStartHandler = handle(traceStart, async (_, { lease, progress }) => {
  await traceCapture.of(lease).start(progress);
  return { tracing: true as const };
});

export const traceStopHandler = handle(traceStop, async (_, { lease, progress }) => ({
  trace: await traceCapture.of(lease).stop(progress),
}));
