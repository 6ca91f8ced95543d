import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { plural } from "#protocol/text.ts";
import { VERSION } from "#protocol/version.ts";
import { BROWSERS } from "../../../../manifests/browsers.ts";
import { EXTENSION_ID } from "../../../../manifests/extension-identity.ts";
import { remoteHint } from "../../client/remote-hint.ts";
import { type BrowserPlace, browserPlaces, isInstalled, profilePlaces } from "../browser-places.ts";
import { type Receipt, readReceipt, storeIdsOf } from "../receipt.ts";
import { sandboxedBrowsers } from "../sandboxed-browsers.ts";
import { asWarning, type Check, failedCheck } from "./check.ts";
import { checkConnections, checkRoundTrip } from "./connection.ts";
import { checkManifest } from "./manifest.ts";
import { checkPolicies } from "./policy.ts";
import { checkProfiles, loadingSteps } from "./profiles.ts";
import { checkInstalledFiles } from "./program.ts";

export interface Diagnosis {
  ok: boolean;
  checks: Check[];
}

/** Checks each link from this program to the extension. The result is ok only if a request really got a reply. */
export async function doctor(userDataDir: string | undefined): Promise<Diagnosis> {
  const { TABREIN_SOCKET: socket, TABREIN_TOKEN: token = "" } = process.env;
  const checks = socket
    ? await checkRoundTrip("the forwarded browser", { socket, token }, VERSION)
    : await checkThisMachine(userDataDir);
  return { ok: checks.every(({ status }) => status !== "fail"), checks };
}

async function checkThisMachine(userDataDir: string | undefined): Promise<Check[]> {
  const receipt = readReceipt();
  const connections = await checkConnections(receipt.version ?? VERSION);
  const connected = connections.some(({ link, status }) => link === "round trip" && status === "ok");
  // While one browser works, a failure in another is only a warning.
  const warnIfConnected = (check: Check): Check => (connected ? asWarning(check) : check);
  const ids = [EXTENSION_ID, ...storeIdsOf(receipt)];
  const places = placesToCheck(receipt, userDataDir);
  const manifests = places.flatMap(({ registration }) => {
    if (!receipt.host) return [];
    const check = checkManifest(registration, receipt.host, ids);
    return receipt.registrations.some(({ manifest }) => manifest === registration.manifest)
      ? check
      : warnIfConnected(check);
  });
  const inProfiles = places.flatMap(({ registration, data }) => checkProfiles(registration.browser, data, ids));
  const profiles = inProfiles.filter(({ link }) => link === "extension");
  const tooOld = inProfiles.filter(({ link }) => link === "browser");
  // An old browser is not the cause while the person also uses one that is new enough.
  const oldBrowsers = places.filter(wasStarted).length > tooOld.length ? tooOld.map(asWarning) : tooOld;
  // Any browser may be started on a profile folder that was given.
  const browsers = places.flatMap(
    ({ known }) =>
      known ??
      browserPlaces()
        .filter(isInstalled)
        .flatMap((place) => place.known ?? []),
  );
  const policies = BROWSERS.filter((known) => browsers.includes(known)).flatMap((known) =>
    checkPolicies(known, storeIdsOf(receipt)),
  );
  const sandboxed = sandboxedBrowsers().map(({ kind, message, fix }) =>
    failedCheck("browser", `${kind}_browser`, message, fix),
  );
  const found = [
    ...checkInstalledFiles(receipt),
    ...manifests,
    ...[...oldBrowsers, ...profiles, ...policies, ...sandboxed].map(warnIfConnected),
    ...connections,
  ];
  if (connected || connections.some(({ status }) => status === "fail")) return found;
  const open = "open your browser, and leave it open";
  return [
    ...found,
    profiles.length > 0 || !receipt.host
      ? failedCheck(
          "round trip",
          "no_browser_connected",
          "no browser with Tabrein is running or connected",
          `${open}; if it is open, mend what is named above and reload Tabrein at chrome://extensions${remoteHint()}`,
        )
      : failedCheck(
          "round trip",
          "extension_not_loaded",
          "no browser is connected, and no profile has the extension loaded",
          `${open}; then ${loadingSteps()}${remoteHint()}`,
        ),
  ];
}

function wasStarted({ data }: BrowserPlace): boolean {
  return ["Local State", "Default"].some((name) => existsSync(join(data, name)));
}

function placesToCheck(
  { registrations, all_browsers: everywhere }: Receipt,
  userDataDir: string | undefined,
): BrowserPlace[] {
  const folders = registrations.flatMap(({ user_data_dir: folder }) => (folder && existsSync(folder) ? [folder] : []));
  const isUsed = (place: BrowserPlace): boolean =>
    isInstalled(place) ||
    wasStarted(place) ||
    registrations.some(({ browser }) => browser === place.registration.browser);
  return [
    ...(everywhere ? browserPlaces().filter(isUsed) : []),
    ...[...new Set([...folders, ...(userDataDir ? [resolve(userDataDir)] : [])])].flatMap(profilePlaces),
  ];
}

export function describeDiagnosis({ ok, checks }: Diagnosis): string {
  const failures = checks.filter(({ status }) => status === "fail").length;
  const verdict = checks.some(({ link }) => link === "policy")
    ? "The browser answers, but a policy above may make commands fail."
    : "Tabrein works.";
  return [
    ...checks.flatMap(({ link, status, message, fix }) => [
      `${(status === "fail" ? "FAIL" : status).padEnd(6)}${link.padEnd(12)}${message}`,
      ...(fix ? [`${"".padEnd(18)}fix: ${fix}`] : []),
    ]),
    "",
    ok ? verdict : `${plural(failures, "check")} failed. Start with the first.`,
  ].join("\n");
}
