import type { AnyCommand } from "../command.ts";
import { copy, paste } from "./clipboard.ts";
import { doSteps } from "./do.ts";
import { download, upload } from "./files.ts";
import { flowRun, recordStart, recordStop } from "./flows.ts";
import { check, fill, fillForm, press, select, type, uncheck } from "./forms.ts";
import { get } from "./get.ts";
import { audit, consoleLog, locators, network, pdf, traceStart, traceStop } from "./inspecting.ts";
import { navigate, navigateBack, navigateForward, reload, waitForNavigation } from "./navigation.ts";
import { comments, requestHelp } from "./person.ts";
import { click, drag, hover, scroll } from "./pointer.ts";
import {
  append,
  fetch,
  note,
  read,
  redditListing,
  redditSearch,
  redditSubreddits,
  redditThread,
  sources,
} from "./research.ts";
import { routeAdd, routeClear, routeList } from "./routes.ts";
import { run } from "./run.ts";
import { evaluate, find, getHtml, resize, screenshot, snapshot } from "./seeing.ts";
import { askSites, open, sessionList, sessionStart, sessionStop, sessionStopAll } from "./session.ts";
import { cookies, emulate, proxyClear, proxySet, storage } from "./state.ts";
import { browsers, cancel, log, metricsExport, metricsSummary, ping, status, waitMs } from "./system.ts";
import { table } from "./table.ts";
import { tabBorrow, tabClose, tabCreate, tabGroup, tabList, tabReturn, tabSelect, tabUngroup } from "./tabs.ts";
import { videoStart, videoStop } from "./video.ts";
import { assert, waitFor } from "./waiting.ts";

/** Every command, in the order and under the headings of the help and the reference. */
export const COMMAND_GROUPS = {
  "Sessions and tabs": [
    open,
    sessionStart,
    askSites,
    sessionStop,
    sessionStopAll,
    sessionList,
    tabList,
    tabCreate,
    tabSelect,
    tabClose,
    tabBorrow,
    tabReturn,
    tabGroup,
    tabUngroup,
  ],
  Navigating: [navigate, navigateBack, navigateForward, reload, waitForNavigation],
  Seeing: [snapshot, find, get, screenshot, getHtml, evaluate, resize],
  Acting: [
    doSteps,
    click,
    hover,
    fill,
    fillForm,
    type,
    press,
    paste,
    copy,
    select,
    check,
    uncheck,
    drag,
    scroll,
    upload,
    download,
  ],
  "Person and agent": [requestHelp, comments],
  Checking: [assert, waitFor, waitMs],
  Research: [read, table, note, append, sources, fetch, redditSubreddits, redditSearch, redditListing, redditThread],
  Flows: [run, flowRun, recordStart, recordStop, locators],
  Inspecting: [consoleLog, network, audit, pdf, traceStart, traceStop, videoStart, videoStop],
  State: [cookies, storage, emulate, routeAdd, routeList, routeClear, proxySet, proxyClear],
  Housekeeping: [status, browsers, log, metricsSummary, metricsExport, ping, cancel],
} satisfies Record<string, AnyCommand[]>;

export const COMMANDS: AnyCommand[] = Object.values(COMMAND_GROUPS).flat();
