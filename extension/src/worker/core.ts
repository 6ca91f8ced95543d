import type { Clients } from "./link/clients.ts";
import type { Identity } from "./link/identity.ts";
import type { NativeLink } from "./link/native-link.ts";
import type { OperationLog } from "./log/operation-log.ts";
import type { Consent } from "./person/consent.ts";
import type { Questions } from "./person/questions.ts";
import type { StoredSettings } from "./person/settings.ts";
import type { Pipeline } from "./pipeline/pipeline.ts";
import type { NetRules } from "./policy/net-rules.ts";
import type { Sessions } from "./sessions/sessions.ts";

/** The state that the worker owns. There is one of it. */
export interface Core {
  identity: Identity;
  link: NativeLink;
  clients: Clients;
  pipeline: Pipeline;
  sessions: Sessions;
  log: OperationLog;
  settings: StoredSettings;
  questions: Questions;
  consent: Consent;
  netRules: NetRules;
}
