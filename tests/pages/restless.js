// A page that changes at random. `build(seed)` draws it, and `change()` makes one change and names it.
const STYLES = `
  .gone { display: none } .clear { opacity: 0 } .unseen { visibility: hidden } .white { color: white }
  .dark { background: #123 } .away { position: absolute; left: -9999px } .hand { cursor: pointer }
  .shut { height: 0; overflow: hidden } .loud { text-transform: uppercase } .tagged::after { content: " tag" }
  .line { display: inline } .kept { white-space: pre } .narrow { width: 0 } .far { margin-left: -5000px }
  .first > :first-child, .fold + *, .all ~ .card, .odd > :nth-child(odd) { display: none }
  input:checked + span, :focus + span, input:placeholder-shown + b, b:empty + i { visibility: hidden }
  section:has(.alarm) h2, main:has(#master:checked) .note { opacity: 0 }
  .note { & + .note { color: white } &:target { display: none } }
  li button.more { display: none } li:hover button.more { display: inline } .peek:hover + * { display: none }
  .peek:hover + .gone { display: block }
  .box { container-type: inline-size } @container (width < 200px) { .wide { display: none } }
  @media (width < 900px) { .note { display: none } }
  .grid { table-layout: fixed; width: 0; border-spacing: 0 } .grid td { overflow: hidden; padding: 0 }
  .bar { display: flex; justify-content: end; width: 300px } .bar > * { flex: none; min-width: 0 }
  .pane { height: 60px; overflow: auto } .dock { position: fixed; top: 400px; right: 0; width: 200px }`;
const CLASSES =
  "gone clear unseen white dark away hand shut loud tagged line kept narrow far first fold all odd alarm peek";
const PROPERTIES = [
  ["display", "none", "block", "inline", "flex", "contents"],
  ["opacity", "0", "1"],
  ["visibility", "hidden", "visible"],
  ["color", "white", "black"],
  ["cursor", "pointer"],
  ["width", "0", "100px", "600px"],
  ["height", "0", "30px", "900px"],
  ["overflow", "hidden", "auto"],
  ["position", "fixed", "absolute", "relative"],
  ["scale", "0", "1"],
  ["font-size", "0", "16px"],
];
const ATTRIBUTES = [
  ["hidden", ""],
  ["inert", ""],
  ["disabled", ""],
  ["open", ""],
  ["aria-hidden", "true"],
  ["aria-disabled", "true"],
  ["aria-invalid", "true"],
  ["aria-label", "Alder", "Birch"],
  ["aria-labelledby", "id0", "id1", "id2"],
  ["aria-describedby", "id0", "id1"],
  ["aria-owns", "id2"],
  ["id", "id0", "id1", "id2"],
  ["for", "id0", "id1", "id2"],
  ["list", "id0"],
  ["role", "button", "listitem", "region", "none"],
  ["tabindex", "0", "-1"],
  ["title", "Cedar"],
];
const WORDS = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Password"];

let state;
const below = (limit) => {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
};
const pick = (choices) => choices[below(choices.length)];
const word = () => pick(WORDS);
const times = (count, make) => Array.from({ length: count }, make).join("");

const PARTS = [
  () =>
    `<table>${times(4, () => `<tr><td><input type="checkbox"><td><a href="/${below(9)}">${word()}</a><td>${word()}<td><button>Edit</button>`)}</table>`,
  () =>
    `<table class="grid"><col style="width:90px"><col style="width:90px">${times(2, () => `<tr><th tabindex="0">${word()}<td><p>${word()}</p>`)}</table>`,
  () =>
    `<ul>${times(3, () => `<li>${word()} <b>${word()}</b> <button class="more">More</button><button></button>`)}</ul>`,
  () => `<div>${times(3, () => `<div class="card"><p>${word()}</p><p>${word()}</p><button>Buy</button></div>`)}</div>`,
  () => `<div>${times(3, () => `<span>${word()}</span><button>Drop</button><br>`)}</div>`,
  () => `<div class="hand">${times(3, () => `<div class="item" tabindex="-1"><p>${word()}</p></div>`)}</div>`,
  () =>
    `<form><p><label for="id${below(3)}">${word()}</label></p><p><input id="id${below(3)}" placeholder="Type"><b>${word()}</b><i>tip</i></p>
     <p><label><input type="radio" name="r"><span>${word()}</span></label></p><p><input type="radio" name="r"><span>${word()}</span></p>
     <p><select><option>${word()}<option>${word()}</select></p><p><textarea></textarea></p></form>`,
  () => `<p class="note" id="id${below(3)}">${word()} and <a href="/x">${word()}</a></p><p class="note">${word()}</p>`,
  () => `<details><summary>${word()}</summary><p>${word()}</p></details><div popover><p>${word()}</p></div>`,
  () => `<div class="box"><div><p class="wide">${word()}</p></div></div>`,
  () => `<div class="bar"><div><p>${word()}</p></div><div><p>${word()}</p></div></div>`,
  () => `<div class="pane">${times(4, () => `<p>${word()}</p>`)}</div>`,
  () => `<div class="dock"><div><p>${word()}</p></div><div><p>${word()}</p></div></div>`,
  () => `<div contenteditable><p>${word()}</p></div><div><x-late><p>${word()}</p></x-late></div>`,
];

