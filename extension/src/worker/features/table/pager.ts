import { hasCode, TabreinError } from "#protocol/errors.ts";
import type { ElementSummary, Target } from "#protocol/target.ts";
import { isNotYet } from "../../../common/page-api.ts";
import { plainClick } from "../../actions/click.ts";
import type { TabContext } from "../../actions/context.ts";
import { followIfReadOnly } from "../../actions/follow.ts";
import { checkRefs, type Found, takeStep, tryStep } from "../../actions/locate.ts";
import { settle } from "../../actions/settle.ts";

const CLICK_PARAMS = { page_update: "none", dialog: "dismiss" } as const;

/** The control that turns a table's pages, on each of them. */
export class Pager {
  readonly #given: Target;
  /** A ref does not outlast its page, so its element is then looked for as a recorded flow would. */
  #first: { element: ElementSummary; locators: Target[] } | undefined;

  constructor(target: Target) {
    this.#given = target;
  }

  /** The control on the page as it is now. */
  async find(context: TabContext): Promise<Target | "gone" | "disabled"> {
    const found = this.#first ? await this.#findAgain(this.#first, context) : await findOne(this.#given, context);
    if (!found && !this.#first) checkRefs(this.#given, context);
    if (!found) return "gone";
    const target = { ref: found.element.ref };
    if (this.#given.ref && !this.#first)
      this.#first = { element: found.element, locators: (await takeStep(context, target, "locators", null)).value };
    if (!found.value) return "disabled";
    return this.#given.ref || found.isOneOfSeveral ? target : this.#given;
  }

  /** Clicks as `click` does. `beforeInput` is called unless the session only follows a link or opens an expander. */
  async click(target: Target, beforeInput: () => void, context: TabContext): Promise<void> {
    if (await followIfReadOnly(target, CLICK_PARAMS, context)) return;
    beforeInput();
    await settle(await plainClick(context, target), CLICK_PARAMS, context);
  }

  async #findAgain(
    { element, locators }: { element: ElementSummary; locators: Target[] },
    context: TabContext,
  ): Promise<Control | undefined> {
    const kindOf = ({ role, name }: ElementSummary): string => `${role} ${name.replace(/\p{Nd}+/gu, "")}`;
    for (const target of [this.#given, ...locators]) {
      const found = await findOne(target, context).catch((error) => {
        if (!hasCode(error, "stale_ref") && !hasCode(error, "ambiguous_target")) throw error;
      });
      if (found && kindOf(found.element) === kindOf(element)) return found;
    }
    return undefined;
  }
}

/** Its value says whether it can be used. */
type Control = Found<boolean> & { isOneOfSeveral?: boolean };

/** Pagers above and below a table are one control, if they link to the same address. */
async function findOne(target: Target, context: TabContext): Promise<Control | undefined> {
  try {
    const found = await tryStep(context, target, "canTurnPage", null);
    return found && { ...found, value: found.value === true };
  } catch (error) {
    if (!(error instanceof TabreinError) || error.data.match_count !== 2) throw error;
    const matches = error.data.matches as ElementSummary[];
    const urls: (string | undefined)[] = [];
    for (const { ref } of matches) {
      const action = ref ? (await tryStep(context, { ref }, "followAction", null))?.value : undefined;
      urls.push(action && !isNotYet(action) && "url" in action ? action.url : undefined);
    }
    const found = urls[0] && urls[0] === urls[1] ? await findOne({ ref: matches[0]?.ref }, context) : undefined;
    if (!found) throw error;
    return { ...found, isOneOfSeveral: true };
  }
}
