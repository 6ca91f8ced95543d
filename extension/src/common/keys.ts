import { TabreinError } from "#protocol/errors.ts";
import { didYouMean } from "#protocol/suggest.ts";
import { quote } from "#protocol/text.ts";

export const MODIFIERS = ["Alt", "Control", "Meta", "Shift"] as const;
export type Modifier = (typeof MODIFIERS)[number];

/** A key of the US layout, in the terms of a `KeyboardEvent`. */
export interface Key {
  key: string;
  code: string;
  keyCode: number;
  /** The text that pressing it types. */
  text?: string;
}

export interface Chord {
  modifiers: Modifier[];
  key: Key;
}

const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Pause: 19,
  CapsLock: 20,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

const ALIASES: Record<string, string> = {
  ctrl: "Control",
  cmd: "Meta",
  command: "Meta",
  win: "Meta",
  super: "Meta",
  option: "Alt",
  esc: "Escape",
  return: "Enter",
  del: "Delete",
  up: "ArrowUp",
  down: "ArrowDown",
  left: "ArrowLeft",
  right: "ArrowRight",
  pgup: "PageUp",
  pgdn: "PageDown",
};

const NAMES = new Map([
  ...Object.keys(KEY_CODES).map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries(ALIASES),
]);

/** Each physical key that types: its plain and its shifted character, its code and its key code. */
const TYPING_KEYS: [characters: string, code: string, keyCode: number][] = [
  ...[..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((upper): [string, string, number] => [
    upper.toLowerCase() + upper,
    `Key${upper}`,
    upper.charCodeAt(0),
  ]),
  ...[...")!@#$%^&*("].map((shifted, digit): [string, string, number] => [
    digit + shifted,
    `Digit${digit}`,
    48 + digit,
  ]),
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
];

export function namedKey(name: string): Key {
  const keyCode = KEY_CODES[name] ?? 0;
  if (name === "Space") return { key: " ", code: name, keyCode, text: " " };
  if (name === "Enter") return { key: name, code: name, keyCode, text: "\r" };
  return { key: name, code: isModifier(name) ? `${name}Left` : name, keyCode };
}

/** The key that types one code point. Characters outside the US layout have no code, as with an input method. */
export function keyFor(character: string): Key {
  const name = { " ": "Space", "\n": "Enter", "\t": "Tab" }[character];
  if (name) return namedKey(name);
  const [, code = "", keyCode = 0] = TYPING_KEYS.find(([characters]) => characters.includes(character)) ?? [];
  return { key: character, code, keyCode, text: character };
}

function isModifier(name: string | undefined): name is Modifier {
  return MODIFIERS.some((modifier) => modifier === name);
}

/** `Mod` and `ControlOrMeta` are the platform's shortcut key: Meta on macOS, Control elsewhere. */
export function parseModifier(typed: string, mac: boolean): Modifier {
  const lower = typed.trim().toLowerCase();
  if (lower === "mod" || lower === "controlormeta") return mac ? "Meta" : "Control";
  const name = NAMES.get(lower);
  if (isModifier(name)) return name;
  throw new TabreinError(
    "invalid_params",
    `${quote(typed, 40)} is not a modifier key`,
    `${didYouMean(typed, ["Ctrl", ...MODIFIERS])}use Ctrl, Shift, Alt, Meta or Mod`,
  );
}

/** On macOS a click with Ctrl opens the context menu, and Meta does what Ctrl does elsewhere. */
export function clickModifier(typed: string, mac: boolean): Modifier {
  const modifier = parseModifier(typed, mac);
  return mac && modifier === "Control" ? "Meta" : modifier;
}

/** Ctrl with one of these is an editing shortcut. macOS uses Meta for them, so there Ctrl is read as Meta. */
const EDITING_LETTERS = /^Key[ACVXZ]$/;

/** Reads `Enter`, `a`, `Ctrl+Shift+K` or `Ctrl++`. `held` are further modifiers. */
export function parseChord(typed: string, held: string[], mac: boolean): Chord {
  const names = typed.length === 1 ? [typed] : typed.trim().split(/(?<=[^+\s])\s*\+\s*/);
  const last = names.pop() ?? "";
  const asked = [...names, ...held].map((name) => parseModifier(name, mac));
  const key = parseKey(last, asked);
  const meansMeta = mac && EDITING_LETTERS.test(key.code);
  const modifiers = asked.map((modifier) => (meansMeta && modifier === "Control" ? "Meta" : modifier));
  return { modifiers: [...new Set(modifiers)], key };
}

/** What the browser does with the system's clipboard on a shortcut. */
export function clipboardCommand({ modifiers, key }: Chord): "copy" | "cut" | "paste" | undefined {
  const held = modifiers.toSorted().join("+");
  if (key.code === "Insert") return held === "Shift" ? "paste" : held === "Control" ? "copy" : undefined;
  if (key.code === "Delete") return held === "Shift" ? "cut" : undefined;
  if (key.code === "KeyV")
    return /^(?:Alt\+(?=Meta\+Shift))?(?:Control|Meta)(?:\+Shift)?$/.test(held) ? "paste" : undefined;
  if (!/^(?:Control|Meta)$/.test(held)) return undefined;
  return key.code === "KeyC" ? "copy" : key.code === "KeyX" ? "cut" : undefined;
}

function parseKey(typed: string, modifiers: Modifier[]): Key {
  if ([...typed].length === 1) {
    const [characters] = TYPING_KEYS.find(([pair]) => pair.includes(typed)) ?? [];
    if (characters && modifiers.includes("Shift")) return keyFor(characters.charAt(1));
    // "Ctrl+A" names the key, not the capital letter.
    return keyFor(modifiers.length > 0 && /[A-Z]/.test(typed) ? typed.toLowerCase() : typed);
  }
  const name = NAMES.get(typed.toLowerCase());
  if (name) return namedKey(name);
  const [characters] = TYPING_KEYS.find(([, code]) => code === typed) ?? [];
  if (characters) return parseKey(characters.charAt(0), modifiers);
  throw new TabreinError(
    "invalid_params",
    `${quote(typed, 40)} is not a key`,
    `${didYouMean(typed, Object.keys(KEY_CODES))}keys look like Enter, ArrowDown, a or Ctrl+A; \`type\` takes text`,
  );
}
