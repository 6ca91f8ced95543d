import { setTimeout as sleep } from "node:timers/promises";
import { nextQuestion, openQuestions } from "../harness/person.ts";

/** A person who allows most requests and denies some. `stop` gives the text of each question that they allowed. */
export function startDeciding(browser, random) {
  const allowed = [];
  let isOver = false;
  const decide = async () => {
    const question = await nextQuestion(browser);
    const isAllowed = random.below(5) > 0;
    const text = await question.evaluate("document.body.textContent");
    if (isAllowed) allowed.push(text);
    await question.press(isAllowed ? "Allow" : "Deny");
  };
  const deciding = (async () => {
    // A fault may close a question's window at any moment.
    for (; !isOver; await sleep(50))
      if ((await openQuestions(browser)).length > 0) await Promise.race([decide().catch(() => {}), sleep(3000)]);
  })();
  return {
    async stop() {
      isOver = true;
      await deciding;
      return allowed;
    },
  };
}
