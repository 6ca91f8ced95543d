import { MASK } from "../../../common/page-api.ts";
import type { Field, FormSurvey, HeldRequest } from "../../../common/sending.ts";
import { isCredentialField } from "../../policy/credentials.ts";
import { redactCapturedText } from "../../policy/redact.ts";
import type { SecretPattern } from "../../policy/secret-patterns.ts";

const MAX_FIELDS = 500;
const MAX_CHARACTERS = 20_000;

/** A request's fields as the person gets them: with secrets masked, and no more than a window can show. */
export function shownFields(
  all: Field[],
  labels: FormSurvey["labels"],
  secrets: readonly SecretPattern[],
): Pick<HeldRequest, "fields" | "leftOut"> {
  let leftOut = all.slice(MAX_FIELDS).reduce((sum, { name, value }) => sum + name.length + value.length, 0);
  const shown = (text: string): string => {
    const masked = redactCapturedText(text, secrets);
    leftOut += Math.max(0, masked.length - MAX_CHARACTERS);
    return masked.slice(0, MAX_CHARACTERS);
  };
  const fields = all.slice(0, MAX_FIELDS).map((field) => ({
    ...field,
    name: shown(field.name),
    label: labels.find(({ name }) => name === field.name)?.label,
    value: field.value && isCredentialField(field.name) ? MASK : shown(field.value),
  }));
  return { fields, leftOut };
}
