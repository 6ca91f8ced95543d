/** The states that `assert` and `wait-for` know, each with what it means. */
export const ELEMENT_STATES = {
  visible: "The target is shown.",
  hidden: "No match is shown.",
  attached: "The target is in the page.",
  detached: "No match is in the page.",
  enabled: "The target is enabled.",
  disabled: "The target is disabled.",
  editable: "The target can be typed into.",
  checked: "The target is ticked.",
  unchecked: "The target can be ticked, and is not.",
  populated: "The target has a value.",
} as const;

export type ElementState = keyof typeof ELEMENT_STATES;

export const STATE_NAMES = Object.keys(ELEMENT_STATES) as ElementState[];
