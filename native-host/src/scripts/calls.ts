/** Finds the method that a script has called. */

import { z } from "zod";
import type { AnyCommand } from "#protocol/command.ts";
import { STEP_COMMANDS } from "#protocol/flow.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import { didYouMean } from "#protocol/suggest.ts";
import type { Target } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";
import { asMeant } from "../client/as-meant.ts";
import { methodName } from "../library/method-name.ts";
import type { Link } from "./guest.ts";
import { type Call, LOCATOR_METHODS, type Method } from "./locator-methods.ts";
import { BUILDER_NAMES, chainOf, misuse, optionsOf, targetOfValue } from "./locators.ts";
import { onLocator } from "./matches.ts";
import {
  EVENT_METHODS,
  INSTEAD,
  KEYBOARD_METHODS,
  MOUSE_METHODS,
  PAGE_METHODS,
  type PageCall,
} from "./page-methods.ts";
import type { Steps } from "./steps.ts";

export type Work = (steps: Steps) => unknown;

/** As on the command line, a command's first params may stand alone, before an object with the others. */
function paramsOf(command: AnyCommand, args: unknown[]): Params {
  const named = isRecord(args.at(-1)) && !chainOf(args.at(-1)) ? optionsOf(args.pop()) : {};
  const names = [...(command.args ?? ["target"]), ...(command.moreArgs ?? [])];
  const takesRest = command.schema.shape[names.at(-1) ?? ""] instanceof z.ZodArray;
  if (args.length > names.length && !takesRest)
    throw misuse(`tabrein.${methodName(command.name)} got too many arguments`, "give its params as one object");
  const given = names
    .slice(0, args.length)
    .map((name, at) => [name, takesRest && at === names.length - 1 ? args.slice(at).flat() : args[at]]);
  return { ...Object.fromEntries(given), ...named };
}

const COMMAND_METHODS: Record<string, Method<PageCall>> = Object.fromEntries(
  [...STEP_COMMANDS.values()].map((command): [string, Method<PageCall>] => [
    methodName(command.name),
    ({ send, steps }, ...args) => {
      const params = JSON.parse(JSON.stringify(paramsOf(command, args)), (_, part) =>
        chainOf(part) ? targetOfValue(part, steps.newRefs) : part,
      );
      return send(command.name, asMeant(command, params));
    },
  ]),
);

function methodIn<M>(methods: Record<string, M>, name: string, owner: string, others: string[] = []): M {
  if (Object.hasOwn(methods, name)) return methods[name] as M;
  const names = [...Object.keys(methods), ...others];
  const instead = INSTEAD.find(([pattern]) => pattern.test(name))?.[1];
  throw misuse(
    `${owner} has no ${quote(name, 40)} here`,
    instead ?? `${didYouMean(name, names)}it has ${names.join(", ")}`,
  );
}

function sender(steps: Steps, target?: Target): Call["send"] {
  return (command, params = {}, options = undefined) => {
    const { timeout } = optionsOf(options);
    return steps.send(command, {
      target,
      ...(timeout ? { timeout_ms: Math.ceil(Number(timeout)) } : {}),
      ...params,
    } as Params);
  };
}

/** Throws at once for a name that is missing, so that the error is at its line whether or not the call is awaited. */
export function workOf(links: Link[], name: string, args: unknown[]): Work {
  const last = links.at(-1)?.name;
  const onPage =
    (method: Method<PageCall>): Work =>
    (steps) =>
      method({ steps, send: sender(steps) }, ...args);
  if (last === "tabrein") return onPage(methodIn(COMMAND_METHODS, name, "tabrein"));
  if (last === "event") return onPage(methodIn(EVENT_METHODS, name, "an event"));
  if (last === "keyboard" || last === "mouse")
    return onPage(methodIn(last === "mouse" ? MOUSE_METHODS : KEYBOARD_METHODS, name, last));
  if (last !== undefined) {
    const method = methodIn(LOCATOR_METHODS, name, "a locator", BUILDER_NAMES);
    return (steps) =>
      onLocator(steps, links, async (target) =>
        method({ steps, chain: links, target, send: sender(steps, target) }, ...args),
      );
  }
  // `page.click(selector)` and its like.
  const [selector, ...rest] = args;
  const locator = [{ name: "locator", args: [selector] }];
  if (name === "waitForSelector")
    return async (steps) => {
      await workOf(locator, "waitFor", rest)(steps);
      return { $chain: [...locator, { name: "first" }] };
    };
  if (!Object.hasOwn(PAGE_METHODS, name) && Object.hasOwn(LOCATOR_METHODS, name)) return workOf(locator, name, rest);
  return onPage(methodIn(PAGE_METHODS, name, "page", BUILDER_NAMES));
}
