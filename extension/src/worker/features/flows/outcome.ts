/** The checks that a recording ends with, so that its replay fails when the app refuses. They hold for other values too. */
import type { Params } from "#protocol/messages.ts";
import type { Target } from "#protocol/target.ts";
import { escapeRegExp } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import { squeezed } from "../../../common/same-value.ts";
import type { TabContext } from "../../actions/context.ts";
import { countInFrames } from "../../actions/locate.ts";
import { untilShown } from "../../actions/until-shown.ts";
import { inBackground } from "../../base/progress.ts";
import type { Frame } from "../../cdp/frame.ts";
import type { RecordedVariables } from "./recorded-variables.ts";

export interface Outcome {
  message: Promise<Target | undefined> | undefined;
  /** The target of the last action, if that was a click. */
  clicked: Target | undefined;
  variables: RecordedVariables;
}

/** Of a message, and of the typed values that are looked for. */
const MAX_WORDS = 200;
const MAX_VALUES = 5;

/** Undefined unless exactly one element shows the message. Numbers and what was typed may differ in a replay. */
export async function targetOfMessage(
  message: string,
  frame: Frame,
  variables: RecordedVariables,
): Promise<Target | undefined> {
  const general = String(variables.replaceIn(message.slice(0, MAX_WORDS)));
  const parts = general.split(/(\{\{.*?\}\}|\d+(?:[.,:/-]\d+)*)/);
  if (!parts.some((part, index) => index % 2 === 0 && /\p{L}/u.test(part))) return undefined;
  const pattern = parts.map((part, index) => (index % 2 ? ".+" : escapeRegExp(part))).join("");
  // A refusal may have the same words within it, as "Not saved" has.
  const isWhole = message.length <= MAX_WORDS;
  const target =
    parts.length > 1 || !isWhole
      ? { text: `^${pattern}${isWhole ? "$" : ""}`, regexp: "" }
      : { text: general, exact: true };
  const count = await inBackground(TIMES.brief, (progress) =>
    frame.callUnchecked("countMatches", { target }, progress),
  );
  return count?.shown === 1 ? target : undefined;
}

/** The path, and a fragment that is a route. A part with a digit or with what was typed stands for any record. */
export function addressPattern(address: string, typed: string[]): string {
  const { pathname, hash } = new URL(address);
  const isOfRecord = (part: string): boolean =>
    /[\d%]/.test(part) || typed.some((value) => squeezed(value) !== "" && squeezed(part).includes(squeezed(value)));
  const general = (path: string): string =>
    path.replace(/[^/]+/g, (part) => (/^\d+$/.test(part) ? "\\d+" : isOfRecord(part) ? "[^/?#]+" : escapeRegExp(part)));
  const route = /^#!?\/[^?]*/.exec(hash)?.[0];
  return `^\\w+://[^/]+${general(pathname)}${route ? `(\\?[^#]*)?${general(route)}` : ""}([?#]|$)`;
}

/**
 * The app's message, the address, and that what was clicked last has gone, as a form's button does. With only the
 * address, also that the page shows a typed value as text.
 */
export async function outcomeChecks({ message, clicked, variables }: Outcome, context: TabContext): Promise<Params[]> {
  await untilShown(context);
  const { url } = context.tab;
  if (!url.startsWith("http")) return [];
  const address = {
    url_matches: addressPattern(
      url,
      variables.distinct.map(([, value]) => value),
    ),
  };
  const visible = (target: Target): Promise<number> =>
    countInFrames(target, context).then((frames) => frames.reduce((sum, { count }) => sum + count.visible, 0));
  const announced = await message;
  const isGone = clicked !== undefined && (await visible(variables.fillIn(clicked))) === 0;
  if (announced || isGone)
    return [
      announced && { target: announced, visible: true },
      address,
      isGone && { target: clicked, hidden: true },
    ].filter((check) => !!check);
  for (const [name, text] of variables.distinct.slice(-MAX_VALUES).reverse())
    if (text.length <= MAX_WORDS && (await visible({ text })) > 0)
      return [address, { target: { text: `{{${name}}}`, nth: 0 }, visible: true }];
  return [address];
}
