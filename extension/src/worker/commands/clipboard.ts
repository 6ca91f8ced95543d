import { copy, paste } from "#protocol/commands/clipboard.ts";
import { TabreinError } from "#protocol/errors.ts";
import { refNumber } from "#protocol/target.ts";
import { framesWithTyping } from "../actions/click.ts";
import { settle } from "../actions/settle.ts";
import { copyFrom, pasteInto } from "../features/clipboard.ts";
import { handle } from "../pipeline/handler.ts";

export const pasteHandler = handle(paste, async (params, context) => {
  const { files = [], html: given } = params;
  let { text, target } = params;
  // With --file or --html alone, the first word on a command line is the target.
  if (!target && (files.length > 0 || given) && text !== undefined && refNumber(text) !== undefined)
    [text, target] = [undefined, { ref: text }];
  const [plain, html] = given === "" ? [undefined, text] : [text, given];
  if (!plain && !html && files.length === 0)
    throw new TabreinError(
      "invalid_params",
      "paste needs a text, --html or --file",
      "`press Ctrl+V` pastes what was copied",
    );
  const pasted = await pasteInto(context, target, { text: plain, html }, files);
  framesWithTyping.add(pasted.frame);
  return settle(pasted, params, context, { setsValue: true });
});

export const copyHandler = handle(copy, async (params, context) => {
  const copied = await copyFrom(context, params.target, false);
  if (!params.target && copied.text === "")
    throw new TabreinError("invalid_params", "nothing is selected", "give `copy` a target, whose whole text it copies");
  return { ...(await settle(copied, { page_update: "none" }, context)), text: copied.text };
});
