import type { Protocol } from "devtools-protocol";
import type { ParamsOf } from "#protocol/command.ts";
import { evaluate } from "#protocol/commands/seeing.ts";
import { hasCode, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { clip, quote } from "#protocol/text.ts";
import { outcomeAsJson } from "../../page/main-world/run-script.ts";
import { OBJECT_GROUP } from "../browser/runtime.ts";
import { takeStep } from "../engine/locate.ts";
import { randomHex } from "../link/identity.ts";
import { handle, type PageContext } from "../pipeline/handler.ts";
import { describeException } from "../qa/console.ts";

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

async function run(
  { expression, target }: ParamsOf<typeof evaluate>,
  context: PageContext,
): Promise<{ ok: true; value: unknown }> {
  const { tab, progress } = context;
  const { debuggee, runtime } = tab;
  const nonce = randomHex(8);
  if (target) await takeStep(context, target, "expose", { nonce });
  else tab.navigation.checkUsable();
  const element = target && (await runtime.exposedElement(nonce, progress));
  const sessionId = element?.sessionId;
  Object.assign(progress.trail, { committed: true, doing: "the script was running" });
  tab.navigation.arrivalsBeforeAction = tab.navigation.arrivals;
  const options = { objectGroup: OBJECT_GROUP };
  try {
    const evaluated = unlessThrown(
      await (element
        ? debuggee.send(
            "Runtime.callFunctionOn",
            {
              ...options,
              objectId: element.objectId,
              functionDeclaration: `async function () { return (${expression.replace(/;\s*$/, "")}\n) }`,
              awaitPromise: true,
            },
            progress,
            sessionId,
          )
        : debuggee.send(
            "Runtime.evaluate",
            {
              ...options,
              expression: asExpression(expression),
              // A script in an endless loop would keep the page from ever answering again.
              timeout: progress.deadline - Date.now() + 20,
              replMode: true,
              awaitPromise: true,
              allowUnsafeEvalBlockedByCSP: true,
            },
            progress,
          )),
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
      unlessThrown(await debuggee.send("Runtime.callFunctionOn", call, progress, sessionId)).value ?? "null";
    checkSize(json);
    return { ok: true as const, value: JSON.parse(json) };
  } catch (error) {
    if (hasCode(error, "cdp_failed") && /navigated|context/.test(error.message) && (await tab.exists())) {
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
