import type { FormSurvey } from "../../common/sending.ts";
import { type Pass, queryAll } from "../dom/pass.ts";
import { enclosing, matches } from "../dom/tree.ts";
import { labelOf } from "./labels.ts";

const MAX_CONTROLS = 500;
const SEARCH_WORD = /\b(?:search|find)\b|搜索/i;
const SUBMITS = "button:not([type=button],[type=reset]),input:is([type=submit],[type=image])";
const TAKES_TEXT =
  "textarea,input:not([type=hidden],[type=checkbox],[type=radio],[type=submit],[type=image],[type=button])";

/** Lets the person see a request's fields by the names that the page shows, and tells a search from other forms. */
export function surveyForms(pass: Pass): FormSurvey {
  const nameOf = (control: Element): string => control.getAttribute("name") ?? "";
  const named = queryAll(":is(input:not([type=hidden],[type=radio]),select,textarea)[name]", pass).slice(
    0,
    MAX_CONTROLS,
  );
  return {
    labels: named.map((control) => ({ name: nameOf(control), label: labelOf(control, pass).slice(0, 80) })),
    searches: queryAll("form", pass)
      .filter((form) => isSearch(form, pass))
      .map((form) => ({
        path: URL.parse(form.getAttribute("action") || location.href, document.baseURI)?.pathname ?? "",
        names: [...form.querySelectorAll("[name]")].map(nameOf),
      })),
  };
}

/** It is marked as one, or all its buttons say so, or its only text field does. */
function isSearch(form: Element, pass: Pass): boolean {
  const saysSo = (control: Element): boolean =>
    matches(control, "[type=search],[role=searchbox]") || SEARCH_WORD.test(labelOf(control, pass));
  const [buttons, fields] = [[...form.querySelectorAll(SUBMITS)], [...form.querySelectorAll(TAKES_TEXT)]];
  return (
    enclosing(form, "search,[role=search]") !== null ||
    (buttons.length > 0 && buttons.every(saysSo)) ||
    (fields.length === 1 && fields.every(saysSo))
  );
}
