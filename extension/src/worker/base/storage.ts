import { type Settings1, settingsFrom1 } from "./migrations.ts";
import { measureSessionStorage } from "./session-storage.ts";

/**
 * The version of what is in `chrome.storage.local`: `browser`, `settings`, `stop`, `secretsKey`, the log's
 * pages `log:<n>` and `logNamesFrom`. A release that changes their form raises it, and migrates here before anything is read.
 */
const FORMAT = 2;

/** Tells whether the person has yet to be shown their choices: at the first run, and if an earlier one is in doubt. */
export async function openStorage(): Promise<boolean> {
  const { format, settings: old = {} } = await chrome.storage.local.get<{ format?: number; settings?: Settings1 }>([
    "format",
    "settings",
  ]);
  const settings = format === 1 ? settingsFrom1(old) : undefined;
  if ((format ?? 0) < FORMAT) await chrome.storage.local.set({ format: FORMAT, ...(settings && { settings }) });
  // The page script shares a process with the page, which must not get at what is stored if it breaks in.
  await chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" }).catch(() => {});
  await measureSessionStorage();
  return format === undefined || settings?.hasChosen === false;
}
