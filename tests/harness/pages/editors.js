// Each editor gives a function that reads its own state, which is not the DOM's.
import { basicSetup, EditorView as CodeMirror } from "codemirror";
import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import Quill from "quill";
import { createElement, useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

const LONG_TEXT = Array.from({ length: 500 }, (_, line) => `old line ${line}`).join("\n");

window.editors = {
  contenteditable(host) {
    host.innerHTML = "<div contenteditable style='white-space:pre-wrap'><b>old</b> text</div>";
    // biome-ignore lint/performance/useDomNodeTextContent: only innerText has the line breaks
    return () => host.firstChild.innerText;
  },
  ProseMirror(host) {
    const doc = schema.node("doc", null, [
      schema.node("heading", null, schema.text("old")),
      schema.node("paragraph", null, schema.text("text")),
    ]);
    const view = new EditorView(host, {
      state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }),
      attributes: { style: "white-space:pre-wrap" },
    });
    return () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n");
  },
  CodeMirror(host) {
    const view = new CodeMirror({
      doc: LONG_TEXT,
      extensions: [basicSetup, CodeMirror.theme({ "&": { height: "200px" } })],
      parent: host,
    });
    return () => view.state.doc.toString();
  },
  Quill(host) {
    const quill = new Quill(host, { placeholder: "Write" });
    host.style.whiteSpace = "pre-wrap";
    quill.setText("old\ntext");
    return () => quill.getText().replace(/\n$/, "");
  },
  React(host) {
    let state;
    function Field() {
      const [value, setValue] = useState("old");
      state = value;
      return createElement("textarea", { value, onChange: (event) => setValue(event.target.value) });
    }
    flushSync(() => createRoot(host).render(createElement(Field)));
    return () => state;
  },
};
