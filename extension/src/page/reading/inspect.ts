import { TabreinError } from "#protocol/errors.ts";
import { MASK, type PageArgs, type PageValue } from "../../common/page-api.ts";
import { isSecretField, maskText } from "../aria/secrets.ts";
import { isTextField } from "../aria/states.ts";
import { Pass, queryAll } from "../dom/pass.ts";
import { lazyScript } from "../libraries/registry.ts";
import { shownFrames } from "../targets/frames.ts";
import { refs } from "../targets/refs/ref-table.ts";

const MAX_REFS = 20;

export async function audit(scope: Element | undefined): Promise<PageValue<"audit">> {
  const found = await lazyScript("axe")(scope ?? document);
  const pass = new Pass();
  return {
    violations: found.map(({ elements, ...violation }) => ({
      ...violation,
      count: elements.length,
      refs: elements.slice(0, MAX_REFS).map((element) => refs.bind(element, pass)),
    })),
    frames: scope ? [] : shownFrames(undefined, pass).map(({ owner }) => owner),
  };
}

/** Masks the values of the page's secret fields in texts that the worker got another way, such as from the console. */
export function mask(texts: string[], pass: Pass): string[] {
  const secrets = queryAll("input,textarea", pass)
    .filter(isTextField)
    .flatMap((field) => (field.value.length >= 4 && isSecretField(field, pass) ? field.value : []));
  return texts.map((text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), maskText(text)));
}

export function useStorage({ area, action, name, value = "" }: PageArgs<"storage">): [name: string, value: string][] {
  try {
    const storage = area === "local" ? localStorage : sessionStorage;
    if (action === "set") storage.setItem(name ?? "", value);
    else if (action === "clear" && name === undefined) storage.clear();
    else if (action === "clear") storage.removeItem(name ?? "");
    return Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "")
      .sort()
      .map((key) => [key, storage.getItem(key) ?? ""]);
  } catch (error) {
    if (error instanceof DOMException && error.name === "QuotaExceededError")
      throw new TabreinError("limit_exceeded", "the origin's storage is full", "store less, or clear some of it");
    throw new TabreinError(
      "permission_denied",
      "this page has no storage",
      "it is sandboxed, or the person has blocked site data",
    );
  }
}
