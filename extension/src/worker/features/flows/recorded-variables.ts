/** Turns what was typed during a recording into variables. The typed values are never stored. */
import { withVariables } from "#protocol/flow-variables.ts";
import { isRecord } from "#protocol/messages.ts";
import { escapeRegExp } from "#protocol/text.ts";

/** Params that name things by their structure, and never quote what was typed. */
export const NOT_TEXT = /^(?:role|css|within|key|state|test_id|xpath|regexp|button|position|direction)$/;

/** A shorter value is replaced only where it is the whole text. */
const MIN_QUOTED_LENGTH = 4;

const WORD = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\d]";

/** A pattern for a text that is not part of a longer word: whoever typed "note" did not name the field "Footnotes". */
function asWords(text: string): string {
  const edge = `(?:(?<!${WORD})|(?!${WORD}))`;
  return `${edge}${escapeRegExp(text)}${edge}`;
}

export class RecordedVariables {
  /** What was typed into each variable's field, the latest last. */
  readonly #typed = new Map<string, string>();

  set(name: string, value: string | undefined): void {
    this.#typed.delete(name);
    if (value?.trim()) this.#typed.set(name, value.trim());
  }

  /** A target or params in which each typed value is replaced by its variable. */
  replaceIn(value: unknown): unknown {
    if (isRecord(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, field]) => [key, NOT_TEXT.test(key) ? field : this.replaceIn(field)]),
      );
    if (typeof value !== "string") return value;
    const typed = [...this.#typed];
    const whole = typed.findLast(([, text]) => text === value);
    if (whole) return `{{${whole[0]}}}`;
    const names = new Map(typed.flatMap(([name, text]) => (text.length >= MIN_QUOTED_LENGTH ? [[text, name]] : [])));
    if (names.size === 0) return value;
    const quoted = [...names.keys()].sort((a, b) => b.length - a.length).map(asWords);
    return value.replace(new RegExp(quoted.join("|"), "gu"), (text) => `{{${names.get(text)}}}`);
  }

  /** The variables with their values, if those are long enough to be known again on a page. */
  get distinct(): [name: string, value: string][] {
    return [...this.#typed].filter(([, text]) => text.length >= MIN_QUOTED_LENGTH);
  }

  /** A target or params with the values in place of their variables. */
  fillIn<Value>(value: Value): Value {
    return withVariables(value, Object.fromEntries(this.#typed));
  }

  /** For an address whose query has what was typed, such as that of a search. */
  replaceInQuery(url: string): string {
    return url.replace(/(?<=[?&][^=&#]+=)[^&#]+/g, (value) => {
      const decoded = new URLSearchParams(`_=${value}`).get("_");
      const name = [...this.#typed].findLast(([, text]) => text.length >= MIN_QUOTED_LENGTH && text === decoded)?.[0];
      return name ? `{{${name}}}` : value;
    });
  }
}

/** A name from a field's label that is not taken yet. */
export function variableName(label: string, taken: (string | undefined)[]): string {
  const stem = (label.toLowerCase().match(/\p{L}[\p{L}\p{N}]*/gu) ?? ["text"]).slice(0, 3).join("_").slice(0, 30);
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}_${count}`;
  return name;
}
