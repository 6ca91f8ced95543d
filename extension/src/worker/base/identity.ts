import { randomHex } from "./ids.ts";

/** Who this browser profile is to its clients. */
export interface Identity {
  /** Stays for as long as the extension is installed. */
  id: string;
  name: string;
  /** Stays until the browser closes, so that a client can come back after a host restart. */
  token: string;
}

export async function loadIdentity(): Promise<Identity> {
  const [stored, kept] = await Promise.all([
    chrome.storage.local.get<{ browser?: Omit<Identity, "token"> }>("browser"),
    chrome.storage.session.get<{ token?: string }>("token"),
  ]);
  const id = randomHex(4);
  const { browser = { id, name: `${brand()}-${id.slice(0, 4)}` } } = stored;
  const { token = randomHex(32) } = kept;
  await Promise.all([
    stored.browser ?? chrome.storage.local.set({ browser }),
    kept.token ?? chrome.storage.session.set({ token }),
  ]);
  return { ...browser, token };
}

function brand(): string {
  const { brands = [] }: { brands?: { brand: string }[] } = Reflect.get(navigator, "userAgentData") ?? {};
  const own = brands.find(({ brand: name }) => !/Chromium|Not.*Brand|Headless/.test(name));
  return (own?.brand.split(" ").at(-1) ?? "chromium").toLowerCase();
}

export function storeName(identity: Identity, name: string): void {
  identity.name = name;
  void chrome.storage.local.set({ browser: { id: identity.id, name } });
}
