import type { Snapshot } from "./commands/seeing.ts";
import type { SnapshotDelta } from "./schemas.ts";

export const NO_DELTA: SnapshotDelta = { status: "delta_unavailable", text: "", removed_refs: [] };

/** A look at what is new, as an action's result has it. */
export function asDelta({ snapshot_kind: kind, text, removed_refs }: Snapshot): SnapshotDelta {
  return { status: kind === "full" ? "full_required" : text ? "available" : "unchanged", text, removed_refs };
}
