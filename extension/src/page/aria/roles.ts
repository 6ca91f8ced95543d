import { enclosing } from "../dom/tree.ts";
import { internalsOf } from "./internals.ts";

const words = (text: string): Set<string> => new Set(text.split(" "));

/** Roles that an agent can act on. Each gets a ref. */
export const CONTROL_ROLES = words(
  "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio scrollbar searchbox slider spinbutton switch tab textbox treeitem",
);

export const NAMED_BY_CONTENT = words(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem",
);

export const CHECKABLE_ROLES = words("checkbox menuitemcheckbox menuitemradio radio switch");

export const ROLES = new Set([
  ...CONTROL_ROLES,
  ...NAMED_BY_CONTENT,
  ...words(
    "alert alertdialog application article banner blockquote canvas caption code complementary contentinfo definition deletion dialog document emphasis",
  ),
  ...words(
    "feed figure form frame generic grid group img insertion list listitem log main mark marquee math menu menubar meter navigation none note paragraph",
  ),
  ...words(
    "progressbar radiogroup region rowgroup search separator status strong subscript superscript table tablist tabpanel term time timer toolbar tree treegrid",
  ),
]);

const SYNONYMS = new Map([
  ["image", "img"],
  ["presentation", "none"],
  ["directory", "list"],
  ["iframe", "frame"],
]);

const TAG_ROLES = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    blockquote: "blockquote",
    button: "button",
    canvas: "canvas",
    caption: "caption",
    code: "code",
    dd: "definition",
    del: "deletion",
    details: "group",
    dialog: "dialog",
    dt: "term",
    em: "emphasis",
    fieldset: "group",
    figure: "figure",
    form: "form",
    frame: "frame",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    hr: "separator",
    iframe: "frame",
    ins: "insertion",
    li: "listitem",
    main: "main",
    mark: "mark",
    math: "math",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    optgroup: "group",
    option: "option",
    output: "status",
    p: "paragraph",
    progress: "progressbar",
    search: "search",
    strong: "strong",
    summary: "button",
    table: "table",
    tbody: "rowgroup",
    td: "cell",
    textarea: "textbox",
    tfoot: "rowgroup",
    thead: "rowgroup",
    time: "time",
    tr: "row",
    ul: "list",
  }),
);

const INPUT_ROLES = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    hidden: "none",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);

/** Every element that may have a control's role. */
export const CONTROL_SELECTOR = `a[href],area[href],button,input,select,textarea,summary,[contenteditable],${[...CONTROL_ROLES].map((role) => `[role~=${role}]`).join(",")}`;

export function canonicalRole(role: string): string {
  return SYNONYMS.get(role) ?? role;
}

/** The ARIA role. `frame` and `canvas` are our own, since ARIA has none for them. */
export function roleOf(element: Element): string {
  const declared = element
    .getAttribute("role")
    ?.toLowerCase()
    .split(/\s+/)
    .map(canonicalRole)
    .find((role) => ROLES.has(role));
  // Whatever an editable element calls itself, a person can type in it.
  if (declared && declared !== "none" && (CONTROL_ROLES.has(declared) || !isEditingHost(element))) return declared;
  const implicit = internalsOf(element)?.role ?? implicitRole(element);
  return declared && !CONTROL_ROLES.has(implicit) && implicit !== "frame" && !element.hasAttribute("aria-label")
    ? "none"
    : implicit;
}

function implicitRole(element: Element): string {
  const tag = element.localName;
  if (isEditingHost(element)) return "textbox";
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "generic";
    case "input":
      return element instanceof HTMLInputElement && !element.list
        ? (INPUT_ROLES.get(element.type) ?? "textbox")
        : "combobox";
    case "select":
      return element instanceof HTMLSelectElement && (element.multiple || element.size > 1) ? "listbox" : "combobox";
    case "img":
      return element.getAttribute("alt") === "" && !isLabelled(element) ? "none" : "img";
    case "svg":
      return isLabelled(element) || element.querySelector(":scope > title") ? "img" : "generic";
    case "section":
      return isLabelled(element) ? "region" : "generic";
    case "header":
    case "footer":
      if (enclosing(element, "article,aside,main,nav,section,dialog")) return "generic";
      return tag === "header" ? "banner" : "contentinfo";
    case "th":
      return element.getAttribute("scope") === "row" || element.parentElement?.querySelector(":scope > td")
        ? "rowheader"
        : "columnheader";
    default:
      return TAG_ROLES.get(tag) ?? "generic";
  }
}

function isLabelled(element: Element): boolean {
  return element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby") || element.hasAttribute("title");
}

export function isEditingHost(element: Element): element is HTMLElement {
  if (element.localName === "body" && document.designMode === "on") return true;
  return (
    element.hasAttribute("contenteditable") &&
    element instanceof HTMLElement &&
    element.isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

export function isControl(element: Element): boolean {
  return CONTROL_ROLES.has(roleOf(element));
}

export function isDialog(element: Element): boolean {
  return roleOf(element).endsWith("dialog");
}
