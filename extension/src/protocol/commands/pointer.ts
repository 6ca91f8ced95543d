import { z } from "zod";
import { defineCommand } from "../command.ts";
import { printAction } from "../print.ts";
import {
  ActionResult,
  actionParams,
  forceParam,
  Milliseconds,
  Modifiers,
  PlainTarget,
  Point,
  Target,
} from "../schemas.ts";

const aimParams = {
  target: Target.optional(),
  at: Point.optional().describe("A point in CSS pixels: in the viewport, or from the target's top left corner."),
  modifiers: Modifiers,
};

export const click = defineCommand({
  name: "click",
  summary: "Click an element or a point.",
  verb: "click",
  scope: "page",
  effect: "interact",
  leastEffect: "follow",
  params: {
    ...aimParams,
    button: z.enum(["left", "middle", "right"]).default("left").describe("The mouse button."),
    click_count: z.int().min(1).max(3).default(1).describe("2 is a double click."),
    hold_ms: Milliseconds.default(0).describe("How long to keep the button down."),
    force: forceParam,
    ...actionParams,
  },
  args: ["target"],
  flags: { hold_ms: "hold-ms" },
  result: ActionResult,
  durationParam: "hold_ms",
  recordedParams: ["target", "at", "modifiers", "button", "click_count", "hold_ms", "force"],
  print: printAction,
  mcp: {
    everyday: ["target", "dialog"],
    descriptions: {
      target:
        'In every tool: a ref (e3), words (Save), "Edit @ text in its row", CSS, or JSON such as {"role":"button","name":"Edit"}.',
      dialog: "A confirm() is dismissed unless this is accept.",
    },
  },
});

export const hover = defineCommand({
  name: "hover",
  summary: "Move the pointer over an element or a point.",
  verb: "hover",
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
  summary: "Drag an element or a point: onto an element, beside it, to a point or by a distance.",
  verb: "drag",
  scope: "page",
  effect: "interact",
  params: {
    target: aimParams.target,
    at: aimParams.at,
    to: PlainTarget.optional().describe("The target to drop it on."),
    position: z.enum(["before", "after"]).optional().describe("Where in a list it goes, beside `to`."),
    to_at: Point.optional().describe("Where to drop it: in the viewport, or from the top left corner of `to`."),
    by: Point.optional().describe("How far to drag it, in CSS pixels."),
    ...actionParams,
  },
  args: ["target"],
  moreArgs: ["to"],
  result: ActionResult,
  recordedParams: ["target", "at", "to", "position", "to_at", "by"],
  print: printAction,
  mcp: { everyday: ["target", "to", "position"] },
});

export const scroll = defineCommand({
  name: "scroll",
  summary: "Scroll the page or the area around an element. With a target alone, bring it into view.",
  verb: "scroll",
  scope: "page",
  effect: "observe",
  params: {
    target: Target.optional(),
    direction: z.enum(["up", "down", "left", "right", "top", "bottom"]).optional().describe("By default down."),
    pages: z.number().positive().max(1000).optional().describe("How many screens. By default 1."),
    dx: z.number().optional().describe("CSS pixels to the right."),
    dy: z.number().optional().describe("CSS pixels down."),
    until: z
      .string()
      .max(1000)
      .regex(/\S/, "must not be empty")
      .optional()
      .describe("Go on until this text is in view."),
    page_update: actionParams.page_update,
  },
  args: ["target"],
  moreArgs: ["direction"],
  result: ActionResult.extend({ moved: z.number(), at_end: z.boolean(), scroll_x: z.number(), scroll_y: z.number() }),
  recordedParams: ["target", "direction", "pages", "dx", "dy", "until"],
  // With the lines that it has brought onto the screen, the position says nothing more.
  print: ({ moved, at_end, scroll_x, scroll_y, ...result }, options) =>
    printAction(
      { ...result, ...(result.snapshot_delta?.text ? at_end && { at_end } : { moved, at_end, scroll_x, scroll_y }) },
      options,
    ),
  mcp: { everyday: ["target", "direction", "until"] },
});
