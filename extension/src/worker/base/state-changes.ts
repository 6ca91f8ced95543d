const listeners: (() => void)[] = [];

/** Says that something has changed which the person may see, or on which the network rules depend. */
export function stateChanged(): void {
  for (const listener of listeners) listener();
}

/** Calls the listener soon after a change, and no more often than every `ms`. */
export function onStateChange(ms: number, listener: () => void): void {
  let isDue = false;
  let lastAt = 0;
  listeners.push(() => {
    if (isDue) return;
    isDue = true;
    setTimeout(
      () => {
        isDue = false;
        lastAt = Date.now();
        listener();
      },
      Math.max(0, lastAt + ms - Date.now()),
    );
  });
}
