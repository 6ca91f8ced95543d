/** The tab group that marks a borrowed tab in the tab strip. It neither moves the tab nor outlasts the lease. */
import { TabreinError } from "#protocol/errors.ts";
import type { Lease } from "./lease.ts";
import { storedState } from "./stored-state.ts";
import { editTabs } from "./tab-edits.ts";

const agentGroup = storedState<number>("borrowedGroup");

async function checkNotArranged(lease: Lease): Promise<chrome.tabs.Tab> {
  const tab = await chrome.tabs.get(lease.tab.id).catch(() => Promise.reject(lease.goneError()));
  if (tab.pinned || (tab.groupId >= 0 && tab.groupId !== agentGroup.get(lease)))
    throw new TabreinError(
      "permission_denied",
      `tab ${lease.tab.id} is borrowed, and the person has ${tab.pinned ? "pinned it" : "put it into a group"}`,
      "leave it where it is",
    );
  return tab;
}

export async function groupBorrowed(lease: Lease): Promise<number> {
  const { groupId, windowId } = await checkNotArranged(lease);
  if (groupId >= 0) return groupId;
  const created = await editTabs(() => chrome.tabs.group({ tabIds: lease.tab.id, createProperties: { windowId } }));
  agentGroup.set(lease, created);
  return created;
}

/** A tab that the person has pinned or grouped stays as it is, and only its overlay tells. */
export async function markBorrowed(lease: Lease): Promise<void> {
  await groupBorrowed(lease)
    .then((groupId) => editTabs(() => chrome.tabGroups.update(groupId, { title: "Tabrein", color: "purple" })))
    .catch(() => {});
}

export async function ungroupBorrowed(lease: Lease): Promise<void> {
  await checkNotArranged(lease);
  await leaveAgentGroup(lease);
}

/** The tabs that the person has opened from it have joined the group, and leave it too. */
export async function leaveAgentGroup(lease: Lease): Promise<void> {
  const groupId = agentGroup.get(lease);
  const [first, ...rest] =
    groupId === undefined ? [] : (await chrome.tabs.query({ groupId })).flatMap(({ id }) => id ?? []);
  if (first !== undefined) await editTabs(() => chrome.tabs.ungroup([first, ...rest])).catch(() => {});
}
