// What a person sees in a tab's viewport, by Chromium's accessibility tree, layout and hit tests alone.

const CONTROL_ROLES = new Set(
  `button checkbox combobox link menuitem menuitemcheckbox menuitemradio option radio searchbox slider spinbutton switch
   tab textbox treeitem ColorWell Date DateTime DisclosureTriangle InputTime`.split(/\s+/),
);

/** A grid's cell that takes the focus is one too, unless its content is a control. */
function isControl({ ignored, role, properties = [], childIds }, nodes) {
  const value = (name) => properties.find((property) => property.name === name)?.value.value;
  if (ignored || role.value === "RootWebArea") return false;
  if (CONTROL_ROLES.has(role.value)) return true;
  const holdsText = (id) => {
    const node = nodes.get(id);
    return node && !isControl(node, nodes) && (node.role.value === "StaticText" || node.childIds.some(holdsText));
  };
  const holdsControl = (id) =>
    nodes.has(id) && (isControl(nodes.get(id), nodes) || nodes.get(id).childIds.some(holdsControl));
  const isCell = /^(?:gridcell|columnheader|rowheader)$/.test(role.value);
  return (
    value("focusable") &&
    (value("editable") !== undefined || (isCell && (childIds.some(holdsText) || !childIds.some(holdsControl))))
  );
}

/**
 * Runs in the page, on a node. Tells of each box whether a hit test at its centre reaches the node, with nothing
 * painted above it, here and in the frames around. A control may itself be transparent, since one is often laid over
 * its drawing.
 */
function hitTests(boxes, isText) {
  const isClear = (colour) => /^rgba\(.*, 0\)$/.test(colour);
  const isPainted = (element) =>
    element.checkVisibility({ opacityProperty: true }) &&
    (/^(?:img|iframe|video)$/.test(element.localName) || !isClear(getComputedStyle(element).backgroundColor));
  const isHit = (element, x, y) => {
    const stack = element.getRootNode().elementsFromPoint(x, y);
    const at = stack.findIndex((hit) => element.contains(hit));
    if (at < 0 || stack.slice(0, at).some(isPainted)) return false;
    const frame = element.ownerDocument.defaultView.frameElement;
    return !frame || isHit(frame, x + frame.getBoundingClientRect().x, y + frame.getBoundingClientRect().y);
  };
  const element = this.nodeType === Node.TEXT_NODE ? this.parentElement : this;
  if (!element?.checkVisibility || element.getRootNode().host?.localName === "tabrein-overlay") return [];
  const shows = (isText ? element : element.parentElement)?.checkVisibility({ opacityProperty: true });
  const isLegible = !isText || !isClear(getComputedStyle(element).color);
  return (boxes ?? [...element.getClientRects()]).map(
    ({ x, y, width, height }) =>
      shows && isLegible && width > 2 && height > 2 && isHit(element, x + width / 2, y + height / 2),
  );
}

/** Runs in the page, on a document. */
function hittable(on) {
  this.hittable ??= new this.defaultView.CSSStyleSheet();
  this.hittable.replaceSync(on ? "* { pointer-events: auto !important }" : "");
  this.adoptedStyleSheets = [...this.adoptedStyleSheets, this.hittable];
}

/** Runs in the page, on a control. */
function fieldText() {
  const isText = this.matches("textarea, input:not([type=password], [type=checkbox], [type=radio], [type=range])");
  return isText && this.checkVisibility({ opacityProperty: true }) ? this.value || this.placeholder : "";
}

/** `tab` is a connection of the check's own. Each control has `evaluate`, which calls a function on its element. */
export async function onScreen(tab) {
  const call = async (backendNodeId, work, ...values) => {
    const { object } = await tab.send("DOM.resolveNode", { backendNodeId });
    const { result, exceptionDetails } = await tab.send("Runtime.callFunctionOn", {
      objectId: object.objectId,
      functionDeclaration: String(work),
      arguments: values.map((value) => ({ value })),
      returnByValue: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  };
  const { documents, strings } = await tab.send("DOMSnapshot.captureSnapshot", { computedStyles: ["visibility"] });
  const controls = [];
  const texts = [];
  for (const { frameId, nodes } of documents) {
    // The parts of a date field or a video are the browser's, and are in no document.
    const inDocument = new Set(nodes.backendNodeId);
    const tree = await tab.send("Accessibility.getFullAXTree", { frameId: strings[frameId] });
    const byId = new Map(tree.nodes.map((node) => [node.nodeId, node]));
    for (const node of tree.nodes.filter((each) => isControl(each, byId))) {
      const id = node.backendDOMNodeId;
      if (inDocument.has(id) && (await call(id, hitTests, null, false)).includes(true))
        controls.push({ role: node.role.value, name: node.name?.value ?? "", evaluate: (work) => call(id, work) });
    }
  }

  // Text that lets the pointer through is still seen.
  const makeHittable = (on) => Promise.all(documents.map(({ nodes }) => call(nodes.backendNodeId[0], hittable, on)));
  await makeHittable(true);
  for (const { nodes, layout, textBoxes, scrollOffsetX, scrollOffsetY } of documents) {
    const pseudo = new Map(nodes.pseudoType.index.map((node, at) => [node, strings[nodes.pseudoType.value[at]]]));
    const boxes = textBoxes.layoutIndex.map((index, at) => {
      const [x, y, width, height] = textBoxes.bounds[at];
      const text = strings[layout.text[index]].substr(textBoxes.start[at], textBoxes.length[at]);
      const isVisible = strings[layout.styles[index][0]] === "visible";
      return {
        node: layout.nodeIndex[index],
        text: isVisible ? text : "",
        x: x - scrollOffsetX,
        y: y - scrollOffsetY,
        width,
        height,
      };
    });
    const shown = boxes.filter(({ node, text, y }) => /\S/.test(text) && y > -99 && pseudo.get(node) !== "marker");
    for (const [node, lines] of Map.groupBy(shown, (box) => box.node)) {
      const holder = pseudo.has(node) ? nodes.parentIndex[node] : node;
      const hits = await call(nodes.backendNodeId[holder], hitTests, lines, true);
      texts.push(...lines.filter((_, at) => hits[at]).map(({ text }) => text));
    }
  }
  await makeHittable(false);
  for (const { evaluate } of controls) texts.push(await evaluate(fieldText));
  return { controls, texts };
}
