import { z } from "zod";
import { defineCommand } from "../command.ts";
import { type Lines, orElse, printPath } from "../print.ts";
import { PageResult, PlainTarget } from "../schemas.ts";
import { quote } from "../text.ts";

const chunk = z.int().min(1).default(1).describe("Which chunk.");

export const read = defineCommand({
  name: "read",
  summary: "Read the page or PDF as Markdown, a chunk at a time.",
  verb: "read",
  scope: "page",
  effect: "observe",
  params: {
    chunk,
    view: z
      .enum(["auto", "article", "page"])
      .default("auto")
      .describe("The article alone, or the whole page. auto takes the article when that loses little."),
    within: PlainTarget.optional().describe("Only this target. Give it for each chunk."),
    new: z.boolean().default(false).describe("Only what was not read yet on this page."),
  },
  result: PageResult.extend({
    text: z.string(),
    chunk: z.int(),
    chunks: z.int(),
    view: z.enum(["article", "page"]),
    url: z.string(),
    title: z.string(),
    next_page: z.string().nullable().describe("Its address, or the ref of the button that leads there."),
  }),
  print: ({ text, chunk: number, chunks, view, title, url, next_page: next }) => [
    `chunk ${number}/${chunks} of the ${view} ${quote(title, 120)} ${url}${next ? ` (next page: ${next})` : ""}`,
    text || "(nothing to read)",
  ],
  mcp: { everyday: ["chunk", "new", "within"], rawText: true },
});

export const fetch = defineCommand({
  name: "fetch",
  summary: "GET an address of the tab's own site with the person's login. Only for sites that have a reader.",
  scope: "page",
  effect: "follow",
  params: { url: z.string().min(1).max(8000).describe("An address or a path.") },
  args: ["url"],
  result: PageResult.extend({ status: z.int(), body: z.string() }),
  print: ({ status, body }) => [`HTTP ${status}`, body],
  mcp: { harmless: true, rawText: true },
});

const Listed = PageResult.extend({ text: z.string(), next: z.string().nullable().describe("For --after.") });
const query = z.string().trim().min(1).max(512).describe("What to look for.");
const period = z.enum(["hour", "day", "week", "month", "year", "all"]).optional();
const paging = {
  limit: z.int().min(1).max(100).default(25).describe("How many."),
  after: z
    .string()
    .regex(/^t\d_\w+$/, "must be the next of an earlier result")
    .optional()
    .describe("Go on from the next of an earlier result."),
};

export const redditSubreddits = defineCommand({
  name: "reddit subreddits",
  summary: "Find subreddits.",
  scope: "page",
  effect: "follow",
  params: { query, sort: z.enum(["relevance", "activity"]).default("relevance").describe("The order."), ...paging },
  args: ["query"],
  result: Listed,
  print: printListing,
  mcp: { harmless: true, rawText: true },
});

export const redditSearch = defineCommand({
  name: "reddit search",
  summary: "Find posts on Reddit.",
  scope: "page",
  effect: "follow",
  params: {
    query,
    sort: z.enum(["relevance", "hot", "top", "new", "comments"]).default("relevance").describe("The order."),
    period: period.describe("How far back. By default all."),
    ...paging,
  },
  args: ["query"],
  result: Listed,
  print: printListing,
  mcp: { harmless: true, rawText: true },
});

export const redditListing = defineCommand({
  name: "reddit listing",
  summary: "List a subreddit's posts.",
  scope: "page",
  effect: "follow",
  params: {
    sub: z
      .string()
      .trim()
      .regex(/^(?:\/?r\/)?\w{2,30}\/?$/, "must be a subreddit's name, such as r/typescript")
      .describe("The subreddit."),
    sort: z.enum(["hot", "new", "top", "rising", "controversial"]).default("hot").describe("The order."),
    period: period.describe("How far back top and controversial look. By default a day."),
    ...paging,
  },
  args: ["sub"],
  result: Listed,
  print: printListing,
  mcp: { harmless: true, rawText: true },
});

export const redditThread = defineCommand({
  name: "reddit thread",
  summary: "Read a Reddit thread with its collapsed replies.",
  scope: "page",
  effect: "follow",
  params: {
    url: z
      .string()
      .regex(/\/comments\/[a-z\d]+/i, "must be a thread's address, which has /comments/ in it")
      .describe("The thread's address."),
    sort: z
      .enum(["confidence", "top", "new", "controversial", "old", "qa"])
      .default("confidence")
      .describe("The order of the comments."),
    chunk,
  },
  args: ["url"],
  defaultTimeoutMs: 120_000,
  result: PageResult.extend({
    text: z.string(),
    next: z.int().nullable().describe("For --chunk."),
    chunk: z.int(),
    chunks: z.int(),
  }),
  print: ({ text, chunk: number, chunks }) => [`chunk ${number}/${chunks}`, text],
  mcp: { harmless: true, rawText: true },
});

const topic = z.string().describe("The topic, which names the file.");
const workspace = z.string().optional().describe("The folder to write in. By default the working directory.");

export const note = defineCommand({
  name: "note",
  summary: "Add a timestamped note to notes/<topic>.md.",
  scope: "client",
  effect: "none",
  params: {
    topic,
    text: z.string().describe("The note."),
    source: z.string().optional().describe("The address that it is from."),
  },
  clientParams: { workspace },
  args: ["topic", "text"],
  result: z.object({ path: z.string() }),
  print: printPath,
  mcp: { harmless: true },
});

export const append = defineCommand({
  name: "append",
  summary: "Add one record to a JSONL, CSV, log, text or Markdown file in the workspace.",
  scope: "client",
  effect: "none",
  params: {
    file: z.string().describe("The file."),
    record: z.string().describe("One JSON value, one CSV row (as text or a JSON array), or text."),
  },
  clientParams: { workspace },
  args: ["file", "record"],
  result: z.object({ path: z.string() }),
  print: printPath,
  mcp: { harmless: true },
});

export const sources = defineCommand({
  name: "sources",
  summary: "List the addresses that a topic's notes are from, so that a later run can go on from there.",
  scope: "client",
  effect: "none",
  params: { topic },
  clientParams: { workspace },
  args: ["topic"],
  result: z.object({ sources: z.array(z.object({ url: z.string(), at: z.string() })) }),
  print: (result) =>
    orElse(
      result.sources.map(({ at, url }) => `${at} ${url}`),
      "no sources yet",
    ),
  mcp: { readOnly: true },
});

function printListing({ text, next }: { text: string; next: string | null }): Lines {
  return [text || "nothing found", next && `next: after ${next}`];
}
