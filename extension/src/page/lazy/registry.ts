import type { LazyScript } from "../../common/page-api.ts";

/** Code that is too large for every frame. The worker injects a part when a command needs it, and it leaves itself here. */
interface Parts extends Record<LazyScript, unknown> {
  markdown(copy: Document, view: "auto" | "article" | "page"): { markdown: string; view: "article" | "page" };
  axe(scope: Element | Document): Promise<{ id: string; impact: string | null; help: string; elements: Element[] }[]>;
}

const globalOf = (name: LazyScript): string => `tabrein_${name}`;

export function provide<Name extends LazyScript>(name: Name, part: Parts[Name]): void {
  Reflect.set(globalThis, globalOf(name), part);
}

export function hasLazyScript(name: LazyScript): boolean {
  return Reflect.has(globalThis, globalOf(name));
}

export function lazyScript<Name extends LazyScript>(name: Name): Parts[Name] {
  return Reflect.get(globalThis, globalOf(name));
}
