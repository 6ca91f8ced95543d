import type { ParamsOf } from "#protocol/command.ts";
import { assert, waitFor } from "#protocol/commands/waiting.ts";
import { type ElementState, STATE_NAMES } from "#protocol/element-states.ts";
import { TabreinError } from "#protocol/errors.ts";
import { isRegExp } from "#protocol/text.ts";
import { anyElementCheck, type Check, countCheck, elementCheck, untilItPasses, urlCheck } from "../actions/expect.ts";
import { handle } from "../pipeline/handler.ts";

const TEXT_CHECKS = ["text_equals", "text_contains", "value_equals"] as const;
const CHECKS = [...STATE_NAMES, "count", ...TEXT_CHECKS, "url_equals", "url_matches"] as const;

/** What `visible: false` and the like mean. */
const OPPOSITES: Partial<Record<ElementState, ElementState>> = {
  visible: "hidden",
  hidden: "visible",
  attached: "detached",
  detached: "attached",
  enabled: "disabled",
  disabled: "enabled",
  checked: "unchecked",
  unchecked: "checked",
};

function checkOf(params: ParamsOf<typeof assert>): Check {
  const { target, count, url_equals: url, url_matches: pattern } = params;
  const given = CHECKS.filter((name) => params[name] !== undefined);
  const [name] = given;
  if (!name || given.length > 1) {
    throw new TabreinError(
      "invalid_params",
      name ? `assert got several checks: ${given.join(", ")}` : "assert needs a check",
      `give exactly one of ${CHECKS.map((check) => `--${check.replace("_", "-")}`).join(" ")}`,
    );
  }
  if (name.startsWith("url_") === (target !== undefined))
    throw new TabreinError(
      "invalid_params",
      `${name} ${target ? "takes no" : "needs a"} target`,
      "only the checks of the address go without one",
    );
  if (url !== undefined) return urlCheck(name, url, (actual) => actual === url || actual === URL.parse(url)?.href);
  if (!target) return urlCheck(name, pattern ?? "", (actual) => new RegExp(pattern ?? "").test(actual));
  if (count !== undefined) return countCheck(target, count);
  const kind = TEXT_CHECKS.find((check) => check === name);
  if (kind) return elementCheck(target, { kind, text: params[kind] ?? "" });
  const state = STATE_NAMES.flatMap((asked) =>
    params[asked] === undefined ? [] : params[asked] ? asked : (OPPOSITES[asked] ?? []),
  )[0];
  if (!state)
    throw new TabreinError("invalid_params", `${name} cannot be false`, "use value_equals or disabled instead");
  return elementCheck(target, { kind: "state", state });
}

export const assertHandler = handle(assert, async (params, context) => {
  const check = checkOf(params);
  const { actual, match_count } = await untilItPasses(check, context);
  return {
    passed: true as const,
    expected: check.expected,
    actual,
    match_count,
    elapsed_ms: context.progress.request.elapsedMs,
  };
});

export const waitForHandler = handle(waitFor, async ({ target, state, url }, context) => {
  if (!target && (url === undefined || state !== undefined))
    throw new TabreinError(
      "invalid_params",
      "wait-for needs a target or --url",
      "try `wait-for --text Saved`, or `wait-for --url /done`",
    );
  if (url !== undefined)
    await untilItPasses(
      urlCheck("url_matches", url, (actual) => actual.includes(url) || (isRegExp(url) && new RegExp(url).test(actual))),
      context,
    );
  if (target) await untilItPasses(anyElementCheck(target, state ?? "visible"), context);
  return { elapsed_ms: context.progress.request.elapsedMs };
});
