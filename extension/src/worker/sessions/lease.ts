import type { Protocol } from "devtools-protocol";
import type { Emulation } from "#protocol/commands/state.ts";
import { TabreinError } from "#protocol/errors.ts";
import { BLANK, bareUrl } from "#protocol/url.ts";
import type { HoldKind } from "../../common/ui-messages.ts";
import type { Recording } from "../flows/recording.ts";
import { randomHex } from "../link/identity.ts";

/** One session's exclusive right to one tab. It is plain data, so that it outlives the worker. */
export interface Lease {
  tabId: number;
  targetId: string;
  /** Whose tab it is. The session's own closes with it, and the person's stays. */
  owner: "agent" | "person";
  /** Tells the page script when it has passed to another session. */
  key: string;
  url: string;
  /** Counts the changes that were seen in the tab, across its documents. */
  version: number;
  hold?: HoldKind;
  /** The browser has unloaded the tab, which ends the lease. */
  discarded?: boolean;
  recording?: Recording;
  emulation?: Emulation;
  /** Where a borrowed tab was before it was moved. */
  home?: Pick<chrome.tabs.Tab, "windowId" | "index" | "pinned" | "groupId" | "active">;
  viewport?: Protocol.Emulation.SetDeviceMetricsOverrideRequest;
}

export async function targetIds(): Promise<Map<number | undefined, string>> {
  const targets = await chrome.debugger.getTargets();
  return new Map(targets.filter(({ type }) => type === "page").map(({ tabId, id }) => [tabId, id]));
}

export function newLease(tabId: number, targetId: string, owner: Lease["owner"], url: string | undefined): Lease {
  return { tabId, targetId, owner, key: randomHex(12), url: url || BLANK, version: 0 };
}

export function goneError({ tabId, targetId, url, discarded }: Lease): TabreinError {
  return new TabreinError(
    "tab_gone",
    `tab ${tabId} ${discarded ? "was discarded by the browser, to save memory" : "was closed, or has gone back to the person"}`,
    "`tab list` shows what is left; go on with `tab select` or `tab create`, or start a new session",
    {
      tab_id: tabId,
      target_id: targetId,
      last_url: bareUrl(url),
    },
  );
}
