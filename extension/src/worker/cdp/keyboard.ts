import { TabreinError } from "#protocol/errors.ts";
import { plural } from "#protocol/text.ts";
import { type Chord, clipboardCommand, type Key, keyFor, type Modifier, namedKey } from "../../common/keys.ts";
import type { Progress } from "../base/progress.ts";
import type { CdpParams, TabDebugger } from "./debugger.ts";
import { wasDetached } from "./errors.ts";
import type { TabEmitter } from "./tab-events.ts";

export const IS_MAC = navigator.userAgent.includes("Macintosh");

const BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };

export function modifierBits(modifiers: Modifier[]): number {
  return modifiers.reduce((bits, modifier) => bits | BITS[modifier], 0);
}

/** The shortcuts that move the caret. With Shift, each selects instead. */
const MAC_MOVES: Record<string, string> = {
  "Meta+ArrowUp": "moveToBeginningOfDocument",
  "Meta+ArrowDown": "moveToEndOfDocument",
  "Meta+ArrowLeft": "moveToLeftEndOfLine",
  "Meta+ArrowRight": "moveToRightEndOfLine",
  "Meta+Home": "moveToBeginningOfDocument",
  "Meta+End": "moveToEndOfDocument",
  "Alt+ArrowLeft": "moveWordLeft",
  "Alt+ArrowRight": "moveWordRight",
  "Control+Home": "moveToBeginningOfDocument",
  "Control+End": "moveToEndOfDocument",
  "Control+ArrowLeft": "moveWordLeft",
  "Control+ArrowRight": "moveWordRight",
  "Control+ArrowUp": "moveParagraphBackward",
  "Control+ArrowDown": "moveParagraphForward",
};

/**
 * On macOS the system turns shortcuts into editing commands, and keys from CDP do not pass through it. Those with
 * Control do what they do on Linux and Windows, so that an agent or a flow need not know the platform.
 */
const MAC_COMMANDS: Record<string, string> = {
  ...MAC_MOVES,
  ...Object.fromEntries(
    Object.entries(MAC_MOVES).map(([keys, move]) => [keys.replace("+", "+Shift+"), `${move}AndModifySelection`]),
  ),
  "Meta+KeyA": "selectAll",
  "Meta+KeyZ": "undo",
  "Meta+Shift+KeyZ": "redo",
  "Meta+KeyY": "redo",
  "Meta+Backspace": "deleteToBeginningOfLine",
  "Alt+Backspace": "deleteWordBackward",
  "Alt+Delete": "deleteWordForward",
  "Control+KeyY": "redo",
  "Control+Backspace": "deleteWordBackward",
  "Control+Delete": "deleteWordForward",
};

/** A key's editing command replaces what the browser would do. This one does nothing, so the clipboard is left alone. */
const NO_COMMAND = "defaultParagraphSeparator";

type KeyEvent = CdpParams<"Input.dispatchKeyEvent">;

export function keyDown(key: Key, modifiers: Modifier[], mac: boolean): KeyEvent {
  const text = modifiers.some((modifier) => modifier !== "Shift") ? undefined : key.text;
  const macCommand = mac ? MAC_COMMANDS[[...modifiers.toSorted(), key.code].join("+")] : undefined;
  const command = clipboardCommand({ modifiers, key }) ? NO_COMMAND : macCommand;
  return {
    ...keyUp(key, modifiers),
    type: text ? "keyDown" : "rawKeyDown",
    text,
    unmodifiedText: text,
    commands: command ? [command] : undefined,
  };
}

function keyUp({ key, code, keyCode }: Key, modifiers: Modifier[]): KeyEvent {
  return {
    type: "keyUp",
    key,
    code,
    windowsVirtualKeyCode: keyCode,
    modifiers: modifierBits(modifiers),
    location: code.endsWith("Left") && key in BITS ? 1 : undefined,
  };
}

/** Trusted keys. Whatever ends a press, its keys are released. */
export class Keyboard {
  readonly #cdp: TabDebugger;
  readonly #events: TabEmitter;

  constructor(cdp: TabDebugger, events: TabEmitter) {
    this.#cdp = cdp;
    this.#events = events;
  }

  async press({ modifiers, key }: Chord, progress: Progress, holdMs: number = 0): Promise<void> {
    const downs = [
      ...modifiers.map((modifier, index) => keyDown(namedKey(modifier), modifiers.slice(0, index + 1), false)),
      keyDown(key, modifiers, IS_MAC),
    ];
    const ups = [
      keyUp(key, modifiers),
      ...modifiers.map((modifier, index) => keyUp(namedKey(modifier), modifiers.slice(0, index))).reverse(),
    ];
    if (holdMs === 0) return this.#send([...downs, ...ups], progress);
    try {
      await this.#send(downs, progress);
      // The gate throws as soon as the request may not go on.
      await progress.withTimeout(holdMs, (limited) =>
        this.#events.until(() => void progress.gate?.checkUse(), limited),
      );
      await this.#send(ups, progress);
    } catch (error) {
      for (const up of ups) this.#cdp.post("Input.dispatchKeyEvent", up).catch(() => {});
      throw error;
    }
  }

  /** One character of a text, of which `index` have been typed. */
  async type(character: string, index: number, progress: Progress): Promise<void> {
    const key = keyFor(character);
    const shifted: Modifier[] = /[A-Z~!@#$%^&*()_+{}|:"<>?]/.test(character) ? ["Shift"] : [];
    const sent =
      character.length > 1
        ? this.insert(character, progress)
        : this.#send([keyDown(key, shifted, false), keyUp(key, shifted)], progress);
    await sent.catch((error) => {
      if (index === 0 || !wasDetached(error)) throw error;
      throw new TabreinError(
        "cdp_failed",
        `typing was cut off after about ${plural(index, "character")}`,
        "take a snapshot to see what the field holds",
      );
    });
  }

  /** As an input method does: one edit. Keys go down or up around it only if that is asked for. */
  async insert(
    text: string,
    progress: Progress,
    { keyUp: withKeyUp, firstKey }: { keyUp?: boolean; firstKey?: string } = {},
  ): Promise<void> {
    const last = withKeyUp ? [...text.slice(-20).trim()].at(-1) : undefined;
    await Promise.all([
      firstKey && this.#send([keyDown(keyFor(firstKey), [], false)], progress),
      this.#cdp.send("Input.insertText", { text }, progress),
      last && this.#send([keyUp(keyFor(last), [])], progress),
    ]);
  }

  async #send(events: KeyEvent[], progress: Progress): Promise<void> {
    await Promise.all(events.map((event) => this.#cdp.send("Input.dispatchKeyEvent", event, progress)));
  }
}
