import { setTimeout as sleep } from "node:timers/promises";
import type { ClientCommand, InputFiles, OutputFile, SecretParam, Send, Wire } from "#protocol/client-side.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import { quote } from "#protocol/text.ts";
import type { Client } from "./client.ts";
import type { CallOptions } from "./connection.ts";
import { saveResult } from "./output-files.ts";

/** Limits on the files and the environment that a command may use. Each method throws when it refuses. */
export interface Confinement {
  workspace(): string;
  /** Gives the path to read. */
  input(path: string): string;
  /** Gives the path to write. */
  output(path: string, file: OutputFile): string;
  variable(name: string): void;
}

export interface PerformOptions extends CallOptions {
  confinement?: Confinement;
}

/** Does what a command's definition asks of the client, before and after `send`. */
export async function runClientSide(
  command: ClientCommand,
  given: Params,
  send: Send,
  client: Client,
  options: PerformOptions,
): Promise<unknown> {
  const { files: { reads, writes } = {}, secret } = command;
  const { confinement } = options;
  let params = without(given, "workspace");
  const workspace = (): string => confinement?.workspace() ?? String(given.workspace ?? ".");
  if (command.scope === "client") return (await import("./local-handlers.ts")).runLocally(command, params, workspace());
  if (secret) params = withSecret(params, command.name, secret, confinement);
  if (reads) params = await withInputFiles(params, reads, workspace, confinement);
  if (command.runsSteps)
    return (await import("../flows/send-flow.ts")).sendFlow(params, send, (step, own, sendStep) =>
      runClientSide(step, own, sendStep, client, options),
    );

  const request: Send = (wireParams) =>
    command.send?.(wireParams, wireFor(command, send, client, options)) ?? send(wireParams);
  if (!writes) return request(params);
  const named = params[writes.param];
  const check = (path: string): string => confinement?.output(path, writes) ?? path;
  const path = typeof named === "string" ? check(named) : undefined;
  const implied = path === undefined ? undefined : writes.impliedParams?.(path);
  const result = await request({ ...implied, ...without(params, writes.param) });
  return saveResult(result as Params, writes, path, check);
}

function without(params: Params, name: string): Params {
  const { [name]: _, ...rest } = params;
  return rest;
}

function withSecret(
  params: Params,
  commandName: string,
  { param, flag, envParam }: SecretParam,
  confinement: Confinement | undefined,
): Params {
  const variable = params[envParam];
  if (typeof variable !== "string") return without(params, envParam);
  confinement?.variable(variable);
  const value = process.env[variable];
  const [valueFlag, envFlag] = [param, envParam].map((name) => `--${name.replaceAll("_", "-")}`);
  if (params[param] !== undefined)
    throw new TabreinError("invalid_params", `${commandName} got both ${valueFlag} and ${envFlag}`, "give one of them");
  if (value === undefined)
    throw new TabreinError(
      "invalid_params",
      `the environment variable ${quote(variable)} is not set`,
      `set it for this command${flag ? `, or use ${valueFlag}` : ""}`,
    );
  return { ...without(params, envParam), [param]: value, ...(flag && { [flag]: true }) };
}

async function withInputFiles(
  params: Params,
  { param, into }: InputFiles,
  workspace: () => string,
  confinement: Confinement | undefined,
): Promise<Params> {
  const rest = without(params, param);
  if (params[param] === undefined) return rest;
  const paths = [params[param]].flat().map(String);
  const { readUploads } = await import("./workspace.ts");
  return { ...rest, [into]: readUploads(paths, workspace(), (path) => confinement?.input(path) ?? path) };
}

function wireFor(command: ClientCommand, send: Send, client: Client, options: CallOptions): Wire {
  return {
    send,
    sendToAll: (params, method = command.method) => client.callEach(method, params, options),
    sleep: (ms) =>
      sleep(ms, undefined, { signal: options.signal }).catch(() => {
        throw new TabreinError("cancelled", "the wait was cancelled", "nothing else was done");
      }),
    runId: options.runId,
  };
}
