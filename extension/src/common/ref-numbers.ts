/**
 * How refs stay unique in a session, though each document numbers its own elements and calls may overlap or be abandoned.
 *
 * A call brings the session's counter, and the document numbers on from there. Its numbers are only its own once the
 * worker has accepted an answer with them, and has confirmed that. If the counter passes an unconfirmed number, that has
 * gone to another document, and this one forgets it.
 */

/** A session's next free number. */
export interface RefCounter {
  readonly next: number;
  advanceTo(next: number): void;
}

/** The page script's side, for one document. */
export class RefNumbers {
  #next = 1;
  #firstUnconfirmed = 1;
  #uses = 0;
  #usesAtLastAnswer = 0;

  take(): number {
    return this.#next++;
  }

  /** A ref, new or old, may be going into an answer. */
  noteUse(): void {
    this.#uses++;
  }

  /** Gives the function that ends the call. That returns the next free number, unless the answer cannot have a ref. */
  beginCall(sessionNext: number, forget: (number: number) => void): () => number | undefined {
    for (let number = this.#firstUnconfirmed; number < Math.min(this.#next, sessionNext); number++) forget(number);
    this.#next = Math.max(this.#next, sessionNext);
    this.confirm(sessionNext);
    const usesBefore = this.#usesAtLastAnswer;
    return () => {
      this.#usesAtLastAnswer = this.#uses;
      return this.#uses > usesBefore ? this.#next : undefined;
    };
  }

  /** All of the document's numbers below `next` are its own. */
  confirm(next: number): void {
    this.#firstUnconfirmed = Math.max(this.#firstUnconfirmed, next);
  }
}

/** The worker's side, for one document. */
export class RefClaims {
  readonly #counter: RefCounter;
  readonly #confirm: (next: number) => void;
  #ownCount = 0;

  constructor(counter: RefCounter, confirm: (next: number) => void) {
    this.#counter = counter;
    this.#confirm = confirm;
  }

  /**
   * Gives the function for the call's answer. That claims the answer's numbers, or returns false if another document has
   * claimed some meanwhile, in which case the answer must not be used.
   */
  beginCall(): (next: number | undefined) => boolean {
    const othersBefore = this.#othersCount;
    return (next) => {
      if (next === undefined) return true;
      if (this.#othersCount !== othersBefore) return false;
      if (next <= this.#counter.next) return true;
      this.#ownCount += next - this.#counter.next;
      this.#counter.advanceTo(next);
      this.#confirm(next);
      return true;
    };
  }

  get #othersCount(): number {
    return this.#counter.next - this.#ownCount;
  }
}
