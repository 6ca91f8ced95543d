import type { Protocol } from "devtools-protocol";
import type { Emulation } from "#protocol/commands/state.ts";
import { DEVICES, NETWORKS } from "#protocol/emulation.ts";
import type { Lease } from "../sessions/lease.ts";
import { storedState } from "../sessions/stored-state.ts";
import { tabFeature } from "./tab-feature.ts";

type Viewport = Protocol.Emulation.SetDeviceMetricsOverrideRequest;

/** What `emulate` and `resize` have set in a tab. */
export const emulationOf = storedState<{ settings?: Emulation; viewport?: Viewport }>("emulation");

/** Detaching undoes all emulation, so it is applied again with each attachment. */
export const emulation = tabFeature(({ lease, tab }) =>
  tab.events.on("attach", (sessionId, waitFor) => {
    if (emulationOf.get(lease) || lease.record.fallbackSize) waitFor(applyEmulation(lease, sessionId));
  }),
);

/** For the tab, or with a session id for one of its out-of-process frames. */
export function applyEmulation(lease: Lease, child: string | undefined): Promise<unknown> {
  const { cdp } = lease.tab;
  const { fallbackSize } = lease.record;
  const { settings = {}, viewport: resized } = emulationOf.get(lease) ?? {};
  const { device, color_scheme: scheme = "", network = "online", locale, timezone = "" } = settings;
  const preset = device && DEVICES[device];
  const mobile = preset?.userAgent !== undefined;
  const viewport =
    resized ??
    (preset && { width: preset.width, height: preset.height, deviceScaleFactor: preset.ratio, mobile }) ??
    (fallbackSize && { ...fallbackSize, deviceScaleFactor: 0, mobile: false });
  const conditions = { offline: network === "offline", ...NETWORKS[network] };
  const rules = network === "online" ? [] : [{ urlPattern: "", ...conditions }];
  return Promise.all([
    !child &&
      (viewport
        ? cdp.post("Emulation.setDeviceMetricsOverride", viewport)
        : cdp.post("Emulation.clearDeviceMetricsOverride", undefined)),
    !child && cdp.post("Emulation.setTouchEmulationEnabled", { enabled: mobile }),
    cdp.post(
      "Emulation.setUserAgentOverride",
      {
        userAgent: preset?.userAgent ?? (locale ? navigator.userAgent : ""),
        acceptLanguage: locale,
        userAgentMetadata: mobile || locale ? clientHints(preset?.userAgent) : undefined,
      },
      child,
    ),
    cdp.post("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] }, child),
    cdp.post("Network.overrideNetworkState", conditions, child),
    cdp.post(
      "Network.emulateNetworkConditionsByRule",
      { offline: conditions.offline, matchedNetworkConditions: rules },
      child,
    ),
    cdp.post("Emulation.setLocaleOverride", { locale }, child),
    cdp.post("Emulation.setTimezoneOverride", { timezoneId: timezone }, child),
  ]);
}

type Hints = Protocol.Emulation.UserAgentMetadata;

const { userAgentData } = navigator as unknown as {
  userAgentData: { getHighEntropyValues(names: string[]): Promise<Hints> };
};
let ownHints: Hints | undefined;
void userAgentData
  .getHighEntropyValues(["architecture", "bitness", "fullVersionList", "model", "platformVersion"])
  .then((hints) => {
    ownHints = hints;
  });

/** With a user agent, the browser sends only the client hints that it is given. Safari has none. */
function clientHints(userAgent: string | undefined): Hints | undefined {
  if (userAgent === undefined) return ownHints;
  const [, platformVersion, model = "", version = ""] = /Android (\d+); (.*?)\).*Chrome\/(\d+)/.exec(userAgent) ?? [];
  if (!platformVersion) return undefined;
  const brands = ["Chromium", "Google Chrome"].map((brand) => ({ brand, version }));
  return {
    brands,
    platform: "Android",
    platformVersion,
    architecture: "",
    model,
    mobile: userAgent.includes("Mobile"),
  };
}
