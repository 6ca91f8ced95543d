import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ClientCommand, InputFiles, SecretParam, Send, Wire } from "#protocol/client-side.ts";
import { TabreinError } from "#protocol/errors.ts";
import type { Params } from "#protocol/messages.ts";
import { quote } from "#protocol/text.ts";
import type { RunStep } from "../scripts/steps.ts";
import type { Client } from "./client.ts";
import type { Confinement, PerformOptions } from "./confine.ts";
import type { CallOptions } from "./connection.ts";
import { saveResult } from "./output-files.ts";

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

  const request: Send = async (wireParams) => {
    if (command.runsScript) {
      const runStep: RunStep = (step, own, how) =>
        runClientSide(step, own, (sent) => client.call(step.method, sent, how), client, how);
      return (await import("../scripts/run.ts")).runScript(wireParams, { client, options, workspace, runStep });
    }
    const result = await (command.send?.(wireParams, wireFor(command, send, client, options)) ?? send(wireParams));
    return command.listsRecipes ? withRecipes(result as Params, workspace) : result;
  };
  if (!writes) return request(params);
  const named = params[writes.param];
  const check = (path: string): string => confinement?.output(path, writes) ?? path;
  const path = typeof named === "string" ? check(named) : undefined;
  const implied = path === undefined ? undefined : writes.impliedParams?.(path);
  const result = await request({ ...implied, ...without(params, writes.param) });
  return saveResult(result as Params, writes, path, check);
}

async function withRecipes(result: Params, workspace: () => string): Promise<Params> {
  try {
    if (!existsSync(join(workspace(), "recipes"))) return result;
  } catch {
    // A server without a workspace has no recipes.
    return result;
  }
  return (await import("../scripts/recipes.ts")).withRecipesOfSite(result, workspace());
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
