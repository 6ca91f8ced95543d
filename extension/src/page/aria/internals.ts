/**
 * A custom element may declare its role and state through `ElementInternals`, which no attribute shows. Only the
 * browser's accessibility tree knows them, so the worker is asked before such an element is read.
 */
import type { Internals } from "../../common/page-messages.ts";

const MAX_ELEMENTS = 100;

/** Elements that take the focus or belong to a form, and do not say what they are. */
const UNDECLARED = ":is([tabindex],:enabled,:disabled):not([role],a,button,div,input,li,option,select,span,textarea)";

/** On a larger page, looking into each element for a shadow root would slow every command down. */
const MAX_SEARCHED_ELEMENTS = 2000;

const known = new Map<Element, Internals>();

/** Those that the browser has found to be no controls. */
const plain = new WeakSet<Element>();

export function internalsOf(element: Element): Internals | undefined {
  return known.size > 0 ? known.get(element) : undefined;
}

export function customControls(): Element[] {
  return [...known.keys()];
}

/** An ARIA attribute such as `checked`, or what the element's internals have for it. */
export function ariaOf(element: Element, name: string): string | null {
  return element.getAttribute(`aria-${name}`) ?? internalsOf(element)?.states[name] ?? null;
}

function undeclaredIn(root: Document | ShadowRoot): Element[] {
  const all = root === document ? document.getElementsByTagName("*") : root.querySelectorAll("*");
  const hosts = all[MAX_SEARCHED_ELEMENTS]
    ? []
    : Array.prototype.filter.call(all, (element: Element) => element.shadowRoot);
  return [
    ...root
      .querySelectorAll(UNDECLARED)
      .values()
      .filter((element) => element.localName.includes("-") && !plain.has(element)),
    ...hosts.flatMap((host) => undeclaredIn(host.shadowRoot)),
  ];
}

class InternalsReader {
  /** What the worker is being asked about. It fetches them through CDP. */
  asked: Element[] = [];
  /** Tells this document from the others that the worker may reach. */
  nonce = "";
  #ask: ((nonce: string) => void) | undefined;
  #answer: PromiseWithResolvers<void> | undefined;

  start(ask: (nonce: string) => void, signal: AbortSignal): void {
    this.#ask = ask;
    signal.addEventListener("abort", () => {
      this.#ask = undefined;
      this.take([]);
    });
  }

  /**
   * Brings what is known up to date. Gives no promise on a page without such elements. A large page on which none is
   * known is searched only if `isThorough`.
   */
  refresh(isThorough: boolean = false): Promise<void> | undefined {
    if (this.#answer) return this.#answer.promise;
    if (!isThorough && known.size === 0 && document.getElementsByTagName("*")[MAX_SEARCHED_ELEMENTS]) return undefined;
    this.asked = undeclaredIn(document)
      .filter((element) => element.checkVisibility())
      .slice(0, MAX_ELEMENTS);
    if (this.asked.length === 0 || !this.#ask) return void known.clear();
    this.#answer = Promise.withResolvers();
    this.nonce = crypto.getRandomValues(new Uint32Array(2)).join();
    this.#ask(this.nonce);
    return this.#answer.promise;
  }

  /** `null` stands for an element that is no control. One that the worker could not read is left out. */
  take(answers: (Internals | null)[]): void {
    known.clear();
    for (const [index, element] of this.asked.entries()) {
      const answer = answers[index];
      if (answer) known.set(element, answer);
      else if (answer === null) plain.add(element);
    }
    this.#answer?.resolve();
    this.#answer = undefined;
  }
}

export const internals = new InternalsReader();
