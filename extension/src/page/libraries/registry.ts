import type { LazyScript, PageValue } from "../../common/page-api.ts";

export interface PdfText {
  /** From the first page on. Undefined for one that is damaged. */
  pages: (string | undefined)[];
  pageCount: number;
  title: string;
  lacksCharacterMap: boolean;
}

/**
 * Code that is too large to load in every frame. The worker injects a script when a command needs it, and the script
 * registers itself here.
 */
interface LazyScripts extends Record<LazyScript, unknown> {
  markdown(copy: Document, view: "auto" | "article" | "page"): Pick<PageValue<"read">, "markdown" | "view" | "leftOut">;
  /** It begins no page after the time `stopAt`. */
  pdf(data: Uint8Array, maxPages: number, stopAt: number): Promise<PdfText>;
  sanitize(html: string): string;
  axe(scope: Element | Document): Promise<{ id: string; impact: string | null; help: string; elements: Element[] }[]>;
}

const globalOf = (name: LazyScript): string => `tabrein_${name}`;

export function provide<Name extends LazyScript>(name: Name, script: LazyScripts[Name]): void {
  Reflect.set(globalThis, globalOf(name), script);
}

export function hasLazyScript(name: LazyScript): boolean {
  return Reflect.has(globalThis, globalOf(name));
}

export function lazyScript<Name extends LazyScript>(name: Name): LazyScripts[Name] {
  return Reflect.get(globalThis, globalOf(name));
}
