/**
 * Estimates slightly more tokens than the o200k tokenizer counts for most text. That tokenizer is too large to bundle.
 * A short word is one token; so is each group of three digits, each pair of punctuation marks and each character of a
 * script without spaces.
 */
export function estimateTokens(text: string): number {
  return (
    text.match(/ ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,2}|\d{1,3}| ?[!-/:-@[-`{-~]{1,2}| ?[\u0400-\u04ff]{1,3}|\s+|[\s\S]/g)
      ?.length ?? 0
  );
}

/** What a look at the screen may cost, unless the agent allows more. */
export const LOOK_TOKENS = 1500;
