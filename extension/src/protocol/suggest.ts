import { distance } from "fastest-levenshtein";

/** "did you mean X? " when one of the known names is close to what was typed, otherwise nothing. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const wanted = typed.slice(0, 64).toLowerCase();
  const [nearest] = [...known]
    .map((name) => ({ name, edits: distance(wanted, name.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.min(3, Math.ceil(wanted.length / 3)))
    .sort((a, b) => a.edits - b.edits);
  return nearest ? `did you mean ${nearest.name}? ` : "";
}
