import { expect, test } from "vitest";
import { targetFromString } from "./target-string.ts";

test.each([
  "#pay",
  ".row > a",
  "button",
  "BUTTON.primary",
  "ul li.done",
  "ul>li",
  "h1, h2",
  "input[name=q]",
  'a[title="Sign in @ home"]',
  "[data-id='7']",
  "li:first-child",
  "my-element",
  "form my-field input",
  "svg clipPath",
  "todo#first",
  "todo[done]",
  "todo.done",
  "todo button.x",
  "Button.x",
  "main .card",
  "* > p",
  ":focus",
  "> td",
])("%s is a selector", (css) => expect(targetFromString(css)).toEqual({ css }));

test.each([
  "Save",
  "Select",
  "Details",
  "Sign in",
  "sign in",
  "OK",
  "CODE",
  "INV-0060",
  "+ Add tag",
  "#4521",
  "12",
  "Q1 (draft)",
  "H&P",
  "Note:",
  "ann@example.com",
  "a table for two",
  "star_border",
  "保存",
  "×",
])("%s are words", (words) => expect(targetFromString(words)).toEqual({ words }));

test.each([
  ["Edit @ Ann Lee", { words: "Edit", has_text: "Ann Lee" }],
  ['"Edit" @ "Ann"', { words: "Edit", has_text: "Ann" }],
  ["Edit @ ann@example.com", { words: "Edit", has_text: "ann@example.com" }],
  ["Edit @ 10 @ $5", { words: "Edit", has_text: "10 @ $5" }],
  ["checkbox @ e7", { role: "checkbox", within: "e7" }],
  ['button "OK" @ dialog', { role: "button", name: "OK", within: "dialog" }],
  ['button "10 @ $5"', { role: "button", name: "10 @ $5" }],
  ["text=10 @ $5", { text: "10 @ $5" }],
  ["css=todo", { css: "todo" }],
])("%s", (text, target) => expect(targetFromString(text)).toEqual(target));

test.each(["view", "add-row", "report.pdf"])("%s is CSS, but not as a step", (text) =>
  expect([targetFromString(text), targetFromString(text, true)]).toEqual([{ css: text }, { words: text }]),
);
