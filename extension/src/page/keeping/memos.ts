/** The ways in which a function takes part in what is kept between readings: see `kept.ts`. */
import { type Pass, perPass, watchedFunctions } from "../dom/pass.ts";

/** A value, and the element whose content decided it. Without one, it is not kept. */
export interface Decided<Value> {
  value: Value;
  within: Element | undefined;
}

interface Entry<Value> extends Decided<Value> {
  valuesOfWithin: unknown[] | undefined;
}

let slotCount = 0;

/** A place among the values that are kept with an element. */
export function newSlot(): number {
  return slotCount++;
}

/** As `perPass`, and the result lasts for as long as nothing changes in the element that it names. */
export function keptWithin<Value>(
  compute: (element: Element, pass: Pass) => Decided<Value>,
): (element: Element, pass: Pass) => Value {
  const slot = newSlot();
  const once = perPass(compute);
  return (element, pass) => {
    const { kept } = pass;
    const entry = kept?.valuesOf(element)?.[slot] as Entry<Value> | undefined;
    if (entry?.within && (entry.within === element || kept?.valuesOf(entry.within) === entry.valuesOfWithin))
      return entry.value;
    const { value, within } = once(element, pass);
    const valuesOfWithin = within && kept?.roomFor(within);
    const values = valuesOfWithin && kept?.roomFor(element);
    if (values) values[slot] = { value, within, valuesOfWithin } satisfies Entry<Value>;
    return value;
  };
}

/** For a function of what is in the element. */
export function kept<Value>(compute: (element: Element, pass: Pass) => Value): (element: Element, pass: Pass) => Value {
  return keptWithin((element, pass) => ({ value: compute(element, pass), within: element }));
}

/** Says that what is being found out about the element depends on more than is followed. */
export function readAnew(element: Element, pass: Pass): void {
  pass.kept?.passing.add(element);
}

/** Asks all that was `watched` again, which drops the values that rest on an old answer. */
export function askAgain(pass: Pass): void {
  for (const [index, ask] of watchedFunctions.entries()) {
    const answers = pass.kept?.answers[index];
    for (const element of answers?.keys() ?? []) {
      if (element.isConnected) ask(element, pass);
      else answers?.delete(element);
    }
  }
}
