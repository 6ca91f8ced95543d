import { TIMES } from "#protocol/times.ts";
import { followWork } from "../../page/main-world/follow-work.ts";
import { watchValueReads } from "../../page/main-world/value-reads.ts";
import { workOf } from "../actions/work.ts";
import { MainWorldScript } from "../cdp/main-world-script.ts";
import { tabFeature } from "./tab-feature.ts";

/** Has each document of the tab tell what its timers and requests are for, and whether it reads what is typed. */
export const pageWork = tabFeature(({ tab }) => {
  workOf(tab);
  const sources = [tab.frames.sourceOf("work", followWork, TIMES), tab.frames.sourceOf("reads", watchValueReads)];
  new MainWorldScript(tab, sources.join(";")).want(true);
});
