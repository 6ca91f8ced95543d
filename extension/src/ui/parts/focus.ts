/** Someone who uses the keyboard must not lose their place when the button that they have pressed goes away. */

export function pathTo(element: Element | null): Element[] {
  return element ? [element, ...pathTo(element.parentElement)] : [];
}

/** The focus goes to what held the button, and never to another button, which a repeating Enter would press. */
export function keepFocusNear([focused, ...around]: Element[]): void {
  const holder = focused?.isConnected === false ? around.find(({ isConnected }) => isConnected) : undefined;
  if (!(holder instanceof HTMLElement)) return;
  holder.tabIndex = -1;
  holder.focus({ preventScroll: true });
}
