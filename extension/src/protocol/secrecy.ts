import { z } from "zod";

/**
 * How a field of a result is masked. A field without a mark has typed secrets masked.
 *
 * - `own`: Tabrein's own ids and times, and bytes. Masking would only damage them.
 * - `revealed`: the command exists to give it as it is. The reference lists these fields.
 * - `reusable`: targets and steps, which have to work when they are given back. Their variables stay, and so does a
 *   secret that is an ordinary word, such as `password` in `#password`.
 * - `captured`: from the page's console or network. Credentials and the page's own secrets are masked too.
 * - `sent`: the same, for the body of a request, whose form fields may be credentials too.
 * - `captured-json`: the same, for a text that holds JSON.
 */
export type Secrecy = "own" | "revealed" | "reusable" | "captured" | "sent" | "captured-json";

interface Mark {
  secrecy: Secrecy;
  /** The field beside it that, when true, says that it holds bytes in base64. */
  bytesIf?: string;
  /** Where its text is cut. That comes after masking, so that no cut hides a secret from it. */
  maxLength?: number;
}

/** The marks of a result, without its schema. */
export interface SecrecyMap extends Partial<Mark> {
  /** For an object, or for each object of a list. */
  fields?: Map<string, SecrecyMap>;
}

const marks = z.registry<Mark>();

/** A copy of the schema with the mark. */
export function marked<Schema extends z.ZodType>(
  secrecy: Secrecy,
  schema: Schema,
  more: Omit<Mark, "secrecy"> = {},
): Schema {
  const copy = schema.clone();
  marks.add(copy, { secrecy, ...more });
  return copy;
}

export const OwnText = marked("own", z.string());

export function secrecyOf(schema: z.core.$ZodType): SecrecyMap {
  const mark = marks.get(schema);
  if (mark) return mark;
  if (schema instanceof z.ZodEnum || schema instanceof z.ZodLiteral) return { secrecy: "own" };
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return secrecyOf(schema.unwrap());
  if (schema instanceof z.ZodArray) return secrecyOf(schema.element);
  if (!(schema instanceof z.ZodObject)) return {};
  return { fields: new Map(Object.entries(schema.shape).map(([name, field]) => [name, secrecyOf(field)])) };
}

/** The paths of the fields that are given as they are, such as `entries.value`. */
export function revealedFields({ fields = new Map() }: SecrecyMap): string[] {
  return [...fields].flatMap(([name, field]) =>
    field.secrecy === "revealed" ? name : revealedFields(field).map((inner) => `${name}.${inner}`),
  );
}
