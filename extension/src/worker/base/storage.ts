import { measureSessionStorage } from "./session-storage.ts";

/**
 * The version of what is in `chrome.storage.local`: `browser`, `settings`, `stop`, `secretsKey` and the log's
 * pages `log:<n>`. A release that changes their form raises it, and migrates here before anything is read.
 */
const FORMAT = 1;

/** Tells whether this is the first time that the extension runs in this profile. */
export async function openStorage(): Promise<boolean> {
  const { format } = await chrome.storage.local.get<{ format?: number }>("format");
  if (format === undefined) await chrome.storage.local.set({ format: FORMAT });
  // The page script shares a process with the page, which must not get at what is stored if it breaks in.
  await chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" }).catch(() => {});
  await measureSessionStorage();
  return format === undefined;
}
