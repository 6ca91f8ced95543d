import { setFlagsFromString } from "node:v8";

/**
 * A script mostly waits, and optimising QuickJS in the background takes more from the browser than it saves. This holds for
 * the whole process, so it is not for the library.
 */
export function leaveWasmUnoptimised(): void {
  setFlagsFromString("--liftoff-only");
}
