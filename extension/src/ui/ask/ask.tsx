// The window in which the person gives or refuses consent, or answers a request for help.

import { t } from "../parts/i18n.ts";
import { mount } from "../parts/mount.tsx";
import { headline, QuestionForm } from "../parts/question-form.tsx";

mount(({ state }) => {
  const question = state.questions.find(({ id }) => `#${id}` === location.hash);
  return (
    <main class="stack">
      <div class="row">
        <img src="/icons/icon.svg" width={32} height={32} alt="Tabrein" />
        <h1>{question ? headline(question) : t("answered")}</h1>
      </div>
      {question && <QuestionForm question={question} />}
    </main>
  );
});
