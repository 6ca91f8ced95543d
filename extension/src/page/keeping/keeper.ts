import { secretCount } from "../aria/secrets.ts";
import { type Pass, roots, watched } from "../dom/pass.ts";
import { Kept } from "./kept.ts";
import { askAgain } from "./memos.ts";
import { hasMoreRules, matchAll, type Styling, sheetsOfDocument, stylingOf } from "./sheets.ts";

/** With more style rules than this, a page is read anew in less time than it takes to find out what has changed. */
const MAX_RULES = { always: 300, perElement: 1 };

const MAX_CHANGED_NODES = 5000;

/** Their roles depend on other elements, or on what they have loaded. */
const DEPENDENT = "input[list],object,embed";

/** No mutation tells of a value that a script sets. */
const contentOf = watched((field) => {
  const { value, files } = field as HTMLInputElement;
  return files ? Array.from(files, ({ name }) => name).join("/") : value;
});

const surroundingsOf = watched(() =>
  [
    innerWidth,
    innerHeight,
    matchMedia("(prefers-color-scheme: dark)").matches,
    document.designMode,
    secretCount(),
  ].join(),
);

/** Follows a document from one reading to the next, and drops what is kept of the parts that have changed. */
class Keeper {
  readonly kept = new Kept();
  readonly #observer = new MutationObserver((records) => this.#onMutations(records));
  /** The elements whose children have changed, and those that have changed with all that is in them. */
  readonly #parents = new Set<Element | null>();
  #whole = new Set<Element>();
  #matches = new Map<string, Element[]>();
  readonly styles: string;

  constructor(styles: string) {
    this.styles = styles;
    this.#observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  }

  end(): void {
    this.#observer.disconnect();
  }

  takeRecords(): void {
    this.#onMutations(this.#observer.takeRecords());
  }

  dropChanged({ changeable }: Styling, pass: Pass): void {
    const { kept } = this;
    const { matches, sized } = matchAll(changeable);
    const restless = [
      ...sized,
      ...document.querySelectorAll("svg:has(animate,set)"),
      ...document.getAnimations().flatMap(({ effect }) => (effect instanceof KeyframeEffect && effect.target) || []),
      ...roots(pass).flatMap((root) => (root instanceof ShadowRoot ? root.host : [])),
    ];
    for (const selector of new Set([...matches.keys(), ...this.#matches.keys()])) {
      const [was = [], now = []] = [this.#matches.get(selector), matches.get(selector)];
      if (was.length === now.length && was.every((element, index) => element === now[index])) continue;
      for (const element of new Set(was).symmetricDifference(new Set(now))) this.#whole.add(element);
    }
    for (const element of new Set([...this.#whole, ...restless])) kept.dropWithContent(element);
    for (const element of [...this.#parents, ...kept.passing, ...document.querySelectorAll(DEPENDENT)])
      kept.drop(element);
    this.#parents.clear();
    kept.passing.clear();
    // An animation that ends leaves no trace.
    this.#whole = new Set(restless);
    this.#matches = matches;
    surroundingsOf(document.documentElement, pass);
    for (const field of document.querySelectorAll("input:not([type=checkbox],[type=radio]),textarea"))
      contentOf(field, pass);
    askAgain(pass);
  }

  #onMutations(records: MutationRecord[]): void {
    for (const { type, target, addedNodes, removedNodes } of records) {
      if (type === "attributes") this.#whole.add(target as Element);
      else this.#parents.add(target instanceof Element ? target : target.parentElement);
      if (type === "childList")
        for (const node of [...addedNodes, ...removedNodes]) if (node instanceof Element) this.#whole.add(node);
    }
    if (this.#parents.size + this.#whole.size > MAX_CHANGED_NODES) stopKeeping();
  }
}

let keeper: Keeper | undefined;

export function stopKeeping(): void {
  keeper?.end();
  keeper = undefined;
}

/**
 * Lets a pass use what earlier ones have found out about the parts of the page that have not changed, and keep what it
 * finds out itself. Only snapshots and `find` do so: the checks before and after an action always read the page anew.
 */
export function useKept(pass: Pass): void {
  pass.clear();
  keeper?.takeRecords();
  try {
    const sheets = sheetsOfDocument();
    const maxRules = MAX_RULES.always + MAX_RULES.perElement * document.getElementsByTagName("*").length;
    const styling = hasMoreRules(sheets, maxRules) ? undefined : stylingOf(sheets);
    if (styling?.text !== keeper?.styles) stopKeeping();
    if (!styling) return;
    keeper ??= new Keeper(styling.text);
    pass.kept = keeper.kept;
    keeper.dropChanged(styling, pass);
  } catch {
    // What a style sheet that cannot be read does to the page is known only by reading the page.
    stopKeeping();
    pass.kept = undefined;
  }
}
