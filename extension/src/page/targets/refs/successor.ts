import { CONTROL_SELECTOR, roleOf } from "../../aria/roles.ts";
import { isDisabled } from "../../aria/states.ts";
import type { Pass } from "../../dom/pass.ts";
import type { Binding } from "./binding.ts";
import { surroundingsOf } from "./record.ts";
import { nameKey } from "./renames.ts";
import { changeOf } from "./verdict.ts";

/**
 * The enabled button that a page has put in the place of a disabled one, as it does when only the disabled one has a
 * tooltip around it. It has to be the only one of its name in the same box or dialog, with the same text around it.
 */
export function enabledSuccessorOf(
  { element, role, names, memory, stale, wasDisabled }: Binding,
  pass: Pass,
): Element | undefined {
  const box = memory?.box?.deref();
  if (!wasDisabled || stale !== undefined || element.deref()?.isConnected) return undefined;
  if (!memory || memory.isListed || !box?.isConnected) return undefined;
  const [only, second] = [...box.querySelectorAll(CONTROL_SELECTOR)].filter(
    (other) => roleOf(other) === role && nameKey(other, pass) === names[0],
  );
  if (!only || second || isDisabled(only)) return undefined;
  return changeOf(memory, surroundingsOf(only, memory, pass), pass) ? undefined : only;
}
