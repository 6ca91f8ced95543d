import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import type { NotYet, PageArgs } from "../../common/page-api.ts";
import { isControl } from "../aria/roles.ts";
import { isDisabled } from "../aria/states.ts";
import type { Pass } from "../dom/pass.ts";
import { shadowOf } from "../dom/tree.ts";
import { action } from "./action.ts";
import { dispatchInputAndChange } from "./fill.ts";
import { disabled } from "./not-yet.ts";

let input: HTMLInputElement | undefined;
let staged: { name: string; type: string; parts: Uint8Array<ArrayBuffer>[] }[] = [];

const isFileInput = (element: unknown): element is HTMLInputElement =>
  element instanceof HTMLInputElement && element.type === "file";

export function chooseFileInput(element: Element, pass: Pass): boolean | NotYet {
  const inside = isControl(element) ? [] : [...(shadowOf(element) ?? element).querySelectorAll("input[type=file]")];
  const found = [element, element.closest("label")?.control, inside.length === 1 && inside[0]].find(isFileInput);
  if (found && isDisabled(found)) return disabled(found, pass);
  useFileInput(found);
  return found !== undefined;
}

export function useFileInput(element: unknown): void {
  input = isFileInput(element) ? element : undefined;
  staged = [];
}

/** A file arrives in several messages, because a port limits the size of each. */
export function stageFile({ index, name, type, base64 }: PageArgs<"stageFile">): void {
  staged[index] ??= { name, type, parts: [] };
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  staged[index].parts.push(bytes);
}

/** Assigning `files` needs no access to file URLs, which a real install does not have. */
export function giveFiles(): void {
  const files = staged.map(({ name, type, parts }) => new File(parts, name, { type }));
  const receiver = input;
  useFileInput(undefined);
  if (!receiver)
    throw new TabreinError("not_found", "the file input has left the page", "take a snapshot, and try again");
  if (files.length > 1 && !receiver.multiple)
    throw new TabreinError(
      "invalid_params",
      `the input takes one file, not ${files.length}`,
      "upload them one at a time",
    );
  const refused = files.find((file) => !accepts(receiver.accept, file));
  if (refused)
    throw new TabreinError(
      "value_rejected",
      `the input accepts ${quote(receiver.accept, 120)}, and ${quote(refused.name, 80)} is not that`,
      "nothing was changed; give a file of that type",
    );
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  action.begin(undefined);
  receiver.files = transfer.files;
  dispatchInputAndChange(receiver);
}

function accepts(accept: string, { name, type }: File): boolean {
  const kinds = accept
    .toLowerCase()
    .split(",")
    .map((kind) => kind.trim())
    .filter((kind) => /^\.|\//.test(kind));
  const fits = (kind: string): boolean =>
    kind.startsWith(".")
      ? name.toLowerCase().endsWith(kind)
      : type === "" || kind === "*/*" || type === kind || (kind.endsWith("/*") && type.startsWith(kind.slice(0, -1)));
  return kinds.length === 0 || kinds.some(fits);
}
