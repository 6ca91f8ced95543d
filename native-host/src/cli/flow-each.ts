/** `flow run --each`: one run of a flow for each row of a file. No row is run twice. */
import type { ResultOf } from "#protocol/command.ts";
import { flowRun } from "#protocol/commands/flows.ts";
import { formatDuration } from "#protocol/duration.ts";
import { endsAllSteps, TabreinError, type WireError } from "#protocol/errors.ts";
import type { Flow } from "#protocol/flow.ts";
import { variablesIn } from "#protocol/flow-variables.ts";
import { isRecord } from "#protocol/messages.ts";
import { plural, quote } from "#protocol/text.ts";
import { readInput } from "../client/input-rows.ts";
import { writeOutput } from "../client/output-files.ts";
import { perform } from "../client/perform.ts";
import { printSteps } from "../client/render.ts";
import { FlowFile } from "../flows/flow-file.ts";
import { junitReport, type TestCase } from "../flows/junit.ts";
import { type FlowSession, inFlowSession, type RunFlags, withLine } from "./flow-run.ts";
import { variablesOf } from "./pairs.ts";
import type { Terminal } from "./terminal.ts";

interface Row extends TestCase {
  /** From 1. */
  row: number;
  variables: Record<string, string>;
  flow: Flow;
}

interface RowResult {
  row: number;
  passed: boolean;
  error: WireError | null;
}

const invalid = (message: string, hint: string): TabreinError => new TabreinError("invalid_params", message, hint);

/** A heading such as `First name` stands for `{{first_name}}`. */
const looseName = (name: string): string => name.toLowerCase().replace(/[\s_.-]+/g, "_");

/** Every row is checked before the first one runs. */
function readRows(file: FlowFile, { each, fromRow = "1", var: pairs = [], video }: RunFlags): Row[] {
  if (each === undefined) throw invalid("--from-row needs --each", "name the file with the rows");
  if (video !== undefined) throw invalid("--video films one run, and --each makes many", "leave out one of them");
  const [records, fixed, needed] = [readInput(each), variablesOf(pairs), [...variablesIn(file.source).keys()]];
  if (!Array.isArray(records) || !records.every(isRecord) || records.length === 0)
    throw invalid(
      `${each} has no rows`,
      "give it a line with the names of the columns, and one for each run; as JSON, a list of objects",
    );
  const first = Number(fromRow);
  if (!/^\d+$/.test(fromRow) || first < 1 || first > records.length)
    throw invalid(`there is no row ${quote(fromRow, 20)}`, `${each} has the rows 1 to ${records.length}`);
  return records.slice(first - 1).map((record, index) => {
    const [row, columns] = [first + index, Object.keys(record)];
    const textIn = (column: string): string => {
      const cell = record[column] ?? "";
      if (typeof cell !== "object") return String(cell);
      throw invalid(
        `row ${row} of ${each} has a list or an object in ${quote(column, 40)}`,
        "give it a text or a number",
      );
    };
    const own = needed.flatMap((name) => {
      const alike = columns.includes(name) ? [name] : columns.filter((column) => looseName(column) === looseName(name));
      const isFixed = Object.hasOwn(fixed, name);
      if (alike.length + Number(isFixed) === 1) return alike.map((column) => [name, textIn(column)]);
      throw alike.length > 0
        ? invalid(`{{${name}}} is given twice`, `leave out --var ${name}, or rename a column of ${each}`)
        : invalid(
            `${each} has no column for {{${name}}}`,
            `it has ${quote(columns.join(", "), 300)}; add one, or give --var ${name}=VALUE`,
          );
    });
    if (own.length === 0)
      throw invalid(
        `the flow uses no column of ${each}`,
        `write {{${looseName(columns[0] ?? "name")}}} where a row's value belongs`,
      );
    const variables = { ...fixed, ...Object.fromEntries(own) };
    try {
      return { row, name: `row ${row}`, variables, flow: file.read(variables) };
    } catch (error) {
      const { code, message, hint, data } = TabreinError.from(error, "invalid_params");
      throw new TabreinError(code, `row ${row}: ${message}`, hint, { ...data, row });
    }
  });
}

function resultsOf(rows: Row[]): RowResult[] {
  return rows
    .filter(({ ms }) => ms !== undefined)
    .map(({ row, error }) => {
      const { completed_steps: _, failed_step_result: __, cause: ___, ...data } = error?.data ?? {};
      return { row, passed: !error, error: error ? { ...error.toWire(), data } : null };
    });
}

export async function runFlowForEach(path: string, flags: RunFlags, terminal: Terminal): Promise<void> {
  const file = new FlowFile(path);
  const rows = readRows(file, flags);
  const [{ name } = { name: "" }, last] = [rows[0]?.flow, rows.at(-1)?.row];
  // It is written after each row, so that it is there however the run ends.
  const report = (): void => void (flags.junit && writeOutput(flags.junit, junitReport(name, rows)));
  const runRow = async (row: Row, { client, options, sessionId }: FlowSession): Promise<void> => {
    const startedAt = performance.now();
    const params = { session_id: sessionId, flow: file.source, variables: row.variables };
    const result = (await perform(client, flowRun, params, options).catch((thrown) => {
      row.error = withLine(TabreinError.from(thrown, "unsupported"), file, row.flow);
    })) as ResultOf<typeof flowRun> | undefined;
    row.ms = performance.now() - startedAt;
    const outcome = row.error
      ? `✗ row ${row.row}/${last}: ${row.error.message}`
      : `✓ row ${row.row}/${last} ${formatDuration(Math.round(row.ms))}`;
    terminal.notice([outcome, ...printSteps(result?.completed_steps ?? [])].join("\n"));
    report();
  };

  report();
  await inFlowSession(
    flags,
    terminal,
    () => {},
    async (session) => {
      for (const row of rows) {
        await runRow(row, session);
        if (endsAllSteps(row.error)) break;
      }
    },
  );
  const results = resultsOf(rows);
  const failed = rows.filter(({ error }) => error);
  const { row: failedRow, error } = failed.find((each) => endsAllSteps(each.error)) ?? failed[0] ?? {};
  if (!error)
    return terminal.result(
      { name, rows: results },
      () => `flow ${quote(name)} passed for ${plural(rows.length, "row")}`,
    );
  const next = rows[results.length]?.row;
  const numbers = failed
    .slice(0, 50)
    .map(({ row }) => row)
    .join(", ");
  throw new TabreinError(
    error.code,
    `${results.length - failed.length} of ${plural(rows.length, "row")} passed; failed: ${numbers}${failed.length > 50 ? ", …" : ""}; row ${failedRow}: ${error.message}`,
    `${error.hint}; a failed row may be partly done, and was not tried again${next ? `; --from-row ${next} goes on with the rest` : ""}`,
    { name, rows: results, next_row: next },
  );
}
