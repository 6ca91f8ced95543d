import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SETUP_CLIENT } from "#protocol/client-names.ts";
import { parseDuration } from "#protocol/duration.ts";
import { hasCode, messageOf, TabreinError } from "#protocol/errors.ts";
import type { HandshakeResult } from "#protocol/messages.ts";
import { quote } from "#protocol/text.ts";
import { Connection } from "../../client/connection.ts";
import { homeFolder } from "../../client/home.ts";
import { errnoOf, mayBeRunning, storedRecords } from "../../client/records.ts";
import { denial, isDenied } from "../../client/sandbox.ts";
import { commandLine } from "../shell-word.ts";
import { asWarning, type Check, failedCheck, passedCheck, RELOAD } from "./check.ts";

const RESTART = `${RELOAD}, or restart the browser`;

/** Makes a round trip to each browser that has a record. `version` is the one that they should be running. */
export async function checkConnections(version: string): Promise<Check[]> {
  const run = homeFolder("run");
  let records: ReturnType<typeof storedRecords>;
  try {
    records = storedRecords(run);
  } catch (error) {
    const { message, hint } = TabreinError.from(error, "permission_denied");
    return [failedCheck("socket", "run_folder_unreadable", message, hint)];
  }
  const checks = records.map(async ({ file, record }): Promise<Check[]> => {
    const path = join(run, file);
    if (!record)
      return [asWarning(failedCheck("socket", "record_invalid", `${path} is not a browser's record`, "delete it"))];
    const label = `browser ${quote(String(record.name))}`;
    if (record.left_at === undefined && mayBeRunning(record, "pid")) return checkRoundTrip(label, record, version);
    if (mayBeRunning(record, "browser_pid"))
      return [
        asWarning(
          failedCheck("socket", "host_gone", `${label} runs, but its host has ended`, `wait 30 seconds, or ${RELOAD}`),
        ),
      ];
    // A browser that closed cleanly leaves its `.away` record for a while.
    if (record.left_at !== undefined) return [];
    return [
      asWarning(
        failedCheck("socket", "stale_record", `${path} is stale: its host is gone`, "the next command clears it away"),
      ),
    ];
  });
  return [...checkPrivacy(run), ...(await Promise.all(checks)).flat()];
}

function checkPrivacy(run: string): Check[] {
  const stats = statSync(run, { throwIfNoEntry: false });
  if (!stats || !process.getuid) return [];
  if (stats.uid !== process.getuid())
    return [
      failedCheck(
        "socket",
        "run_folder_foreign",
        `${run} belongs to another user`,
        "run as that user, or remove the folder; never use sudo",
      ),
    ];
  if ((stats.mode & 0o077) === 0) return [];
  return [
    failedCheck(
      "socket",
      "run_folder_open",
      `other users have permission to enter ${run}`,
      `run \`${commandLine(["chmod", "700", run])}\``,
    ),
  ];
}

export async function checkRoundTrip(
  label: string,
  { socket, token }: { socket: string; token: string },
  version: string,
): Promise<Check[]> {
  const timeoutMs = parseDuration(process.env.TABREIN_CONNECT_TIMEOUT || "5s");
  const connection = new Connection(socket);
  let handshakeResult: HandshakeResult;
  try {
    handshakeResult = await connection.handshake({ token, client: SETUP_CLIENT }, timeoutMs);
  } catch (error) {
    return [unreachable(label, socket, error)];
  }
  const startedAt = performance.now();
  const problem = await Promise.race([
    connection.request("system.ping", {}).then(() => undefined, messageOf),
    sleep(timeoutMs, "no answer came", { ref: false }),
  ]);
  connection.close();
  const trip = problem
    ? failedCheck(
        "round trip",
        "extension_silent",
        `${label}: the host answers, but the extension does not (${problem})`,
        RESTART,
      )
    : passedCheck("round trip", `${label}: the extension answered in ${(performance.now() - startedAt).toFixed(1)} ms`);
  const { version: host, extension_version: extension } = handshakeResult;
  const running = `${label}: the extension has version ${extension}, and its host ${host}`;
  const versions =
    host === version && extension === version
      ? passedCheck("versions", running)
      : failedCheck(
          "versions",
          "version_mismatch",
          `${running}, not ${version}`,
          `${RELOAD}; a store's build is updated by its store`,
        );
  return [passedCheck("socket", `${label}: ${socket}`), trip, versions];
}

function unreachable(label: string, socket: string, error: unknown): Check {
  const fault = (cause: string, what: string, fix: string): Check =>
    failedCheck("socket", cause, `${label}: ${what}`, fix);
  const code = errnoOf(error);
  const forwarded = socket === process.env.TABREIN_SOCKET;
  const restart = forwarded
    ? "check that `tabrein serve` or the tunnel runs, and that TABREIN_SOCKET names it"
    : RESTART;
  if (hasCode(error, "permission_denied"))
    return fault(
      "token_wrong",
      "the host refuses the token",
      forwarded ? "set TABREIN_TOKEN to the one that serve printed" : RESTART,
    );
  if (isDenied(code)) {
    const { message, hint } = denial(`open ${socket}`, code);
    return fault("socket_denied", message, hint);
  }
  if (code === "ENOENT") return fault("socket_missing", `the socket ${socket} is missing`, restart);
  if (code === "ETIMEDOUT") return fault("host_silent", `the host at ${socket} does not answer`, restart);
  return fault("socket_unreachable", `${socket} cannot be used: ${messageOf(error)}`, restart);
}
