import type { CompletedStep } from "#protocol/commands/flows.ts";
import type { TabreinError } from "#protocol/errors.ts";
import { isRecord, type Timing } from "#protocol/messages.ts";
import { printable } from "#protocol/text.ts";
import { renderComments } from "../client/comments.ts";
import { renderProgress, renderTabEvents } from "../client/tab-events.ts";

export interface GlobalFlags {
  json?: boolean;
  quiet?: boolean;
  verbose?: boolean;
  timing?: boolean;
  runId?: string;
  browser?: string;
}

/** All that the CLI prints goes through here, so that no text can reach the terminal as a control sequence. */
export class Terminal {
  readonly flags: GlobalFlags;
  timing: Timing | undefined;

  constructor(flags: GlobalFlags) {
    this.flags = flags;
  }

  result(result: unknown, text: () => string, quiet: boolean | undefined = this.flags.quiet): void {
    const { json } = this.flags;
    if (json)
      write(
        process.stdout,
        JSON.stringify(this.timing && isRecord(result) ? { ...result, timing: this.timing } : result),
      );
    else write(process.stdout, quiet ? renderComments(result) : text());
    if (!json || !isRecord(result)) this.#printTiming();
  }

  /** A refusal in a toast, or a dismissed question, is told only once. So it is printed even when the result is not. */
  tabEvents(result: unknown): void {
    if (this.flags.quiet && !this.flags.json && isRecord(result)) write(process.stderr, renderTabEvents(result));
  }

  failure(error: TabreinError): void {
    const { code, message, hint, data, exitCode } = error;
    process.exitCode = exitCode;
    if (this.flags.json) {
      write(process.stdout, JSON.stringify({ code, message, hint, exit_code: exitCode, data, timing: this.timing }));
      return;
    }
    write(process.stderr, renderComments(data));
    write(process.stderr, `error: ${message}\nhint: ${hint}`);
    // After several steps, the screen itself follows.
    if (isRecord(data.evidence) && data.evidence.screenshot && !(data.done && data.news))
      write(process.stderr, `screenshot: ${data.evidence.screenshot}`);
    write(process.stderr, renderProgress(data));
    if (typeof data.news === "string") write(process.stderr, data.news);
    const steps = Array.isArray(data.completed_steps) ? (data.completed_steps as CompletedStep[]) : [];
    for (const events of [...steps.map(({ output }) => output), data])
      if (isRecord(events)) write(process.stderr, renderTabEvents(events, message));
    this.verbose(`code: ${code}\ndata: ${JSON.stringify(data, null, 2)}`);
    this.#printTiming();
  }

  /** Prints a note for the person to stderr, separate from the result. */
  notice(text: string): void {
    if (!this.flags.quiet) write(process.stderr, text);
  }

  verbose(text: string): void {
    if (this.flags.verbose) write(process.stderr, text);
  }

  #printTiming(): void {
    if (this.timing)
      write(
        process.stderr,
        `timing: ${Object.entries(this.timing)
          .map(([phase, us]) => `${phase}=${us}`)
          .join(" ")}`,
      );
  }
}

function write(stream: NodeJS.WriteStream, text: string): void {
  if (text !== "") stream.write(`${printable(text)}\n`);
}
