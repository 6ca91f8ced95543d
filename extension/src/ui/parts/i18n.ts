import type english from "../public/_locales/en/messages.json";

export type MessageKey = keyof typeof english;

/** A text in the browser's language. */
export function t(key: MessageKey, ...substitutions: string[]): string {
  return chrome.i18n.getMessage(key, substitutions);
}

/** The language of the texts that `t` returns. It is English if there is no translation for the browser's language. */
export const LANGUAGE = t("language");

export const listOf = (items: Iterable<string>): string => new Intl.ListFormat(LANGUAGE).format(items);

export const HOLD_MESSAGE_KEYS = { taken: "holdTaken", input: "holdInput", help: "holdHelp" } as const;

const dates = (options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat(navigator.language.startsWith(LANGUAGE.slice(0, 2)) ? navigator.language : LANGUAGE, options);

let formats: Record<"time" | "day", Intl.DateTimeFormat> | undefined;

/** Making a format takes a millisecond or two, so that waits until one is needed. */
export function formatted(as: "time" | "day", ms: number): string {
  formats ??= { time: dates({ timeStyle: "medium", hourCycle: "h23" }), day: dates({ dateStyle: "full" }) };
  return formats[as].format(ms);
}

/** Such as "Yesterday, Tuesday, 3 March 2026". */
export function dayName(ms: number): string {
  const midnight = (time: number): number => new Date(time).setHours(0, 0, 0, 0);
  const near = (["today", "yesterday"] as const)[Math.round((midnight(Date.now()) - midnight(ms)) / 86_400_000)];
  return near ? t(near, formatted("day", ms)) : formatted("day", ms);
}
