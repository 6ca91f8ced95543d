import type { CompletedStep } from "#protocol/commands/flows.ts";
import type { TabreinError } from "#protocol/errors.ts";
import type { Flow } from "#protocol/flow.ts";
import { isRecord } from "#protocol/messages.ts";
import { printable } from "#protocol/text.ts";

const xml = (text: string): string =>
  printable(text)
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[<>&"\n]/g, (mark) => `&#${mark.charCodeAt(0)};`);

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function failureOf({ code, message, hint, data: { evidence, video } }: TabreinError): string {
  const files = [isRecord(evidence) && evidence.screenshot, video].filter(Boolean);
  const lines = files.map((path) => `[[ATTACHMENT|${xml(String(path))}]]`).join("\n");
  const attachment = lines && `<system-out>${lines}</system-out>`;
  return `<failure type="${code}" message="${xml(message)}">${xml(hint)}</failure>${attachment}`;
}

/** Without a time, it was skipped. */
export interface TestCase {
  name: string;
  ms?: number;
  error?: TabreinError;
}

/** One test case for each step. An error is attributed to the first step that was not completed. */
export function stepCases({ steps }: Flow, completed: CompletedStep[], error?: TabreinError): TestCase[] {
  const failedAt = error ? Math.min(completed.length, steps.length - 1) : steps.length;
  const failed = error?.data.failed_step_result;
  const times = [...completed, ...(isRecord(failed) ? [failed] : [])].map(({ duration_ms: ms }) => Number(ms));
  return steps.map(({ command }, index) => ({
    name: `${index + 1} ${command.name}`,
    ms: index > failedAt ? undefined : (times[index] ?? 0),
    error: index === failedAt ? error : undefined,
  }));
}

export function junitReport(name: string, tests: TestCase[]): string {
  const cases = tests.map(({ name: own, ms, error }) => {
    const inner = ms === undefined ? "<skipped/>" : error ? failureOf(error) : "";
    return `    <testcase classname="${xml(name)}" name="${xml(own)}" time="${seconds(ms ?? 0)}">${inner}</testcase>`;
  });
  const skipped = tests.filter(({ ms }) => ms === undefined).length;
  const failures = tests.filter(({ error }) => error).length;
  const totals = `tests="${tests.length}" failures="${failures}" errors="0" time="${seconds(tests.reduce((sum, { ms = 0 }) => sum + ms, 0))}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name="${xml(name)}" ${totals} skipped="${skipped}">`,
    ...cases,
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
