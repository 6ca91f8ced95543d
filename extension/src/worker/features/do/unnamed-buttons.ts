/** What `submit` and `confirm` press. The agent has not seen the button, so whatever is in doubt stops the steps. */
import type { Button, OpenDialog, SubmitButtons } from "#protocol/commands/get.ts";
import { TabreinError } from "#protocol/errors.ts";
import { describeElement } from "#protocol/target.ts";
import { quote } from "#protocol/text.ts";

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

const YES = /^(?:yes\b.*|ok|okay|confirm|continue|proceed)$/i;
const NO = /^(?:cancel|no)$/i;

const MAX_QUESTION = 200;

/** A question says something new with this many words more than the last one told, or twice as many others. */
const MIN_MORE_WORDS = 3;

function undecided(message: string, buttons: Button[]): TabreinError {
  const named = buttons.slice(-6).map(describeElement).join(", ");
  return new TabreinError(
    buttons[1] ? "ambiguous_target" : "not_found",
    message,
    named ? `click the one that you mean: ${named}` : "name the button",
  );
}

const echoes = ({ name }: Button, clicked: string): boolean => wordsOf(clicked).includes(wordsOf(name)[0] ?? "");

/** A red one may delete what was edited. It is meant only if its verb has opened the form, as in `Deny Reason=… submit`. */
export function submitButton(found: SubmitButtons | null, clicked: string): Button {
  if (found?.main && (!found.main.is_red || echoes(found.main, clicked))) return found.main;
  if (found?.buttons[0]) throw undecided("the page does not show which button submits", found.buttons);
  throw undecided("there is no dialog or form to submit, and the page may save each field at once", []);
}

export interface Answer {
  button: Button;
  question: string;
}

/** The yes of a question with two answers. An offer, or a warning that more would go, has other words than the click had. */
function yesAmong(buttons: Button[], clicked: string): Button | undefined {
  const hasNo = buttons.some(({ name }) => NO.test(name));
  const saysYes = (button: Button): boolean =>
    hasNo
      ? YES.test(button.name) || echoes(button, clicked) || (button.is_red && wordsOf(button.name).length === 1)
      : /^yes\b/i.test(button.name) || wordsOf(button.name).join() === wordsOf(clicked).join();
  const [yes, another] = buttons.filter((button) => !NO.test(button.name) && saysYes(button));
  return buttons.length === 2 && !another ? yes : undefined;
}

/** For what a step has asked. A dialog that was open before asks only with a button that it did not have. */
export function answerTo(now: OpenDialog[], before: OpenDialog[], clicked: string): Answer | undefined {
  const isNew = ({ name }: Button, { title, is_inline: isInline }: OpenDialog): boolean =>
    !before.some((was) => (isInline || was.title === title) && was.buttons.some((each) => each.name === name));
  const mayAsk = (dialog: OpenDialog): boolean =>
    dialog.is_inline
      ? dialog.buttons.some((button) => isNew(button, dialog) && button === yesAmong(dialog.buttons, clicked))
      : before.every(({ title }) => title !== dialog.title) || dialog.buttons.some((button) => isNew(button, dialog));
  const dialog = now.findLast(mayAsk);
  if (!dialog) return undefined;
  const button = yesAmong(dialog.buttons, clicked);
  if (button && isNew(button, dialog) && !dialog.has_empty_field && !dialog.is_inline)
    return { button, question: dialog.text };
  throw undecided(`${quote(dialog.title, 60)} is no plain question in a dialog, so it was left open`, dialog.buttons);
}

/** The agent is told what it has agreed to, but not the same for each record. */
export class Questions {
  readonly #told = new Set<string>();
  #lastLength = 0;

  remarkOn({ button, question }: Answer): string | undefined {
    const isNew = (word: string): boolean => !this.#told.has(word);
    const words = wordsOf(question);
    const saysMore =
      words.length >= this.#lastLength + MIN_MORE_WORDS || words.filter(isNew).length >= 2 * MIN_MORE_WORDS;
    if (!isNew(button.name) && !saysMore) return undefined;
    for (const each of [button.name, ...words]) this.#told.add(each);
    this.#lastLength = words.length;
    return `${quote(button.name, 40)} to ${quote(question, MAX_QUESTION)}`;
  }
}