const roots = [];
const all = (selector) =>
  [document.querySelector("main"), ...roots].flatMap((root) => [...root.querySelectorAll(selector)]);
const any = (selector = "*") => pick(all(selector).filter((element) => !element.matches("style,slot")));
const rules = () => [...document.styleSheets[0].cssRules].filter((rule) => rule.style);
const drawn = (markup) => document.createRange().createContextualFragment(markup);

const CHANGES = {
  text: () => any("p,b,a,td,span,label,h2,option")?.replaceChildren(pick([word(), word(), ""])),
  data: () => any("p,b,a,td,span")?.firstChild?.appendData?.(` ${word()}`),
  add: () => any("section,div")?.[pick(["append", "prepend", "after"])](drawn(pick(PARTS)())),
  copy: (element = any("tr,li,.card,.item,p,td,label")) => element?.before(element.cloneNode(true)),
  remove: () => any("tr,li,p,td,label,span,.card,.item,b")?.remove(),
  move(element = any("p,li,.card,button,input"), to = any("section,div")) {
    if (element && to && !element.contains(to) && !element.shadowRoot) to.append(element);
  },
  class: () => any().classList.toggle(pick(CLASSES.split(" "))),
  attribute(element = any(), [name, ...values] = pick(ATTRIBUTES)) {
    element.setAttribute(name, pick(values));
  },
  undo(element = any("[class],[style],[hidden],[inert],[id],[aria-hidden],[role]")) {
    element?.removeAttribute(pick(element.getAttributeNames()));
  },
  style: ([name, ...values] = pick(PROPERTIES)) => any().style.setProperty(name, pick(values)),
  width: () => any("col,.box,.bar > *")?.style.setProperty("width", pick(["0", "90px", "400px", "2000px"])),
  rule: ([name, ...values] = pick(PROPERTIES)) => pick(rules()).style.setProperty(name, pick(values)),
  value: () => Object.assign(any("input:not([type]),textarea") ?? {}, { value: pick([word(), ""]) }),
  tick: () => Object.assign(any("input") ?? {}, { [pick(["checked", "indeterminate"])]: pick([true, true, false]) }),
  master: () => document.getElementById("master")?.click(),
  choose: () => Object.assign(any("select") ?? {}, { selectedIndex: below(2) }),
  focus: () => any("input,button")?.focus({ preventScroll: true }),
  target: () => location.replace(new URL(`#id${below(3)}`, location.href)),
  popover: () => any("[popover]")?.togglePopover(),
  animate: () => any().animate({ opacity: 0 }, { fill: "forwards" }),
  cancel: () => pick(document.getAnimations())?.cancel(),
  scroll: () => pick([window, any(".pane")])?.scrollTo(below(2) * 400, below(3) * 400),
  shadow(host = any("div,p,x-late")) {
    if (!host || roots.some((root) => root.host === host)) return;
    roots.push(host.attachShadow({ mode: pick(["open", "closed"]) }));
    roots.at(-1).append(drawn(`<style>${STYLES}</style>${pick(PARTS)()}${pick(["", "<div><slot></slot></div>"])}`));
  },
};

window.build = (seed) => {
  state = seed;
  document.head.append(drawn(`<style>${STYLES}</style>`));
  document.body.append(
    drawn(
      `<main><input type="checkbox" id="master">${PARTS.map((part) => `<section><h2>${word()}</h2>${part()}</section>`).join("")}</main>`,
    ),
  );
};

window.change = () => {
  const name = pick(Object.keys(CHANGES));
  try {
    CHANGES[name]();
  } catch (error) {
    if (error.name !== "HierarchyRequestError" && error.name !== "InvalidStateError") throw error;
  }
  return name;
};
