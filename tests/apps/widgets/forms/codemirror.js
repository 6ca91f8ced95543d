import { python } from "@codemirror/lang-python";
import { basicSetup, EditorView } from "codemirror";
import { app } from "../sample.js";
import { state } from "../state.js";

const view = new EditorView({
  parent: app,
  doc: "old = 1\n",
  extensions: [
    basicSetup,
    python(),
    EditorView.theme({ "&": { height: "300px" } }),
    EditorView.contentAttributes.of({ "aria-label": "Code" }),
  ],
});
Object.defineProperty(state, "code", { enumerable: true, get: () => view.state.doc.toString() });
