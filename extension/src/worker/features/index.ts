import { announcements } from "./announcements.ts";
import { consoleCapture } from "./capture/console.ts";
import { traceCapture } from "./capture/trace.ts";
import { trafficCapture } from "./capture/traffic.ts";
import { pageCopies } from "./clipboard.ts";
import { customControls } from "./custom-controls.ts";
import { dialogs } from "./dialogs.ts";
import { emulation } from "./emulation.ts";
import { recorder } from "./flows/recording.ts";
import { logDecisions } from "./log/decisions.ts";
import { pageWork } from "./page-work.ts";
import { PERSON_FEATURES } from "./person/index.ts";
import { holdsEveryAgent } from "./person/user-control.ts";
import { privateOrigins } from "./private-origins.ts";
import { prompts } from "./prompts.ts";
import { clearUnusedProxy, proxyOf } from "./proxy.ts";
import { blockedNotes } from "./requests/blocked-notes.ts";
import { sockets } from "./requests/sockets.ts";
import { requestWatch } from "./requests/watch.ts";
import type { Services } from "./services.ts";
import type { TabFeature } from "./tab-feature.ts";
import { fileChoosers, tabReports } from "./tab-reports.ts";
import { overlay } from "./ui/overlay.ts";
import { resumeVideo } from "./video/videos.ts";

const TAB_FEATURES: TabFeature[] = [
  consoleCapture,
  trafficCapture,
  traceCapture,
  announcements,
  customControls,
  dialogs,
  prompts,
  pageWork,
  pageCopies,
  emulation,
  fileChoosers,
  tabReports,
  privateOrigins,
  recorder,
  overlay,
  ...PERSON_FEATURES,
  requestWatch,
  blockedNotes,
  sockets,
  resumeVideo,
];

/** It has to be called before the sessions of an earlier worker are restored. */
export function startFeatures(services: Services): void {
  const { sessions } = services;
  logDecisions(services);
  sessions.events.on("lease", (lease, session) => {
    for (const feature of TAB_FEATURES)
      feature.start({ session, lease, tab: lease.tab, services, isRestored: sessions.isRestoring });
  });
  sessions.events.on("ended", (session, reason, waitFor) => {
    if (holdsEveryAgent(session) && (reason === "stopped" || reason === "owner_gone")) services.consent.stopAgents([]);
    if (proxyOf.get(session)) waitFor(clearUnusedProxy(sessions));
  });
}
