import { MASK } from "../../common/page-api.ts";
import { type Pass, perPass, styleOf } from "../dom/pass.ts";
import { matches, referencedBy } from "../dom/tree.ts";

const SECRET_AUTOCOMPLETE = /\b(?:(?:current|new)-password|one-time-code|cc-number|cc-csc)\b/;

/** These claim to be new passwords only to keep the browser's own suggestions away. */
const SEARCHES =
  "[autocomplete=new-password]:is([type=search],[role=searchbox],[role=combobox],[aria-autocomplete=list])";

const SECRET_WORDS =
  /\b(?:pass ?(?:word|wd|code|phrase)|pwd|passwort|contraseña|mot de passe|pin|t?otp|[2m]fa|cv[vc]2?|csc|(?:card|cc) ?(?:number|num|no)|credit ?card|(?:one ?time|verification|security|auth\w*|sms|recovery|backup) ?code|secret|(?:api|private) ?key|(?:access|api|auth|bearer) ?token|authenticator|\d ?digit code|ssn|social security)\b|密码|验证码|卡号|パスワード/i;

/** Fields that have ever been secret, so that "Show password" does not reveal the value to the agent. */
const secretFields = new WeakSet<Element>();

/**
 * The values that the agent filled in as secrets. They identify a secret field after the page has re-rendered it as a
 * new element.
 */
const secretValues = new Set<string>();

export function markAsSecret(field: Element, value: string): void {
  secretFields.add(field);
  if (value.length >= 4) secretValues.add(value);
}

/** Remembers fields whose type changes away from `password`, even if no snapshot saw them with that type. */
export function watchSecrets(signal: AbortSignal): void {
  const observer = new MutationObserver((records) => {
    for (const { target, oldValue } of records)
      if (oldValue === "password" && target instanceof Element) secretFields.add(target);
  });
  observer.observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
  signal.addEventListener("abort", () => {
    observer.disconnect();
    secretValues.clear();
  });
}

export function isSecretField(element: Element, pass: Pass): boolean {
  if (secretFields.has(element)) return true;
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement))
    return element.hasAttribute("contenteditable") && SECRET_WORDS.test(element.getAttribute("aria-label") ?? "");
  if (!/^(?:text|textarea|password|tel|number|hidden|search|email|url)$/.test(element.type)) return false;
  return holdsSecret(element, pass);
}

const holdsSecret = perPass((field: Element, pass): boolean => {
  const element = field as HTMLInputElement | HTMLTextAreaElement;
  const secret =
    secretFields.has(element) ||
    element.type === "password" ||
    secretValues.has(element.value) ||
    (SECRET_AUTOCOMPLETE.test(element.getAttribute("autocomplete") ?? "") && !matches(element, SEARCHES)) ||
    SECRET_WORDS.test(descriptiveText(element)) ||
    isCodeBox(element) ||
    /disc|circle|square/.test(styleOf(element, pass).getPropertyValue("-webkit-text-security"));
  if (secret) secretFields.add(element);
  return secret;
});

function descriptiveText(field: HTMLInputElement | HTMLTextAreaElement): string {
  const labels = field.value === "" ? [] : labelTexts(field);
  return [field.name, field.id, field.placeholder, field.title, field.getAttribute("aria-label"), ...labels]
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]/g, " ");
}

function labelTexts(field: Element): string[] {
  const root = field.getRootNode();
  const scope = root instanceof ShadowRoot ? root : document;
  const label = field.closest("label") ?? (field.id && scope.querySelector(`label[for="${CSS.escape(field.id)}"]`));
  const labels = [...(label ? [label] : []), ...referencedBy(field, "aria-labelledby")];
  if (labels.length > 0 || field.hasAttribute("aria-label")) return labels.map(({ textContent }) => textContent);
  // Many forms merely put a few words in front of a field, or in the cell before it.
  for (let from: Node | null = field, depth = 0; from && depth < 3; from = from.parentNode, depth++) {
    for (let node = from.previousSibling; node; node = node.previousSibling) {
      if (
        node instanceof Element &&
        (matches(node, "input,textarea,select") || node.querySelector("input,textarea,select"))
      )
        return [];
      const text = node instanceof Comment ? "" : (node.textContent?.trim() ?? "");
      if (text) return text.length <= 60 ? [text] : [];
    }
  }
  return [];
}

/** One of a row of boxes that each take one character of a code. */
function isCodeBox(field: HTMLInputElement | HTMLTextAreaElement): boolean {
  if (field.maxLength !== 1) return false;
  let row = field.parentElement;
  for (let depth = 0; row?.parentElement && depth < 3 && row.querySelectorAll("input").length === 1; depth++)
    row = row.parentElement;
  return ((row?.parentElement ?? row)?.querySelectorAll('input[maxlength="1"]').length ?? 0) >= 4;
}

/** Masks card numbers and the agent's own secrets, anywhere in a text. */
export function maskText(text: string): string {
  let masked =
    text.length < 13
      ? text
      : text.replace(
          /(?<![\w./=-])(?:[3-6]\d{12,18}|2[2-7]\d{14}|[2-6]\d{3}(?:[ -]\d{3,6}){2,4})(?![\w/-])/g,
          (digits) => (isCardNumber(digits) ? MASK : digits),
        );
  for (const value of secretValues) masked = masked.replaceAll(value, MASK);
  return masked;
}

function isCardNumber(text: string): boolean {
  const digits = [...text.replace(/\D/g, "")].reverse().map(Number);
  const luhn = digits.reduce(
    (sum, digit, place) => sum + (place % 2 === 0 ? digit : digit * 2 - (digit > 4 ? 9 : 0)),
    0,
  );
  return digits.length >= 13 && digits.length <= 19 && luhn % 10 === 0;
}
