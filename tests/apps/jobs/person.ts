import { setTimeout as sleep } from "node:timers/promises";
import { nextQuestion, openQuestions } from "../../harness/person.ts";

const REQUESTS = `[...document.querySelectorAll(".requests li")]`;

/** The time in which a person reads a question. */
const READING_MS = 1000;

/**
 * A scripted person, who allows every request, and chooses Always for those that do not match `asked`. `stop` gives the
 * requests of each question.
 */
export function startAnswering(browser, asked) {
  const questions = [];
  let isOver = false;
  const answering = (async () => {
    for (; !isOver; await sleep(50)) {
      if ((await openQuestions(browser)).length === 0) continue;
      const shown = [];
      questions.push(shown);
      // The page may take its request back meanwhile, which closes the window.
      await answer(await nextQuestion(browser), asked, shown).catch(() => {});
    }
  })();
  return {
    async stop() {
      isOver = true;
      await answering;
      return questions;
    },
  };
}

async function answer(question, asked, shown) {
  await sleep(READING_MS);
  shown.push(...(await question.evaluate(`${REQUESTS}.map((row) => row.querySelector("code").textContent)`)));
  for (const [index, request] of shown.entries())
    if (!asked.test(request))
      await question.evaluate(`${REQUESTS}[${index}].querySelector("label:last-child input").click()`);
  await question.press("Allow");
}
