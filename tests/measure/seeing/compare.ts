import { onScreen } from "./on-screen.ts";

/** Without white space and punctuation, which a snapshot lays out in its own way. Signs stay. */
const squashed = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}+-]/gu, "");

const wordCount = (text) => text.split(/\s+/).filter((word) => squashed(word) !== "").length;

/** A snapshot's quoted strings, which is where a page's text is. Roles, states and refs do not count. */
function pageTextOf(snapshot) {
  const strings = snapshot.replace(/\(@e\d+\)/g, "").match(/"(?:\\.|[^"\\])*"/g) ?? [];
  return squashed(strings.map((string) => JSON.parse(string)).join(""));
}

function hasMark() {
  return this.hasRef === true;
}

function markup() {
  return this.cloneNode().outerHTML.slice(0, 200);
}

/**
 * Compares a whole snapshot with what is on screen. A control counts if a ref leads to that very element. A line of
 * text counts if the snapshot has all of it, in its order, as often as the screen does.
 */
export async function compare(page, tab) {
  const snapshot = await page.text({ max_tokens: 0 });
  for (const ref of new Set(snapshot.match(/@e\d+/g)))
    await page.evaluate("(element) => { element.hasRef = true }", ref, { timeout_ms: 2000 }).catch(() => {});
  const { controls, texts } = await onScreen(tab);
  const missedControls = [];
  for (const { role, name, evaluate } of controls)
    if (!(await evaluate(hasMark))) missedControls.push(`${role} ${JSON.stringify(name)} ${await evaluate(markup)}`);
  const pageText = pageTextOf(snapshot);
  // As "Collapse menu" is in the name "Collapse Main menu".
  const isWithinLongerText = (shown, text) => {
    const inOrder = new RegExp(shown.split(/\s+/).map(squashed).join(".*").replaceAll("+", "\\+"));
    return !pageText.includes(text) && snapshot.split("\n").some((line) => inOrder.test(pageTextOf(line)));
  };
  const missedTexts = [...Map.groupBy(texts, squashed)].flatMap(([text, copies]) =>
    text && !isWithinLongerText(copies[0], text) ? copies.slice(pageText.split(text).length - 1) : [],
  );
  const words = (lines) => lines.reduce((sum, line) => sum + wordCount(line), 0);
  return {
    snapshot,
    controls: controls.length,
    words: words(texts),
    missedWords: words(missedTexts),
    missedControls,
    missedTexts,
  };
}
