import fc from "fast-check";
import { expect, test } from "vitest";
import { RefClaims, RefNumbers } from "./ref-numbers.ts";

/** A session with three documents. Each port keeps its order, and a document's calls go on side by side. */
function simulatedSession() {
  const counter = { next: 1, advanceTo: (next) => Object.assign(counter, { next }) };
  /** The element that the agent was told of, by its number. */
  const told = new Map();
  const documents = ["a", "b", "c"].map((name) => {
    const numbers = new RefNumbers();
    const bound = new Map();
    let [toPage, toWorker, running, pending, claims] = [];
    const connect = () => {
      [toPage, toWorker, running, pending] = [[], [], [], new Set()];
      claims = new RefClaims(counter, (next) => toPage.push(() => numbers.confirm(next)));
    };
    connect();
    const pick = (list, index) => [...list][index % Math.max(1, [...list].length)];
    const deliver = () => toPage.shift()?.();
    const steps = {
      call() {
        const [call, sessionNext] = [{ claim: claims.beginCall(), refs: [] }, counter.next];
        pending.add(call);
        toPage.push(() => {
          call.end = numbers.beginCall(sessionNext, (number) => bound.delete(number));
          running.push(call);
        });
      },
      deliver,
      bind(index) {
        const element = name + index;
        const number = bound.keys().find((each) => bound.get(each) === element) ?? numbers.take();
        bound.set(number, element);
        numbers.noteUse();
        pick(running, index)?.refs.push([number, element]);
      },
      answer(index) {
        const call = pick(running, index);
        if (!call) return;
        running = running.filter((other) => other !== call);
        const next = call.end();
        toWorker.push(() => {
          if (!pending.delete(call) || !call.claim(next)) return;
          for (const [number, element] of call.refs) {
            expect(told.get(number) ?? element, `@e${number}`).toBe(element);
            told.set(number, element);
          }
        });
      },
      receive: () => toWorker.shift()?.(),
      abandon: (index) => pending.delete(pick(pending, index)),
      /** What a stopped worker has posted still arrives, and what was on its way to it is lost. */
      reconnect() {
        while (toPage.length > 0) deliver();
        connect();
      },
    };
    return { steps, bound };
  });
  return { documents, told };
}

const WEIGHTS = { call: 4, deliver: 6, bind: 4, answer: 4, receive: 4, abandon: 1, reconnect: 1 };

const step = fc.tuple(
  fc.nat(2),
  fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name))),
  fc.nat(20),
);

test("a ref that the agent was told names that element and no other, however calls overlap or are abandoned", () => {
  let refsTold = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 100, maxLength: 300 }), (script) => {
      const { documents, told } = simulatedSession();
      for (const [document, name, index] of script) documents[document].steps[name](index);
      // A ref is looked up by a call to each document.
      for (const { steps } of documents) for (const name of ["call", "reconnect"]) steps[name]();
      const named = (number) => documents.flatMap(({ bound }) => bound.get(number) ?? []);
      expect([...told.keys()].map(named)).toEqual([...told.values()].map((element) => [element]));
      refsTold += told.size;
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(refsTold).toBeGreaterThan(2000);
});
