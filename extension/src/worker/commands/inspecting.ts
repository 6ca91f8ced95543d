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
import { MASK } from "../../common/page-api.ts";
import type { Frame } from "../browser/frame.ts";
import { loadHeavy } from "../browser/heavy-parts.ts";
import { base64Size, withoutOverlay } from "../browser/screenshot.ts";
import { surveyFrames, takeStep } from "../engine/locate.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";
import { clear } from "../policy/clearance.ts";
import { harOf } from "../qa/har.ts";
import { isCredential, masked, maskedUrl, withoutSecrets } from "../qa/masking.ts";
import type { Exchange } from "../qa/traffic.ts";

const MAX_BODY = 1024 * 1024;

export const consoleHandler = handle(consoleLog, async ({ since, limit }, { tab, progress }) => {
  await tab.console.catchUp(progress);
  const page = tab.console.entries.after(since, limit, () => true);
  const texts = await masked(
    page.entries.map(({ text }) => text),
    tab,
    progress,
  );
  return { ...page, entries: page.entries.map((entry, index) => ({ ...entry, text: texts[index] ?? "" })) };
});

async function maskedExchanges(exchanges: Exchange[], { tab, progress }: PageContext): Promise<Exchange[]> {
  const texts = [
    ...new Set(
      exchanges.flatMap(({ url, requestHeaders, response }) => [
        maskedUrl(url),
        ...Object.values(requestHeaders),
        ...Object.values(response?.headers ?? {}),
      ]),
    ),
  ];
  const safe = new Map((await masked(texts, tab, progress)).map((text, index) => [texts[index], text]));
  const safeHeaders = (headers: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name, isCredential(name) ? MASK : (safe.get(value) ?? MASK)]),
    );
  return exchanges.map(({ url, requestHeaders, response, ...rest }) => ({
    ...rest,
    url: safe.get(maskedUrl(url)) ?? MASK,
    requestHeaders: safeHeaders(requestHeaders),
    response: response && { ...response, headers: safeHeaders(response.headers) },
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
  const { body, base64Encoded: base64 } = await tab.debuggee
    .send("Network.getResponseBody", { requestId }, progress, sessionId)
    .catch(() => {
      progress.signal.throwIfAborted();
      throw new TabreinError(
        "not_found",
        `the browser does not have the body of request ${exchange.id}`,
        "it keeps those that the present page has read to their end, up to 5 MB each",
      );
    });
  const [text = ""] = base64 ? [body] : await masked([body], tab, progress);
  return {
    ...headers,
    body: base64 ? text.slice(0, MAX_BODY) : clip(text, MAX_BODY),
    base64,
    truncated: text.length > MAX_BODY,
  };
}

export const networkHandler = handle(network, async ({ since, limit, filter, body: id, as_har: asHar }, context) => {
  const { exchanges } = context.tab.traffic;
  const wanted = filter?.toLowerCase();
  const passes = (entry: Exchange): boolean => {
    if (id !== undefined) return entry.id === id;
    if (wanted === "failed") return entry.state === "failed" || (entry.status ?? 0) >= 400;
    return (
      wanted === undefined ||
      withoutSecrets(maskedUrl(entry.url), context.session.secrets).toLowerCase().includes(wanted) ||
      [String(entry.status), entry.type, entry.method.toLowerCase()].includes(wanted)
    );
  };
  const page = exchanges.after(id === undefined ? since : 0, asHar ? LIMITS.bufferedEntries : limit, passes);
  const [first] = page.entries;
  if (id !== undefined && !first)
    throw new TabreinError("not_found", `there is no request ${quote(id, 40)}`, "`network` lists their ids");
  if (id !== undefined && first) await clear(context, context.intent, first.url);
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

async function auditFrame(frame: Frame, context: PageContext): Promise<Violations> {
  await loadHeavy("axe", frame, context);
  const { violations, frames } = await frame.ask("audit", null, context.progress);
  for (const slot of frames) {
    const child = await context.tab.frames.child(frame, slot, context.progress);
    if (child) violations.push(...(await auditFrame(child, context)).filter(({ id }) => !PAGE_RULES.test(id)));
  }
  return violations;
}

async function auditWithin(within: Target, context: PageContext): Promise<Violations> {
  const { frame, element } = await takeStep(context, within, "expose", { nonce: "" });
  await loadHeavy("axe", frame, context);
  return (await takeStep(context, { ref: element.ref }, "audit", null)).value.violations;
}

export const auditHandler = handle(audit, async ({ within }, context) => {
  const found = await (within
    ? auditWithin(within, context)
    : context.tab.frames.withMain(context.progress, (main) => auditFrame(main, context)));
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
    if ((await surveyFrames(candidate, context)).reduce((sum, { survey }) => sum + survey.shown, 0) <= 1)
      unique.push(candidate);
  }
  return { locators: unique };
});

export const pdfHandler = handle(pdf, async ({ landscape }, { tab, progress }) => {
  await tab.frames.main(progress);
  const { data } = await withoutOverlay(tab, progress, () =>
    tab.debuggee.send("Page.printToPDF", { landscape, printBackground: true, preferCSSPageSize: true }, progress),
  );
  return { data, format: "pdf" as const, byte_size: base64Size(data) };
});

export const traceStartHandler = handle(traceStart, async (_, { tab, progress }) => {
  await tab.trace.start(progress);
  return { tracing: true as const };
});

export const traceStopHandler = handle(traceStop, async (_, { tab, progress }) => ({
  trace: await tab.trace.stop(progress),
}));
