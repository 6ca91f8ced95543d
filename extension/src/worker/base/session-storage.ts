/**
 * `chrome.storage.session` takes 10 MiB. What agents add is refused well before that, so that there is always room for
 * what must not be lost, such as that the person has taken over.
 */
import { TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";

/** As last measured, with what has been let in since. */
let usedBytes = 0;

export async function measureSessionStorage(): Promise<void> {
  usedBytes = await chrome.storage.session.getBytesInUse(null);
}

export async function storeUntilBrowserQuits<Items extends object>(items: Items): Promise<void> {
  await chrome.storage.session.set(items);
  await measureSessionStorage();
}

/** Tells whether the value may be added to what is stored. */
export function takeRoom(value: unknown): boolean {
  const bytes = new Blob([JSON.stringify(value)]).size;
  if (usedBytes + bytes > LIMITS.storedBytes) return false;
  usedBytes += bytes;
  return true;
}

export function needRoom(value: unknown): void {
  if (!takeRoom(value))
    throw new TabreinError(
      "limit_exceeded",
      `the sessions' routes, recordings and secrets have filled the ${LIMITS.storedBytes} bytes that are kept for them`,
      "nothing was done; `route clear`, `record stop` or `session stop` makes room",
    );
}
