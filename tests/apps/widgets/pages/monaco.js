import { editor } from "monaco-editor";
import { app, PORTS } from "../sample.js";

// The editor works without its workers.
self.MonacoEnvironment = { getWorker: () => new Worker("data:text/javascript,") };
app.style.cssText = "height: 420px; width: 900px";
editor.create(app, {
  language: "yaml",
  value: PORTS.map((port, index) => `${port}:\n  berths: ${index * 12}\n`).join("\n"),
});
