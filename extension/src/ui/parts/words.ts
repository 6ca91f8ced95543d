import type english from "../public/_locales/en/messages.json";

export type Word = keyof typeof english;

/** A text in the browser's language. */
export function t(word: Word, ...parts: string[]): string {
  return chrome.i18n.getMessage(word, parts);
}

/** The language that `t` speaks, which is English for any that we do not have. */
export const LANGUAGE = chrome.i18n.getUILanguage() === "zh-CN" ? "zh-CN" : "en";

export const HOLD_WORDS = { taken: "holdTaken", input: "holdInput", help: "holdHelp" } as const;
