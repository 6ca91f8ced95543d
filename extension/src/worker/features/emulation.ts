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
  return Promise.all([
    !child &&
      (viewport
        ? cdp.post("Emulation.setDeviceMetricsOverride", viewport)
        : cdp.post("Emulation.clearDeviceMetricsOverride", undefined)),
    !child && cdp.post("Emulation.setTouchEmulationEnabled", { enabled: mobile }),
    cdp.post(
      "Emulation.setUserAgentOverride",
      { userAgent: preset?.userAgent ?? (locale ? navigator.userAgent : ""), acceptLanguage: locale },
      child,
    ),
    cdp.post("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] }, child),
    cdp.post("Network.emulateNetworkConditions", { offline: network === "offline", ...NETWORKS[network] }, child),
    cdp.post("Emulation.setLocaleOverride", { locale }, child),
    cdp.post("Emulation.setTimezoneOverride", { timezoneId: timezone }, child),
  ]);
}
