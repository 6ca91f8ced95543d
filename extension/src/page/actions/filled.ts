/** Watches what the page does with a filled value when its field loses the focus. */
import { TabreinError } from "#protocol/errors.ts";
import { showsValue } from "../aria/control-box.ts";
import { isTextField, type TextField } from "../aria/states.ts";
import { Pass } from "../dom/pass.ts";
import { closest, focusedElement, matches } from "../dom/tree.ts";
import { quotedValue } from "./field.ts";
import { roleAndName } from "./not-yet.ts";
import { compareValues } from "./same-value.ts";
import { REVERT_MS, timers } from "./timers.ts";

interface Entry {
  value: string;
  /** A click in there is the way to choose, and may change the value. */
  popups: Element[];
  watching: AbortController;
  /** Set from when the field loses the focus, until the page has had its time to react. */
  leaving?: Promise<void>;
  change?: { message: string; isTold: boolean };
}

const entries = new Map<TextField, Entry>();

/** Whether the field still stands for the value: as it is, in another format, or as a tag beside it. */
export function keepsValue(field: TextField, value: string, pass: Pass): boolean {
  return (
    compareValues(value, field.value, "left") !== "different" || (field.value === "" && showsValue(field, value, pass))
  );
}

function forget(field: TextField): void {
  entries.get(field)?.watching.abort();
  entries.delete(field);
}

function compare(field: TextField, entry: Entry): void {
  const pass = new Pass();
  if (!field.isConnected || keepsValue(field, entry.value, pass)) entry.change = undefined;
  else
    entry.change = {
      message: `${roleAndName(field, pass)} did not keep ${quotedValue(field, entry.value, pass)} when it lost the focus: it holds ${quotedValue(field, field.value, pass)}`,
      isTold: entry.change?.isTold ?? false,
    };
}

export const filled = {
  watch(field: TextField, popups: Element[]): void {
    forget(field);
    const entry: Entry = { value: field.value, popups, watching: new AbortController() };
    entries.set(field, entry);
    const onBlur = (): void => {
      // Keys or a choice have changed it since.
      if (field.value !== entry.value) {
        forget(field);
        return;
      }
      entry.leaving = new Promise((resolve) => setTimeout(resolve)).then(async () => {
        await timers.drained(REVERT_MS, REVERT_MS + 50);
        entry.leaving = undefined;
        compare(field, entry);
        if (!entry.change && entries.get(field) === entry) forget(field);
      });
    };
    field.addEventListener("blur", onBlur, { capture: true, once: true, signal: entry.watching.signal });
  },

  has: (field: Element): boolean => isTextField(field) && entries.has(field),

  forget(field: Element): void {
    if (isTextField(field)) forget(field);
  },

  clear(): void {
    for (const field of entries.keys()) forget(field);
  },

  /** Resolves when the page has reacted to the fields that have just lost the focus. */
  async whenLeft(): Promise<void> {
    for (const { leaving } of entries.values()) await leaving;
  },

  /** Words for a change that the agent has not been told of. */
  takeNote(): string | undefined {
    for (const [field, entry] of entries) {
      if (entry.leaving) compare(field, entry);
      if (!entry.change || entry.change.isTold) continue;
      entry.change.isTold = true;
      return entry.change.message;
    }
    return undefined;
  },

  /** Fails if a value is already known to have changed. A click on a suggestion may change it. */
  beforeClick(clicked: Element | null): void {
    for (const [field, entry] of entries) {
      const isChoice =
        closest(clicked, (outer) => matches(outer, "[role=option],[role=listbox]") || entry.popups.includes(outer)) !==
        undefined;
      if (field === focusedElement() && isChoice) forget(field);
      else refuseIfChanged(field, entry);
    }
  },

  /** Fails if a value has changed. Tells whether any field is still being watched. */
  async check(): Promise<boolean> {
    for (const [field, entry] of entries) {
      await entry.leaving;
      refuseIfChanged(field, entry);
    }
    return entries.size > 0;
  },
};

/** Once for each change, so that the agent can accept it. */
function refuseIfChanged(field: TextField, entry: Entry): void {
  if (entry.change) compare(field, entry);
  if (!field.isConnected || entry.change) forget(field);
  if (entry.change)
    throw new TabreinError(
      "value_rejected",
      `${entry.change.message}, so the click was held back`,
      "fill it again, use `select` if it is a dropdown, or repeat the click to go on with what it holds",
      { reason: "changed_on_blur" },
    );
}
