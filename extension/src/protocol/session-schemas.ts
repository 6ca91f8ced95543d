import { z } from "zod";
import { PROFILE_NAMES } from "./profiles.ts";
import { OwnText } from "./secrecy.ts";

export const Mode = z.enum(["isolated", "group", "attach"]);
export type Mode = z.output<typeof Mode>;

export const Started = z.object({
  session_id: OwnText,
  browser_instance_id: OwnText,
  mode: Mode,
  profile: z.enum(PROFILE_NAMES),
  agent_window_id: z.int().nullable(),
  attached_tab_id: z.int().nullable(),
  tab_id: z.int().nullable().describe("The current tab."),
});
export type Started = z.output<typeof Started>;

export const SessionInfo = Started.extend({
  client: z.string(),
  owned: z.boolean(),
  tab_ids: z.array(z.int()),
  url: z.string().nullable().describe("The current tab's address, without its query."),
  user_in_control: z.boolean(),
  binding: z.enum(["bound", "tab_gone"]),
  started_at: OwnText,
});
export type SessionInfo = z.output<typeof SessionInfo>;
