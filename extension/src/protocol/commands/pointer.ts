import { z } from "zod";
import { defineCommand } from "../command.ts";
import { printAction } from "../print.ts";
import { ActionResult, actionParams, Modifiers, PlainTarget, Point, Target } from "../schemas.ts";

const aimParams = {
  target: Target.optional(),
  at: Point.optional().describe("A point in CSS pixels: in the viewport, or from the target's top left corner."),
  modifiers: Modifiers,
};

export const click = defineCommand({
  name: "click",
  summary: "Click an element or a point.",
  scope: "page",
  effect: "interact",
  leastEffect: "follow",
  params: {
    ...aimParams,
    button: z.enum(["left", "middle", "right"]).default("left").describe("The mouse button."),
    click_count: z.int().min(1).max(3).default(1).describe("2 is a double click."),
    ...actionParams,
  },
  args: ["target"],
  result: ActionResult,
  print: printAction,
  mcp: {
    everyday: ["target", "dialog"],
    descriptions: {
      target:
        "In every tool: a ref (@e3), a CSS selector, or an object with role and name, label, placeholder, text or test_id, narrowed by has_text (in the same row), within or exact.",
    },
  },
});

export const hover = defineCommand({
  name: "hover",
  summary: "Move the pointer over an element or a point.",
  scope: "page",
  effect: "interact",
  params: { ...aimParams, ...actionParams },
  args: ["target"],
  result: ActionResult,
  recordedParams: ["target", "at"],
  print: printAction,
  mcp: { everyday: ["target"], harmless: true },
});

export const drag = defineCommand({
  name: "drag",
  summary: "Drag one element onto another.",
  scope: "page",
  effect: "interact",
  params: { target: Target, to: PlainTarget.describe("The ref or CSS selector to drop it on."), ...actionParams },
  args: ["target"],
  result: ActionResult,
  recordedParams: ["target", "to"],
  print: printAction,
  mcp: { everyday: ["target", "to"] },
});

export const scroll = defineCommand({
  name: "scroll",
  summary: "Scroll the page or the area around an element. With a target alone, bring it into view.",
  scope: "page",
  effect: "observe",
  params: {
    target: Target.optional(),
    direction: z.enum(["up", "down", "left", "right", "top", "bottom"]).optional().describe("By default down."),
    pages: z.number().positive().max(1000).optional().describe("How many screens. By default 1."),
    dx: z.number().optional().describe("CSS pixels to the right."),
    dy: z.number().optional().describe("CSS pixels down."),
    page_update: actionParams.page_update,
  },
  args: ["target"],
  result: ActionResult.extend({ at_end: z.boolean(), scroll_x: z.number(), scroll_y: z.number() }),
  print: printAction,
  mcp: { everyday: ["target", "direction"] },
});
