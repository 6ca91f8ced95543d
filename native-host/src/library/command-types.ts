/**
 * Each command's params and result, under the name of its method in the library. This is only the shape: the build
 * derives the real table from the command definitions and publishes it in this file's place.
 */
export interface Commands {
  [method: string]: (params?: object, options?: object) => Promise<unknown>;
}

/** The commands that run in a session, without their `session_id`. */
export interface SessionCommands {
  [method: string]: (params?: object) => Promise<unknown>;
}

export type SessionStartParams = object;

export interface SessionStartResult {
  session_id: string;
}
