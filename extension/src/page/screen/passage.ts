/**
 * The screens that a `do` passes through, which the agent does not see. When it ends by saving something on such a screen,
 * what it has changed there says more than all of that screen would.
 */
import { changes } from "../dom/changes.ts";
import type { Pass } from "../dom/pass.ts";
import { modalOf } from "../structure/layers.ts";
import { type Baseline, shown } from "./baseline.ts";
import { compare } from "./compare.ts";
import type { News } from "./news.ts";
import { isLargePage } from "./reach.ts";
import { type Line, linesOf, textOf, UNBOUND_REF } from "./reading.ts";
import { changesOf, type Reply, type ReplyOptions } from "./reply.ts";
import { outlineTree } from "./walk.ts";

/** The present screen as it was on arrival, unless a reply has told of it since. */
let arrival: Baseline | undefined;
/** The agent has that screen, so the usual reply has only the changes, and their refs too. */
let isSeen = false;
let hadDialog = false;

const UNBOUND_REFS = new RegExp(`${UNBOUND_REF} ?`, "g");

/** Without refs, so that none is handed out or checked for a screen that nobody sees. */
const read = (pass: Pass): Line[] => linesOf(outlineTree({ standIn: UNBOUND_REF }, pass), pass);

function newsOn(screen: Baseline | undefined, lines: Line[]): News | undefined {
  const comparison = screen && compare(screen, { lines, isModal: false, reach: undefined });
  return comparison?.isAnotherScreen ? undefined : comparison?.news;
}

/** The only entry of a list is no row until there is a second. Without a ref, its words tell that it is the same. */
function pairReshaped({ changed, renewed, gone }: News): void {
  const added = [...changed].flatMap(([line, was]) => (was || renewed.has(line) || !line.node.row ? [] : line));
  const isGone = (was: Line): boolean => {
    const [line, another] = added.filter(({ node }) => node.words && node.words === was.node.words);
    if (!line || another || was.node.row || renewed.has(line)) return true;
    renewed.set(line, was);
    return false;
  };
  for (const [next, lines] of gone) gone.set(next, lines.filter(isGone));
}

/** Before each click or key of a `do`. Tells whether a dialog is open. */
export function notePassage(pass: Pass): boolean {
  hadDialog = modalOf(document, pass) !== undefined;
  if (isLargePage()) forgetPassage();
  else if (!hadDialog) {
    const lines = read(pass);
    if (newsOn(arrival, lines)) return false;
    for (const line of lines) line.isShown = true;
    isSeen = shown.baseline?.changeCount === changes.count && !shown.baseline.behind;
    arrival = { lines, behind: undefined, others: [], changeCount: changes.count, scrollCount: shown.scrollCount };
  }
  return hadDialog;
}

export function forgetPassage(): void {
  arrival = undefined;
}

/**
 * What has changed since the arrival, if the last step has closed a dialog or brought a toast, and has stayed on the screen.
 * `bound` is the present reading, with its refs.
 */
export function outcomeOfPassage(bound: Line[], options: ReplyOptions, pass: Pass): Reply | undefined {
  if (!arrival || isSeen || modalOf(document, pass) || isLargePage()) return undefined;
  const lines = read(pass);
  const news = newsOn(arrival, lines);
  if (!news || !(hadDialog || news.changed.keys().some(({ isPassing }) => isPassing))) return undefined;
  if (lines.length !== bound.length) return undefined;
  pairReshaped(news);
  // The next step is likely to be about what has changed, so that is printed with its refs. Of twins, either may be new.
  const twins = Map.groupBy(lines, textOf);
  for (const [at, line] of lines.entries())
    if (twins.get(textOf(line))?.length === 1) line.node = (bound[at] as Line).node;
  const reply = changesOf(lines, news, options, pass);
  if (reply.texts.length === 0) return undefined;
  for (const [at, text] of reply.texts.entries()) reply.texts[at] = text.replaceAll(UNBOUND_REFS, "");
  forgetPassage();
  reply.texts.push("(only the changes; `snapshot --screen` shows the screen)");
  return reply;
}
