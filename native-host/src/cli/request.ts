import { CLI_CLIENT } from "#protocol/client-names.ts";
import { Client, type ClientOptions } from "../client/client.ts";
import type { CallOptions } from "../client/connection.ts";
import type { Terminal } from "./terminal.ts";

/** Runs one piece of work on a client of its own. Ctrl+C cancels it in the browser, and a second one exits at once. */
export async function withClient<T>(
  terminal: Terminal,
  work: (client: Client, options: CallOptions) => Promise<T>,
  more: Partial<ClientOptions> = {},
): Promise<T> {
  const startupUs = Math.round(performance.now() * 1000);
  const { browser, runId, timing } = terminal.flags;
  const client = new Client({ name: process.env.TABREIN_AGENT || CLI_CLIENT, browser, ...more });
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupt.abort());
  const options: CallOptions = { signal: interrupt.signal, runId };
  if (timing) {
    options.onTiming = (measured) => {
      terminal.timing = { cli_startup_us: startupUs, ...measured, total_us: Math.round(performance.now() * 1000) };
    };
  }
  try {
    return await work(client, options);
  } finally {
    await client.close();
  }
}
