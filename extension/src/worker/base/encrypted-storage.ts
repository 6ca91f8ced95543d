/**
 * For what has to outlive the worker and must not be readable in a dump of its storage. The encrypted value is in
 * `storage.session`, which is never written to disk, and the key is in `storage.local`.
 */
import { storeUntilBrowserQuits } from "./session-storage.ts";

/** In base64. */
interface Encrypted {
  iv: string;
  data: string;
}

const ALGORITHM = "AES-GCM";

let key: Promise<CryptoKey> | undefined;

/** The values that are still to be written, by name. */
const unsaved = new Map<string, unknown>();
let saving: Promise<unknown> = Promise.resolve();

async function loadKey(): Promise<CryptoKey> {
  const stored = await chrome.storage.local.get<{ secretsKey?: number[] }>("secretsKey");
  const { secretsKey = [...crypto.getRandomValues(new Uint8Array(32))] } = stored;
  if (!stored.secretsKey) await chrome.storage.local.set({ secretsKey });
  return crypto.subtle.importKey("raw", new Uint8Array(secretsKey), ALGORITHM, false, ["encrypt", "decrypt"]);
}

export async function loadEncrypted<Value>(name: string): Promise<Value | undefined> {
  key ??= loadKey();
  const { [name]: stored } = await chrome.storage.session.get<Record<string, Encrypted | undefined>>(name);
  if (!stored) return undefined;
  const iv = Uint8Array.fromBase64(stored.iv);
  // It fails when the person has cleared the extension's data, and the key with it.
  const json = await crypto.subtle
    .decrypt({ name: ALGORITHM, iv }, await key, Uint8Array.fromBase64(stored.data))
    .catch(() => undefined);
  return json && JSON.parse(new TextDecoder().decode(json));
}

/** Of several values that come while one is being written, only the last is written next. */
export function saveEncrypted(name: string, value: unknown): void {
  const isQueued = unsaved.has(name);
  unsaved.set(name, value);
  if (!isQueued) saving = saving.catch(() => {}).then(() => write(name));
}

async function write(name: string): Promise<void> {
  const json = new TextEncoder().encode(JSON.stringify(unsaved.get(name)));
  unsaved.delete(name);
  key ??= loadKey();
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const data = new Uint8Array(await crypto.subtle.encrypt({ name: ALGORITHM, iv }, await key, json));
  await storeUntilBrowserQuits({ [name]: { iv: iv.toBase64(), data: data.toBase64() } satisfies Encrypted });
}
