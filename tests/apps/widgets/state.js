import { useState } from "react";

/** What the libraries have told the app. The tests judge by it. */
export const state = {};
window.state = state;

export function useKept(name, first) {
  const [value, set] = useState(first);
  state[name] = value;
  return [value, set];
}
