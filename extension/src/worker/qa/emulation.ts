import { DEVICES, NETWORKS } from "#protocol/emulation.ts";
import type { Tab } from "../browser/tab.ts";

/** Puts a lease's emulation in force, for the tab or for one of its out-of-process frames. Detaching undoes all of it. */
export function applyEmulation({ debuggee, lease }: Tab, child: string | undefined): Promise<unknown> {
  const { device, color_scheme: scheme = "", network = "online", locale, timezone = "" } = lease.emulation ?? {};
  const preset = device && DEVICES[device];
  const mobile = preset?.userAgent !== undefined;
  const viewport =
    lease.viewport ??
    (preset && { width: preset.width, height: preset.height, deviceScaleFactor: preset.ratio, mobile });
  return Promise.all([
    !child &&
      (viewport
        ? debuggee.post("Emulation.setDeviceMetricsOverride", viewport)
        : debuggee.post("Emulation.clearDeviceMetricsOverride", undefined)),
    !child && debuggee.post("Emulation.setTouchEmulationEnabled", { enabled: mobile }),
    debuggee.post(
      "Emulation.setUserAgentOverride",
      { userAgent: preset?.userAgent ?? (locale ? navigator.userAgent : ""), acceptLanguage: locale },
      child,
    ),
    debuggee.post("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] }, child),
    debuggee.post("Network.emulateNetworkConditions", { offline: network === "offline", ...NETWORKS[network] }, child),
    debuggee.post("Emulation.setLocaleOverride", { locale }, child),
    debuggee.post("Emulation.setTimezoneOverride", { timezoneId: timezone }, child),
  ]);
}
