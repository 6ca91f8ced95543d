import type { Identity } from "./link/identity.ts";
import type { OperationLog } from "./log/operation-log.ts";
import type { Sessions } from "./sessions/sessions.ts";

/** The state that the worker owns. There is one of it. */
export interface Core {
  identity: Identity;
  sessions: Sessions;
  log: OperationLog;
}
