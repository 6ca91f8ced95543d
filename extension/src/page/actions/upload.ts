import { TabreinError } from "#protocol/errors.ts";
import { quote } from "#protocol/text.ts";
import { TIMES } from "#protocol/times.ts";
import type { Point } from "../../common/input.ts";
import { isNotYet, type NotYet, type PageArgs, type StepValue } from "../../common/page-api.ts";
import type { Turn } from "../../common/routine.ts";
import { isControl, roleOf } from "../aria/roles.ts";
import { isDisabled } from "../aria/states.ts";
import { changes } from "../dom/changes.ts";
import { mainWorld } from "../dom/main-world.ts";
import { type Pass, styleOf } from "../dom/pass.ts";
import { closest, elementAt, enclosing, shadowOf } from "../dom/tree.ts";
import { action } from "./action.ts";
import { aim } from "./aim.ts";
import { dispatchInputAndChange } from "./field.ts";
import { awaited, byScript, reaction } from "./moves.ts";
import { disabled } from "./not-yet.ts";
import { type Moves, routine } from "./routine.ts";

let input: HTMLInputElement | undefined;
let staged: { name: string; type: string; path?: string; parts: Uint8Array<ArrayBuffer>[] }[] = [];

/** For an `upload` that is under way: whether the page has asked for its files with a picker, and why it got none. */
let picker: { isAsked: boolean; refusal?: TabreinError } | undefined;

const isFileInput = (element: unknown): element is HTMLInputElement =>
  element instanceof HTMLInputElement && element.type === "file";

export function chooseFileInput(element: Element, pass: Pass): StepValue<"chooseFileInput"> | NotYet {
  const inside = isControl(element) ? [] : [...(shadowOf(element) ?? element).querySelectorAll("input[type=file]")];
  const found = [element, enclosing(element, "label")?.control, inside.length === 1 && inside[0]].find(isFileInput);
  if (found && isDisabled(found)) return disabled(found, pass);
  useFileInput(found);
  picker = found ? undefined : { isAsked: false };
  if (found) return "input";
  const isButton = closest(element, (outer) => /^(?:button|link|menuitem)$/.test(roleOf(outer))) !== undefined;
  return isButton || styleOf(element, pass).cursor === "pointer" ? "button" : "other";
}

export function useFileInput(element: unknown): void {
  input = isFileInput(element) ? element : undefined;
}

export function takeStagedFiles(): File[] {
  return staged.splice(0).map(({ name, type, parts }) => new File(parts, name, { type }));
}

export function dropFiles(zone: Element): Promise<Turn<boolean> | NotYet> {
  return routine.begin(zone, drop(zone), {
    step: "upload",
    replacesLast: true,
    typed: { param: "file", label: "file", isEmpty: false },
  });
}

/** A real drop needs files on the browser's disk, so the page gets the events of one. */
async function* drop(zone: Element): Moves<boolean> {
  const dataTransfer = new DataTransfer();
  for (const { name, type, parts } of staged) dataTransfer.items.add(new File(parts, name, { type }));
  let point = { x: 0, y: 0 };
  const send = (type: string): boolean => {
    const init = { dataTransfer, clientX: point.x, clientY: point.y, bubbles: true, cancelable: true, composed: true };
    return !(elementAt(point.x, point.y) ?? zone).dispatchEvent(new DragEvent(type, init));
  };
  yield async (pass) => {
    const found = (await aim(zone, { purpose: "drop" }, pass)) as Point | NotYet;
    if (isNotYet(found)) return found;
    point = found;
    action.begin(zone);
    send("dragenter");
    send("dragover");
    return { kind: "none" };
  };
  // A zone may appear over the element only now.
  await reaction();
  send("dragenter");
  // A page may cancel every drop, only to keep the browser from opening the file.
  const isCancelledEverywhere = !document.documentElement.dispatchEvent(
    new DragEvent("dragover", { dataTransfer, bubbles: true, cancelable: true }),
  );
  if (!send("dragover")) {
    send("dragleave");
    return false;
  }
  await reaction();
  const before = changes.count;
  let isTaken = false;
  routine.assume(true);
  yield byScript(zone, () => {
    isTaken = send("drop");
  });
  const hasChanged = (): boolean => changes.count > before;
  if (yield* awaited(hasChanged, isCancelledEverywhere ? TIMES.silence : TIMES.reflex)) return true;
  if (isTaken && !isCancelledEverywhere)
    routine.note("the page took the drop, but shows no change that could be checked");
  return isTaken && !isCancelledEverywhere;
}

/** A file arrives in several messages, because a port limits the size of each. */
export function stageFile({ index, name, type, path, base64, isFirst }: PageArgs<"stageFile">): void {
  if (isFirst) staged = [];
  staged[index] ??= { name, type, path, parts: [] };
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  staged[index].parts.push(bytes);
}

/** Why the staged files are not what was asked for. */
function mismatch(wanted: unknown): TabreinError | undefined {
  const isFolder = staged.some(({ path }) => path !== undefined);
  if (isFolder && wanted !== "folder")
    return new TabreinError(
      "invalid_params",
      "the page asks for files, not for a folder",
      "name each file with its own --file",
    );
  if (wanted === "folder" && staged.some(({ path }) => path === undefined))
    return new TabreinError("invalid_params", "the page asks for a folder, not for files", "name the folder");
  if (wanted !== "file" || staged.length === 1) return undefined;
  return new TabreinError(
    "invalid_params",
    `the page takes one file, not ${staged.length}`,
    "upload them one at a time",
  );
}

/** Takes the staged files, and shows them to `main-world/file-pickers.ts`. */
function handOver(): DataTransfer {
  const transfer = new DataTransfer();
  transfer.setData("text/plain", JSON.stringify(staged.map(({ path }) => path)));
  for (const file of takeStagedFiles()) transfer.items.add(file);
  mainWorld.send("files", transfer);
  return transfer;
}

export function listenForPickers(signal: AbortSignal): void {
  mainWorld.on("pick-files", signal, (event, wanted) => {
    if (!picker || picker.isAsked || staged.length === 0) return;
    picker = { isAsked: true, refusal: mismatch(wanted) };
    if (picker.refusal) return;
    event.preventDefault();
    handOver();
  });
}

/** Whether the page has taken the files with a picker. */
export function hasPickedFiles(): boolean {
  if (picker?.refusal) throw picker.refusal;
  return picker?.isAsked === true;
}

export function endUpload(): void {
  picker = undefined;
}

/** Assigning `files` needs no access to file URLs, which a real install does not have. */
export function giveFiles(): void {
  const receiver = input;
  useFileInput(undefined);
  if (!receiver)
    throw new TabreinError("not_found", "the file input has left the page", "take a snapshot, and try again");
  const refusal = mismatch(receiver.webkitdirectory ? "folder" : receiver.multiple ? "files" : "file");
  if (refusal) throw refusal;
  const { files } = handOver();
  const refused = [...files].find((file) => !receiver.webkitdirectory && !accepts(receiver.accept, file));
  if (refused)
    throw new TabreinError(
      "value_rejected",
      `the input accepts ${quote(receiver.accept, 120)}, and ${quote(refused.name, 80)} is not that`,
      "nothing was changed; give a file of that type",
    );
  action.begin(undefined);
  receiver.files = files;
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
