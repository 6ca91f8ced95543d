/** A place in an app's source, or the stack of the call that made an element, which a source map turns into one. */
export interface SourceFact {
  file?: string;
  line?: number;
  stack?: string;
}

/** What development builds leave on elements and components. */
interface Marks {
  __svelte_meta?: { loc?: { file: string; line: number; char?: number } };
  __vnode?: { ctx?: VueInstance; props?: { __v_inspector?: string } };
  __vueParentComponent?: VueInstance;
}

interface VueInstance {
  type: { __file?: string };
  parent?: VueInstance;
}

interface Fiber {
  _debugSource?: { fileName: string; lineNumber: number };
  _debugStack?: Error;
  _debugOwner?: Fiber;
}

/**
 * Where a development build of React, Vue or Svelte says that a pin's element was written, from the inside out. This
 * function's source runs in the page's own world, so it may use nothing from outside itself, and the page may lie.
 */
export function sourceFacts(pinId: string): SourceFact[] {
  const MAX_FACTS = 12;
  let path: (Element & Marks)[] = [];
  const take = (event: Event): void => {
    path = event.composedPath().filter((each) => each instanceof Element);
  };
  addEventListener(pinId, take, { capture: true, once: true });
  dispatchEvent(new Event(`${pinId}?`));
  const facts: SourceFact[] = [];
  for (const element of path) {
    const { file, line = 0, char } = element.__svelte_meta?.loc ?? {};
    // Svelte 4, which also gives `char`, counts lines from 0.
    if (file) facts.push({ file, line: char === undefined ? line : line + 1 });
    const inspected = element.getAttribute("data-v-inspector") ?? element.__vnode?.props?.__v_inspector;
    const [, vueFile, vueLine] = /^(.+):(\d+):\d+$/.exec(inspected ?? "") ?? [];
    if (vueFile) facts.push({ file: vueFile, line: Number(vueLine) });
    let component = element.__vnode?.ctx ?? element.__vueParentComponent;
    for (; component && facts.length < MAX_FACTS; component = component.parent)
      facts.push({ file: component.type.__file });
    let fiber: Fiber | undefined = Object.entries(element).find(([key]) => key.startsWith("__reactFiber$"))?.[1];
    for (; fiber && facts.length < MAX_FACTS; fiber = fiber._debugOwner)
      facts.push({
        file: fiber._debugSource?.fileName,
        line: fiber._debugSource?.lineNumber,
        stack: fiber._debugStack?.stack,
      });
    if (facts.length >= MAX_FACTS) break;
  }
  return facts;
}
