/** What `submit` and `confirm` press. The agent has not seen the button, so whatever is in doubt stops the steps. */
import type { OpenDialog, SubmitButtons } from "#protocol/commands/get.ts";
import { TabreinError } from "#protocol/errors.ts";
import { describeElement, type ElementSummary } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

const YES = /^(?:yes\b.*|ok|okay|confirm|continue|proceed)$/i;

const MAX_QUESTION = 200;

/** A question with this many words that no earlier one had says something new. With fewer, it names another record. */
const MIN_NEW_WORDS = 5;

function undecided(message: string, buttons: ElementSummary[]): TabreinError {
  const hint = buttons[0]
    ? `click the one that you mean: ${buttons.map(describeElement).join(", ")}`
    : "name the button";
  return new TabreinError(buttons[1] ? "ambiguous_target" : "not_found", message, hint);
}

export function submitButton(found: SubmitButtons | null): ElementSummary {
  if (found?.main) return found.main;
  if (found?.buttons[0]) throw undecided("the page does not show which button submits", found.buttons);
  throw undecided("there is no dialog or form to submit, and the page may save each field at once", []);
}

export interface Answer {
  button: ElementSummary;
  question: string;
}

/**
 * The yes to a dialog that a step has opened: a plain one, a red one, or one that begins with a word of what was clicked.
 * So an offer that has come in the place of the question is not accepted.
 */
export function answerTo(now: OpenDialog[], before: OpenDialog[], clicked: string): Answer | undefined {
  const dialog = now.findLast(({ title }) => before.every((earlier) => earlier.title !== title));
  if (!dialog) return undefined;
  const { buttons, text, is_question: isQuestion, is_warning: isWarning } = dialog;
  const saysYes = ({ name }: ElementSummary): boolean =>
    isWarning || YES.test(name) || wordsOf(clicked).includes(wordsOf(name)[0] ?? "");
  const [button, another] = buttons.filter(saysYes);
  if (isQuestion && button && !another) return { button, question: text };
  throw undecided(`the dialog ${quote(dialog.title, 60)} wants more than a yes, so it was left open`, buttons);
}

/** The agent is told what it has agreed to, but not the same for each record. */
export class Questions {
  readonly #told = new Set<string>();

  remarkOn({ button, question }: Answer): string | undefined {
    const isNew = (word: string): boolean => !this.#told.has(word);
    const words = wordsOf(question);
    if (!isNew(button.name) && words.filter(isNew).length < MIN_NEW_WORDS) return undefined;
    for (const each of [button.name, ...words]) this.#told.add(each);
    return `${quote(button.name, 40)} to ${quote(question, MAX_QUESTION)}`;
  }
}
