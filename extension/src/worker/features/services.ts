import type { HostConnection } from "../base/host-connection.ts";
import type { Identity } from "../base/identity.ts";
import type { Consent } from "../sessions/consent.ts";
import type { Questions } from "../sessions/questions.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { StoredSettings } from "../sessions/settings.ts";
import type { Comments } from "./comments/comments.ts";
import type { Pointing } from "./comments/pointing.ts";
import type { OperationLog } from "./log/operation-log.ts";
import type { NetworkRules } from "./requests/network-rules.ts";
import type { TypedSecrets } from "./typed-secrets.ts";

/** The state that the worker owns, for features and commands. There is one of it. */
export interface Services {
  identity: Identity;
  host: HostConnection;
  settings: StoredSettings;
  questions: Questions;
  consent: Consent;
  sessions: Sessions;
  secrets: TypedSecrets;
  networkRules: NetworkRules;
  log: OperationLog;
  comments: Comments;
  pointing: Pointing;
}
