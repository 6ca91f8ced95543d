import { editor } from "monaco-editor";
import { app } from "../sample.js";
import { state } from "../state.js";

// The editor works without its workers.
self.MonacoEnvironment = { getWorker: () => new Worker("data:text/javascript,") };
app.style.cssText = "height: 300px; width: 800px";
const view = editor.create(app, { language: "python", value: "old = 1\n", ariaLabel: "Code" });
Object.defineProperty(state, "code", { enumerable: true, get: () => view.getValue() });
