import { hasCode, TabreinError } from "#protocol/errors.ts";
import type { ElementSummary, Target } from "#protocol/target.ts";
import { isNotYet, type StepValue } from "../../../common/page-api.ts";
import { plainClick } from "../../actions/click.ts";
import type { TabContext } from "../../actions/context.ts";
import { followIfReadOnly } from "../../actions/follow.ts";
import { checkRefs, takeStep, tryStep } from "../../actions/locate.ts";
import { settle } from "../../actions/settle.ts";
import { untilReady } from "../../actions/work.ts";

const CLICK_PARAMS = { page_update: "none", dialog: "dismiss" } as const;

interface Control extends StepValue<"pagerState"> {
  element: ElementSummary;
  /** Names it on this page. */
  target: Target;
}

/** A ref does not outlast its page, so this is what its element is known by on the next ones. */
interface Description {
  element: ElementSummary;
  locators: Target[];
  /** Its place among the controls with its role and name, as with a pager above and one below. */
  place: number;
  twins: number;
}

/** The control that turns a table's pages, on each of them. */
export class Pager {
  readonly #given: Target;
  #description: Description | undefined;

  constructor(target: Target) {
    this.#given = target;
  }

  /** The control on the page as it is now. It is `lost` when it cannot be told whether it is still there. */
  async find(context: TabContext): Promise<Target | "gone" | "lost" | "disabled"> {
    const known = this.#description;
    const control = known ? await findAgain(known, context) : await findOne(this.#given, context);
    if (!control && !known) await checkRefs(this.#given, context);
    if (!control || control === "lost") return control ?? "gone";
    if (this.#given.ref) this.#description ??= await describe(control.element, context);
    return control.isEnabled ? control.target : "disabled";
  }

  /** Clicks as `click` does. `beforeInput` is called unless the session only follows a link or opens an expander. */
  async click(target: Target, beforeInput: () => void, context: TabContext): Promise<void> {
    await untilReady(context);
    if (await followIfReadOnly(target, CLICK_PARAMS, context)) return;
    beforeInput();
    await settle(await plainClick(context, target), CLICK_PARAMS, context);
  }
}

async function controlAt(target: Target, context: TabContext): Promise<Control | undefined> {
  const found = await tryStep(context, target, "pagerState", null);
  return found && !isNotYet(found.value) ? { ...found.value, element: found.element, target } : undefined;
}

/** Every control that a target matches, with the error that says so if there are several. */
async function matchesOf(target: Target, context: TabContext): Promise<{ controls: Control[]; error?: TabreinError }> {
  try {
    return { controls: [(await controlAt(target, context)) ?? []].flat() };
  } catch (error) {
    if (!(error instanceof TabreinError) || error.code !== "ambiguous_target") throw error;
    const controls: Control[] = [];
    for (const { ref } of error.data.matches as ElementSummary[])
      controls.push(...(ref ? [(await controlAt({ ref }, context)) ?? []].flat() : []));
    return { controls, error };
  }
}

/** Several matches are one control if they all link to the same address. */
async function findOne(target: Target, context: TabContext): Promise<Control | undefined> {
  const { controls, error } = await matchesOf(target, context);
  const [first] = controls;
  if (error && !(first?.url && controls.every(({ url }) => url === first.url))) throw error;
  return first;
}

async function twinsOf({ role, name }: ElementSummary, context: TabContext): Promise<Control[]> {
  if (name === "") return [];
  return (await matchesOf(role === "generic" ? { text: name, exact: true } : { role, name, exact: true }, context))
    .controls;
}

async function describe(element: ElementSummary, context: TabContext): Promise<Description> {
  const twins = await twinsOf(element, context);
  const { value: locators } = await takeStep(context, { ref: element.ref }, "locators", null);
  return {
    element,
    // Without a name to check, another control could have taken its position.
    locators: locators.filter(({ css }) => element.name !== "" || !css?.includes(":nth-")),
    place: twins.findIndex((twin) => twin.element.ref === element.ref),
    twins: twins.length,
  };
}

async function findAgain(known: Description, context: TabContext): Promise<Control | "lost" | undefined> {
  const { element, locators } = known;
  const kindOf = ({ role, name }: ElementSummary): string => `${role} ${name.replace(/\p{Nd}+/gu, "")}`;
  for (const target of [{ ref: element.ref }, ...locators]) {
    const control = await controlAt(target, context).catch((error) => {
      if (!hasCode(error, "stale_ref") && !hasCode(error, "ambiguous_target")) throw error;
    });
    if (control && kindOf(control.element) === kindOf(element)) return control;
  }
  const twins = await twinsOf(element, context);
  if (known.place < 0 || /\p{Nd}/u.test(element.name)) return "lost";
  return twins.length === known.twins ? twins[known.place] : twins.length > 0 ? "lost" : undefined;
}
