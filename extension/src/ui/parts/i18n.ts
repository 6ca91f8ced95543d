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
