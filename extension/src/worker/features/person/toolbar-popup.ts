import { TabreinError } from "#protocol/errors.ts";
import type { Progress } from "../../base/progress.ts";
import { isPopupOpen } from "../../sessions/front-tab.ts";
import { isActive } from "./in-front.ts";

const CHECK_MS = 100;

/** A click in the tab that the person is looking at would close the popup, perhaps as they reach for Stop. */
export async function untilPopupIsSafe(tabId: number, progress: Progress): Promise<void> {
  if (!(await isPopupOpen()) || !(await isActive(tabId))) return;
  await progress.waitForPerson(
    untilPopupCloses(progress),
    () =>
      new TabreinError(
        "user_in_control",
        "the person has Tabrein's popup open over this tab",
        "nothing was done; wait, then try again",
      ),
  );
}

/** Its port would not tell: the popup connects only once it has loaded, and may close before that. */
async function untilPopupCloses(progress: Progress): Promise<void> {
  while (await isPopupOpen()) await progress.sleep(CHECK_MS);
}
