import { z } from "zod";
import { defineCommand } from "../command.ts";
import { httpStatus, type Lines, type PrintOptions } from "../print.ts";
import { dialogParams, PageResult } from "../schemas.ts";
import { maxTokens } from "./seeing.ts";

export const Url = z.string().min(1).max(2_000_000).describe("An http or https address.");

export const LoadState = z.enum(["commit", "domcontentloaded", "load", "networkidle"]);
export type LoadState = z.output<typeof LoadState>;

export const loadParams = {
  // The default is not filled in, since a `load` that was asked for is waited for to the end.
  wait_until: LoadState.optional()
    .meta({ default: "load" })
    .describe("How far the page must have loaded. Unless it is given, a stalled request is not waited for."),
  ...dialogParams,
};

const viewParams = {
  view: z
    .enum(["none", "screen", "page"])
    .default("none")
    .meta({ agentDefault: "screen" })
    .describe("What the reply shows of the new page: nothing, the screen with a map of the rest, or all."),
  max_tokens: maxTokens,
};

export const loginParams = {
  http_user: z
    .string()
    .max(1000)
    .optional()
    .describe("The user for an HTTP login (Basic or Digest). It is given to this address's origin only."),
  http_password: z.string().max(1000).optional().describe("That user's password."),
};

/** The command line takes the password from the environment alone. */
export const loginClientParams = {
  http_password_env: z.string().optional().describe("The environment variable with that user's password."),
};

const Navigated = PageResult.extend({
  url: z.string(),
  final_url: z.string(),
  reached: LoadState,
  status: z.int().nullable().describe("The HTTP status, when there was a response."),
  snapshot_text: z.string().optional(),
});
export type Navigated = Omit<z.output<typeof Navigated>, "tab_id">;

export const navigate = defineCommand({
  name: "navigate",
  aliases: ["goto"],
  summary: "Go to a URL, or `back` or `forward`.",
  scope: "page",
  effect: "navigate",
  params: { url: Url, ...loadParams, ...viewParams, ...loginParams },
  wireOnly: ["http_password"],
  clientParams: loginClientParams,
  secret: { param: "http_password", envParam: "http_password_env" },
  args: ["url"],
  result: Navigated,
  print: printNavigated,
  mcp: {
    summary: "Go to a URL, or back or forward.",
    everyday: ["url"],
    harmless: true,
  },
});

export const navigateBack = defineCommand({
  name: "navigate-back",
  aliases: ["back"],
  summary: "Go back in the tab's history.",
  scope: "page",
  effect: "navigate",
  params: { ...loadParams, ...viewParams },
  result: Navigated,
  print: printNavigated,
  mcp: { harmless: true },
});

export const navigateForward = defineCommand({
  name: "navigate-forward",
  aliases: ["forward"],
  summary: "Go forward in the tab's history.",
  scope: "page",
  effect: "navigate",
  params: { ...loadParams, ...viewParams },
  result: Navigated,
  print: printNavigated,
  mcp: { harmless: true },
});

export const reload = defineCommand({
  name: "reload",
  aliases: ["refresh"],
  summary: "Load the page again.",
  scope: "page",
  effect: "navigate",
  params: {
    hard: z.boolean().default(false).describe("Bypass the cache."),
    resubmit: z.boolean().default(false).describe("If the page is the answer to a form, send that again."),
    ...loadParams,
    ...viewParams,
  },
  result: Navigated,
  print: printNavigated,
});

export const waitForNavigation = defineCommand({
  name: "wait-for-navigation",
  summary: "Wait for the navigation that followed the last action, or else for the next one.",
  verb: "wait",
  scope: "page",
  effect: "observe",
  params: { wait_until: loadParams.wait_until },
  result: Navigated,
  print: printNavigated,
});

function printNavigated({ final_url: url, status, snapshot_text: text }: Navigated, { isStep }: PrintOptions): Lines {
  return isStep && text === undefined ? [] : [`${url}${httpStatus(status)}`, text];
}
