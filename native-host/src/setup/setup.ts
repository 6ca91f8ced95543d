/** `tabrein setup`: from nothing to an agent that reaches the browser. Run again, it repairs. */
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration, parseDuration } from "#protocol/duration.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { VERSION } from "#protocol/version.ts";
import { type Choice, choose } from "./agents/choose.ts";
import { harnesses } from "./agents/harnesses.ts";
import { describeSkills, earlierHarnesses, type HarnessOutcome, installSkill } from "./agents/install-skill.ts";
import { serverEntry } from "./agents/mcp-entry.ts";
import { checkConnections } from "./doctor/connection.ts";
import { doctor } from "./doctor/doctor.ts";
import { type Installed, type InstallOptions, install, loadingAdvice, pathAdvice } from "./install.ts";
import { browsersOverMcp } from "./mcp-round-trip.ts";
import { readReceipt } from "./receipt.ts";

export interface SetupFlags extends InstallOptions {
  harness?: string[];
  yes?: boolean;
  timeout: string;
}

export interface SetUp extends Installed {
  harnesses: HarnessOutcome[];
  /** For each agent that could not be set up, why not. */
  unfinished: string[];
  /** What the MCP server has answered when asked for the browsers. */
  browsers: string;
}

type Say = (text: string) => void;

const POLL_MS = 500;

/** `doctor` reads every profile and starts the host, so it runs only on every so many polls. */
const POLLS_FOR_DOCTOR = 10;

const FIRST_PROMPT = "Use Tabrein to open github.com/notifications, and tell me what is new. Change nothing.";

export async function setup(flags: SetupFlags, mayAsk: boolean, say: Say): Promise<SetUp> {
  const timeoutMs = parseDuration(flags.timeout);
  const choice = await chooseHarnesses(flags, mayAsk);
  const installed = install(flags);
  const browsers = [...new Set(installed.registered.map(({ browser }) => browser))];
  say(`Tabrein ${VERSION} is installed for ${browsers.join(", ")}.`);
  const { outcomes, unfinished } = connect(choice);
  const { command = [] } = readReceipt();
  const byHand = JSON.stringify({ mcpServers: { tabrein: serverEntry(command) } });
  say(
    [
      ...installed.warnings.map((warning) => `warning: ${warning}`),
      ...describeSkills(outcomes),
      ...(choice.chosen.length > 0 ? [] : ["No agent was set up. Paste this into the MCP settings of yours:", byHand]),
      ...pathAdvice(),
    ].join("\n"),
  );
  if (!(await isConnected())) {
    say(["", ...loadingAdvice(installed), ""].join("\n"));
    await waitForExtension(timeoutMs, flags.userDataDir, say);
  }
  return { ...installed, harnesses: outcomes, unfinished, browsers: await browsersOverMcp(command) };
}

/** One agent's fault does not keep the others from being set up. */
function connect({ chosen, mcp }: Choice): { outcomes: HarnessOutcome[]; unfinished: string[] } {
  const [outcomes, unfinished]: [HarnessOutcome[], string[]] = [[], []];
  for (const harness of chosen)
    try {
      outcomes.push(...installSkill({ chosen: [harness], mcp, keepsEdits: true }));
      const entry = outcomes.at(-1)?.mcp;
      if (entry?.status === "manual")
        unfinished.push(`${harness.name}: ${entry.file} was not changed: ${entry.reason}`);
    } catch (error) {
      unfinished.push(`${harness.name}: ${messageOf(error)}`);
    }
  return { outcomes, unfinished };
}

/** Without a choice, those that were set up before are repaired, and no others are added. */
async function chooseHarnesses({ harness, yes }: SetupFlags, mayAsk: boolean): Promise<Choice> {
  const [earlier, found] = [earlierHarnesses(), harnesses().filter(({ detected }) => detected)];
  if (!harness && !yes && earlier.length > 0) return { chosen: earlier, mcp: true };
  if (!harness && (yes || (!mayAsk && found.length === 0))) return { chosen: found, mcp: true };
  return choose({ harness, mcp: true }, mayAsk);
}

async function isConnected(): Promise<boolean> {
  return (await checkConnections(VERSION)).some(({ link, status }) => link === "versions" && status === "ok");
}

async function waitForExtension(timeoutMs: number, userDataDir: string | undefined, say: Say): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  let status = "";
  for (let poll = 0; !(await isConnected()); poll++) {
    const isLate = Date.now() >= deadline;
    if (isLate || poll % POLLS_FOR_DOCTOR === 0) {
      const fault = (await doctor(userDataDir)).checks.find((check) => check.status === "fail");
      if (!fault) return;
      const isNotLoaded = ["extension_not_loaded", "no_browser_connected"].includes(fault.cause ?? "");
      const now = isNotLoaded
        ? "Waiting for the extension to be loaded in an open browser…"
        : `Waiting: ${fault.message}; ${fault.fix}`;
      if (now !== status) say(now);
      status = now;
      if (isLate)
        throw new TabreinError(
          "no_browser_connected",
          `Tabrein is installed, but after ${formatDuration(timeoutMs)} ${fault.message}`,
          `${fault.fix}; \`tabrein setup\` then checks it again`,
        );
    }
    await sleep(POLL_MS);
  }
}

export function describeSetUp({ browsers, harnesses: outcomes, unfinished }: SetUp): string {
  return [
    "",
    "Connected. Tabrein's MCP server has reached your browser:",
    ...browsers.split("\n").map((line) => `  ${line}`),
    ...outcomes.flatMap(({ name, mcp }) =>
      mcp?.status === "kept" ? `${name} has an entry of your own, which was not tested.` : [],
    ),
    ...(unfinished.length > 0 ? ["", "These are NOT set up. Mend the cause, and run `tabrein setup` again:"] : []),
    ...unfinished.map((line) => `  ${line}`),
    "",
    "Start a new conversation with your agent, and name a site that you are logged in to:",
    `  ${FIRST_PROMPT}`,
  ].join("\n");
}
