/** Every time for which Tabrein waits on a page, in milliseconds. The reference page lists them. */
export const TIMES = {
  tick: 100,
  reflex: 200,
  lag: 300,
  networkIdle: 500,
  silence: 700,
  brief: 1000,
  reserve: 1500,
  debounce: 2000,
  patience: 2500,
  budget: 5000,
  stalled: 10_000,
} as const;

export const TIME_REASONS: Record<keyof typeof TIMES, string> = {
  tick: "Between two looks at what can change without an event, such as layout. A frame out of view paints no sooner",
  reflex: "Timers up to this long are a part of handling an input, so the next key or click of the same action waits",
  lag: "The browser tells of a navigation, a download or a new focus this long after its cause at most",
  networkIdle: "`networkidle` means no request for this long, as it does in Playwright",
  silence: "What should follow an input, such as an open list, gets this long when the page gives no sign of work",
  brief:
    "Longer timers and animations are decoration or background work. A response that goes on for longer is a stream. A popup, a picture or a socket's answer gets as long",
  reserve: "Kept back from a command's timeout for reading the page. An empty page gets as long to begin drawing",
  debounce: "Timers up to this long are awaited after a value was set, since apps save a field when typing has paused",
  patience:
    "A page that has been idle for this long is not about to show a missing element. It is also what a new page gets for its first requests",
  budget: "An action waits this long for its work, which is less than a model takes for another turn",
  stalled: "The next action gives up on work that has shown no progress for this long. An app gets as long to start",
};
