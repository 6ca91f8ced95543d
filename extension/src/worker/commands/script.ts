import type { Protocol } from "devtools-protocol";
import type { ParamsOf } from "#protocol/command.ts";
import { evaluate } from "#protocol/commands/seeing.ts";
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { clip, quote } from "#protocol/text.ts";
import { BLANK } from "#protocol/url.ts";
import { outcomeAsJson } from "../../page/main-world/run-script.ts";
import { takeStep } from "../actions/locate.ts";
import { randomHex } from "../base/ids.ts";
import { failureOf } from "../cdp/errors.ts";
import { BlankPage } from "../cdp/frames.ts";
import { describeException, type Handle, OBJECT_GROUP } from "../cdp/runtime.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";

function unlessThrown({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): Protocol.Runtime.RemoteObject {
  if (!exceptionDetails) return result;
  const stack = clip(describeException(exceptionDetails), 2000);
  throw new TabreinError(
    "script_error",
    `the script threw ${quote(stack.split("\n    at ")[0] ?? "", 500)}`,
    "correct the script; what it did before that stays done",
    { stack },
  );
}

/** As a statement, `{…}` would be a block, and a function without a name an error. */
function asExpression(code: string): string {
  return /^\s*(?:\{\s*(?:[\w$]+|"[^"]*"|'[^']*')\s*[:,}]|\{\s*(?:\}|\.\.\.)|(?:async\s+)?function\s*\()/.test(code)
    ? `(${code.replace(/;\s*$/, "")}\n)`
    : code;
}

export const evaluateHandler = handle(evaluate, (params, context) =>
  context.tab.painter.during(() => run(params, context)),
);

/** Runs the script in the main frame, and only on a site that the gate has passed. */
async function evaluateInPage(
  expression: string,
  { tab, gate, progress }: PageContext,
): Promise<Protocol.Runtime.EvaluateResponse> {
  tab.navigation.checkUsable();
  // A blank popup belongs to the site that opened it.
  if (tab.url === BLANK)
    await tab.frames.main(progress).then(
      ({ site }) => gate.checkUse(site),
      (error) => (error instanceof BlankPage ? undefined : Promise.reject(error)),
    );
  for (let origin = new URL(tab.url).origin; ; ) {
    gate.checkUse();
    gate.checkUse(origin);
    progress.request.hasActed = true;
    const response = await tab.runtime.evaluateOn(origin, asExpression(expression), progress);
    if (!("otherOrigin" in response)) return response;
    progress.request.hasActed = false;
    origin = response.otherOrigin;
  }
}

function evaluateWith(
  { objectId, sessionId }: Handle,
  expression: string,
  { tab, gate, progress }: PageContext,
): Promise<Protocol.Runtime.EvaluateResponse> {
  gate.checkUse();
  progress.request.hasActed = true;
  const functionDeclaration = `async function () { return (${expression.replace(/;\s*$/, "")}\n) }`;
  return tab.cdp.send(
    "Runtime.callFunctionOn",
    { objectGroup: OBJECT_GROUP, objectId, functionDeclaration, awaitPromise: true },
    progress,
    sessionId,
  );
}

async function run(
  { expression, target }: ParamsOf<typeof evaluate>,
  context: PageContext,
): Promise<{ ok: true; value: unknown }> {
  const { lease, tab, gate, progress } = context;
  const { cdp, runtime } = tab;
  const nonce = randomHex(8);
  if (target) {
    const { frame } = await takeStep(context, target, "expose", { nonce });
    gate.checkUse(frame.site);
  }
  const element = target && (await runtime.exposedElement(nonce, progress));
  const sessionId = element?.sessionId;
  progress.request.activity = "the script was running";
  tab.navigation.arrivalsBeforeAction = tab.navigation.arrivals;
  try {
    const evaluated = unlessThrown(
      await (element ? evaluateWith(element, expression, context) : evaluateInPage(expression, context)),
    );
    if (typeof evaluated.value === "string") checkSize(evaluated.value);
    if (evaluated.objectId === undefined || evaluated.type === "symbol")
      return { ok: true as const, value: evaluated.value ?? evaluated.description ?? null };
    const call = {
      objectId: evaluated.objectId,
      functionDeclaration: String(outcomeAsJson),
      arguments: [{ objectId: element?.objectId }],
      awaitPromise: true,
      returnByValue: true,
    };
    const json: string =
      unlessThrown(await cdp.send("Runtime.callFunctionOn", call, progress, sessionId)).value ?? "null";
    checkSize(json);
    return { ok: true as const, value: JSON.parse(json) };
  } catch (error) {
    if (failureOf(error) === "context_gone" && (await lease.tabExists())) {
      throw new TabreinError(
        "script_error",
        "the page navigated before the script had finished",
        "take a snapshot to see where the tab is",
      );
    }
    throw error;
  } finally {
    runtime.releaseObjects(sessionId);
  }
}

function checkSize(result: string): void {
  if (result.length > LIMITS.htmlBytes)
    throw new TabreinError(
      "limit_exceeded",
      `the script's result has more than ${LIMITS.htmlBytes} characters`,
      "return less at a time",
    );
}
