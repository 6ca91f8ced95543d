/** The command `run`: it finds the script, runs it, and makes one reply of all its steps. */
import { statSync } from "node:fs";
import { basename } from "node:path";
import type { ParamsOf, ResultOf } from "#protocol/command.ts";
import { run } from "#protocol/commands/run.ts";
import type { Snapshot } from "#protocol/commands/seeing.ts";
import type { TabInfo } from "#protocol/commands/tabs.ts";
import { asDelta, NO_DELTA } from "#protocol/delta.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { LIMITS } from "#protocol/limits.ts";
import { isRecord, type Params } from "#protocol/messages.ts";
import type { SnapshotDelta } from "#protocol/schemas.ts";
import { isOnSite } from "#protocol/site-rules.ts";
import { addTabEvents } from "#protocol/tab-events.ts";
import { quote } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import { validate } from "#protocol/validate.ts";
import type { Client } from "../client/client.ts";
import type { PerformOptions } from "../client/confine.ts";
import { confineTo } from "../client/confine.ts";
import { readInput } from "../client/input-rows.ts";
import { readTextFile } from "../client/text-file.ts";
import { Execution } from "./execution.ts";
import { checkRecipeName, findRecipe, isRecipeName, saveRecipe } from "./recipes.ts";
import { type StepSettings, Steps } from "./steps.ts";

type RunParams = ParamsOf<typeof run>;

interface Script {
  name: string;
  code: string;
  /** For a recipe. */
  site?: string;
}

const invalid = (message: string, hint: string): TabreinError => new TabreinError("invalid_params", message, hint);

function scriptOf(
  { script, code, vars = {}, input }: RunParams,
  url: string,
  workspace: () => string,
  { confinement }: PerformOptions,
): Script {
  if ((script === undefined) === (code === undefined))
    throw invalid(
      `run ${script === undefined ? "needs a script" : "got two scripts"}`,
      "give --code TEXT, a file, - for stdin, or a recipe's name",
    );
  const isFile = (path: string): boolean =>
    path.length < 256 && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
  if (script === undefined || (/\bpage\.\w+\(|\bawait\s/.test(script) && !isFile(script)))
    return { name: "script", code: code ?? script ?? "" };
  if (isRecipeName(script) && (confinement || !isFile(script))) {
    const recipe = findRecipe(script, url, workspace());
    const missing = recipe.vars.filter((name) => !Object.hasOwn(vars, name));
    if (missing[0] !== undefined)
      throw invalid(`the recipe ${script} needs ${quote(missing.join(", "))}`, "give each with --var NAME=VALUE");
    if (recipe.input && input === undefined)
      throw invalid(`the recipe ${script} needs --input`, `give it rows with ${quote(recipe.input.join(", "))}`);
    return recipe;
  }
  if (confinement && !/\.m?js$/.test(script))
    throw invalid(`${quote(script, 80)} is no .js file or recipe`, "pass a script itself as --code");
  return {
    name: script === "-" ? "script" : basename(script),
    code: readTextFile(confinement?.input(script) ?? script, "script", LIMITS.scriptBytes),
  };
}

interface Caller extends Pick<StepSettings, "options" | "workspace" | "runStep"> {
  client: Client;
}

export async function runScript(
  given: Params,
  { client, options, workspace, runStep }: Caller,
): Promise<ResultOf<typeof run>> {
  const params = validate(run, given);
  const { session_id: sessionId, save, about, timeout_ms: timeoutMs = run.defaultTimeoutMs ?? 0 } = params;
  if ((save === undefined) !== (about === undefined))
    throw invalid("--save and --about go together", "give the recipe a name, and say what it does");
  if (save !== undefined) checkRecipeName(save, workspace());
  const input =
    typeof params.input === "string"
      ? readInput(options.confinement?.input(params.input) ?? params.input)
      : params.input;
  const vars = Object.fromEntries(Object.entries(params.vars ?? {}).map(([name, value]) => [name, String(value)]));
  const { tabs } = (await client.call("tool.tab_list", { session_id: sessionId, scope: "agent" }, options)) as {
    tabs: TabInfo[];
  };
  const firstUrl = tabs.find(({ active }) => active)?.url ?? "";
  const { name, code, site } = scriptOf(params, firstUrl, workspace, options);
  if (Buffer.byteLength(code) > LIMITS.scriptBytes)
    throw new TabreinError(
      "limit_exceeded",
      `a script has at most ${LIMITS.scriptBytes} bytes`,
      "give its data with --input",
    );

  // Any agent may have written a recipe, so it gets no more files and variables than one that has only MCP.
  const confinement = options.confinement ?? ((site ?? save) === undefined ? undefined : confineTo(workspace()));
  const steps = new Steps(
    { runStep, options: { ...options, confinement }, sessionId, name, timeoutMs, workspace, site },
    isOnSite(firstUrl, site) ? firstUrl : "",
  );
  if (params.dialog === "accept") steps.dialogAnswer = { once: false };
  const execution = await Execution.create(steps);
  const value = await execution.run(code, { vars, input }).catch(({ code, message, hint, data }: TabreinError) => {
    const { count, done, events } = steps;
    const place = data.line === undefined ? "" : `line ${data.line}: `;
    throw new TabreinError(code, place + message, hint, {
      ...data,
      ...events,
      steps: count,
      done,
      logs: execution.logs,
    });
  });
  const columns = input === undefined ? undefined : Object.keys((Array.isArray(input) && input.find(isRecord)) || {});
  const recipe =
    save === undefined
      ? undefined
      : keep({ name: save, about: about ?? "", vars: Object.keys(vars), input: columns }, code, steps, workspace());
  const hasActed = steps.done.length > 0;
  const delta =
    params.page_update === "delta" && hasActed ? await lookAtEnd(steps, sessionId, client, options) : undefined;
  return {
    ...{ value, logs: execution.logs, steps: steps.count, recipe, snapshot_delta: delta },
    navigated_to: steps.url !== firstUrl && steps.url ? steps.url : undefined,
    ...steps.events,
  };
}

/** The script has run, so what keeps it from being saved is only noted. */
function keep(
  recipe: Parameters<typeof saveRecipe>[0],
  code: string,
  steps: Steps,
  workspace: string,
): string | undefined {
  const note = (text: string): undefined => void addTabEvents(steps.events, { notes: [text] });
  const [site, another] = steps.sites;
  if (!site || another)
    return note(
      `it was not saved: a recipe keeps to one site, and this used ${[...steps.sites].join(" and ") || "none"}`,
    );
  if (steps.notForRecipes)
    return note(`it was not saved: a recipe cannot use ${steps.notForRecipes}, which could reach other sites`);
  try {
    const { path, isNew } = saveRecipe(recipe, code, site, workspace);
    if (!isNew) note(`it has replaced the earlier recipe ${recipe.name}`);
    return path;
  } catch (error) {
    return note(`it was not saved: ${messageOf(error)}`);
  }
}

async function lookAtEnd(
  steps: Steps,
  sessionId: string,
  client: Client,
  options: PerformOptions,
): Promise<SnapshotDelta> {
  const params = { session_id: sessionId, screen: true, incremental: !steps.hasLooked, timeout_ms: TIMES.stalled };
  try {
    const look = (await client.call("tool.snapshot", params, options)) as Snapshot;
    addTabEvents(steps.events, look);
    return asDelta(look);
  } catch (error) {
    addTabEvents(steps.events, { notes: [`the script has run, but the page could not be read: ${messageOf(error)}`] });
    return NO_DELTA;
  }
}
