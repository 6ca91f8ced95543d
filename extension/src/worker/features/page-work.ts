import { TIMES } from "#protocol/times.ts";
import { followWork } from "../../page/main-world/follow-work.ts";
import { workOf } from "../actions/work.ts";
import { MainWorldScript } from "../cdp/main-world-script.ts";
import { tabFeature } from "./tab-feature.ts";

/** Has each document of the tab tell what its timers and requests are for. */
export const pageWork = tabFeature(({ tab }) => {
  workOf(tab);
  new MainWorldScript(tab, tab.frames.sourceOf("work", followWork, TIMES)).want(true);
});
