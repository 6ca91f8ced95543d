import type { Protocol } from "devtools-protocol";
import { cookies, emulate, proxyClear, proxySet, storage } from "#protocol/commands/state.ts";
import { messageOf, TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { MASK } from "../../common/page-api.ts";
import { applyEmulation, emulationOf } from "../features/emulation.ts";
import { clearUnusedProxy, proxyOf } from "../features/proxy.ts";
import { handle } from "../pipeline/handler.ts";

function checkEntryParams({ action, name, value }: { action: string; name?: string; value?: string }): void {
  if (action === "set" ? name === undefined || value === undefined : value !== undefined) {
    throw new TabreinError(
      "invalid_params",
      action === "set" ? "set needs a name and a value" : `${action} takes no value`,
      "the forms are `list`, `set NAME VALUE` and `clear [NAME]`",
    );
  }
}

const entry = (name: string, value: string, reveal: boolean): { name: string; value: string; length: number } => ({
  name,
  value: reveal ? value : MASK,
  length: value.length,
});

export const cookiesHandler = handle(cookies, async (params, { lease, tab, gate, progress }) => {
  const { action, name, value = "", reveal } = params;
  checkEntryParams(params);
  const { cdp } = tab;
  const { site } = await tab.frames.main(progress);
  gate.checkUse(site);
  const { hostname, origin } = new URL(site);
  // The browser gives the whole profile's.
  const ofPage = async (): Promise<Protocol.Network.Cookie[]> =>
    (await cdp.send("Storage.getCookies", {}, progress)).cookies.filter(
      ({ domain, partitionKey }) =>
        (domain === hostname || (domain.startsWith(".") && `.${hostname}`.endsWith(domain))) &&
        (!partitionKey || `.${hostname}`.endsWith(`.${new URL(partitionKey.topLevelSite).hostname}`)),
    );
  const isKeptOut = (domain: string): boolean => gate.decide({ kind: "cookies", domain }).verdict === "deny";
  const own = async (): Promise<Protocol.Network.Cookie[]> => {
    const all = await ofPage();
    if (all.some(({ domain }) => isKeptOut(domain)))
      lease.report("notes", "cookies that also belong to a site with a stricter rule are left out");
    return all.filter(({ domain }) => !isKeptOut(domain));
  };
  const named = (all: Protocol.Network.Cookie[]): Protocol.Network.Cookie[] =>
    all.filter((cookie) => cookie.name === (name ?? cookie.name));
  if (action === "set") {
    gate.check({ kind: "cookies", domain: hostname });
    const [old] = named(await own());
    const like = old && {
      path: old.path,
      httpOnly: old.httpOnly,
      secure: old.secure,
      sameSite: old.sameSite,
      partitionKey: old.partitionKey,
      ...(!old.session && { expires: old.expires }),
      ...(old.domain.startsWith(".") && { domain: old.domain }),
    };
    await cdp
      .send("Network.setCookie", { name: name ?? "", value, url: `${origin}/`, ...like }, progress)
      .catch(() => progress.signal.throwIfAborted());
    if (!named(await own()).some((cookie) => cookie.value === value))
      throw new TabreinError(
        "value_rejected",
        "the browser did not take the cookie",
        "leave semicolons and control characters out, and stay under 4 kB",
      );
  }
  for (const { name: each, domain, path, partitionKey } of action === "clear" ? named(await own()) : [])
    await cdp.send("Network.deleteCookies", { name: each, domain, path, partitionKey }, progress);
  const now = await own();
  return {
    entries: (action === "list" ? named(now) : now).map(
      ({ name: each, value: held, domain, path, httpOnly, secure, session: isForSession, expires }) => ({
        ...entry(each, held, reveal),
        ...{
          domain,
          path,
          http_only: httpOnly,
          secure,
          expires: isForSession ? null : new Date(expires * 1000).toISOString(),
        },
      }),
    ),
  };
});

export const storageHandler = handle(storage, async (params, { tab, progress }) => {
  const { area, action, name, value, reveal } = params;
  checkEntryParams(params);
  const all = await (await tab.frames.main(progress)).call("storage", { area, action, name, value }, progress);
  return {
    entries: all
      .filter(([key]) => action !== "list" || key === (name ?? key))
      .map(([key, held]) => entry(key, held, reveal)),
  };
});

export const emulateHandler = handle(
  emulate,
  async ({ reset, device, color_scheme, network, locale, timezone }, { lease, tab, progress }) => {
    const { cdp } = tab;
    const before = emulationOf.get(lease);
    const given = Object.entries({
      device,
      color_scheme,
      network,
      locale: locale?.replace("_", "-"),
      timezone,
    }).filter(([, setting]) => setting !== undefined);
    const emulation = { ...(reset ? {} : before?.settings), ...Object.fromEntries(given) };
    try {
      const resolved = new Intl.DateTimeFormat(emulation.locale, { timeZone: emulation.timezone }).resolvedOptions();
      if (emulation.timezone) emulation.timezone = resolved.timeZone;
    } catch (error) {
      throw new TabreinError(
        "invalid_params",
        messageOf(error),
        "write a locale like de-DE, and a time zone like Asia/Tokyo",
      );
    }
    await progress.race(cdp.attach());
    progress.gate?.checkUse();
    emulationOf.set(lease, { settings: emulation, viewport: reset || device ? undefined : before?.viewport });
    try {
      await progress.race(applyEmulation(lease, undefined));
    } catch (error) {
      emulationOf.set(lease, before);
      applyEmulation(lease, undefined).catch(() => {});
      throw error;
    }
    await progress.withTimeout(1000, (limited) =>
      limited.race(Promise.allSettled([...cdp.children].map((child) => applyEmulation(lease, child)))),
    );
    tab.painter.wake();
    if (device || locale)
      lease.report("notes", "a page reads the user agent and the language as it loads; `reload` if it depends on them");
    return emulation;
  },
);

export const proxySetHandler = handle(
  proxySet,
  async ({ url: typed, bypass }, { session, gate, services: { sessions } }) => {
    const [, scheme = "http", host, port] =
      /^(?:(https?|socks[45]):\/\/)?([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?\/?$/i.exec(typed.trim()) ?? [];
    if (!host || Number(port) > 65_535)
      throw new TabreinError(
        "invalid_params",
        typed.includes("@")
          ? "a proxy's address cannot carry a password"
          : `${quote(typed, 80)} is not a proxy's address`,
        "write it like http://127.0.0.1:8080 or socks5://127.0.0.1:1080",
      );
    const { levelOfControl } = await chrome.proxy.settings.get({});
    if (!levelOfControl.endsWith("this_extension"))
      throw new TabreinError(
        "permission_denied",
        "a policy or another extension decides this browser's proxy",
        "use a browser from `tabrein launch`",
      );
    const other = sessions.all.find((each) => each !== session && proxyOf.get(each));
    if (other)
      throw new TabreinError(
        "permission_denied",
        `session ${other.id} has set a proxy, and a browser has only one`,
        "wait until that session ends",
      );
    const singleProxy = {
      scheme: scheme.toLowerCase() as chrome.proxy.Scheme,
      host: host.replace(/^\[|\]$/g, ""),
      port: port === undefined ? undefined : Number(port),
    };
    session.ended.throwIfAborted();
    gate.check({ kind: "proxy" });
    // First, so that a session that ends meanwhile clears it.
    const proxy = `${singleProxy.scheme}://${host}${port ? `:${port}` : ""}`;
    proxyOf.set(session, proxy);
    await chrome.proxy.settings
      .set({ scope: "regular", value: { mode: "fixed_servers", rules: { singleProxy, bypassList: bypass } } })
      .catch((error) => {
        proxyOf.set(session, undefined);
        throw new TabreinError(
          "invalid_params",
          `the browser did not take the proxy: ${messageOf(error)}`,
          "check the address and the hosts to bypass",
        );
      });
    return { proxy, bypass };
  },
);

export const proxyClearHandler = handle(proxyClear, async (_, { session, services: { sessions } }) => {
  proxyOf.set(session, undefined);
  await clearUnusedProxy(sessions);
  return { proxy: sessions.all.map(proxyOf.get).find(Boolean) ?? null, bypass: [] };
});
