import { TabreinError } from "#protocol/errors.ts";
import { plural } from "#protocol/text.ts";
import { type Chord, type Key, keyFor, type Modifier, namedKey } from "../../common/keys.ts";
import type { Progress } from "../base/progress.ts";
import type { CdpParams, TabDebugger } from "./debugger.ts";
import { wasDetached } from "./errors.ts";
import type { TabEmitter } from "./tab-events.ts";

export const IS_MAC = navigator.userAgent.includes("Macintosh");

const BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };

export function modifierBits(modifiers: Modifier[]): number {
  return modifiers.reduce((bits, modifier) => bits | BITS[modifier], 0);
}

/** On macOS the system turns shortcuts into editing commands, and keys from CDP do not pass through it. */
const MAC_COMMANDS: Record<string, string> = {
  "Meta+KeyA": "selectAll",
  "Meta+KeyC": "copy",
  "Meta+KeyX": "cut",
  "Meta+KeyV": "paste",
  "Meta+KeyZ": "undo",
  "Meta+Shift+KeyZ": "redo",
  "Meta+ArrowUp": "moveToBeginningOfDocument",
  "Meta+ArrowDown": "moveToEndOfDocument",
  "Meta+ArrowLeft": "moveToLeftEndOfLine",
  "Meta+ArrowRight": "moveToRightEndOfLine",
  "Meta+Shift+ArrowLeft": "moveToLeftEndOfLineAndModifySelection",
  "Meta+Shift+ArrowRight": "moveToRightEndOfLineAndModifySelection",
  "Meta+Backspace": "deleteToBeginningOfLine",
  "Alt+ArrowLeft": "moveWordLeft",
  "Alt+ArrowRight": "moveWordRight",
  "Alt+Backspace": "deleteWordBackward",
};

type KeyEvent = CdpParams<"Input.dispatchKeyEvent">;

export function keyDown(key: Key, modifiers: Modifier[], mac: boolean): KeyEvent {
  const text = modifiers.some((modifier) => modifier !== "Shift") ? undefined : key.text;
  const command = mac ? MAC_COMMANDS[[...modifiers.toSorted(), key.code].join("+")] : undefined;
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

  /** Each key waits for the one before, so that a page that moves the focus or the caret keeps up. Tells how many were not sent. */
  async type(text: string, progress: Progress, goOn: () => boolean): Promise<number> {
    const characters = [...text.replace(/\r\n?/g, "\n")];
    for (const [index, character] of characters.entries()) {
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
      if (!goOn()) return characters.length - index - 1;
    }
    return 0;
  }

  /** As an input method does: one edit, and no key events. */
  async insert(text: string, progress: Progress): Promise<void> {
    await this.#cdp.send("Input.insertText", { text }, progress);
  }

  async #send(events: KeyEvent[], progress: Progress): Promise<void> {
    await Promise.all(events.map((event) => this.#cdp.send("Input.dispatchKeyEvent", event, progress)));
  }
}
