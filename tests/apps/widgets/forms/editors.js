import "@xterm/xterm/css/xterm.css";
import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import { Terminal } from "@xterm/xterm";
import { app } from "../sample.js";
import { state } from "../state.js";

const box = () => app.appendChild(document.createElement("div"));

new Editor({
  element: box(),
  extensions: [StarterKit],
  content: "<p>Old <b>plan</b></p>",
  editorProps: { attributes: { "aria-label": "Plan" } },
  onUpdate: ({ editor }) => (state.plan = editor.getHTML()),
});

const terminal = new Terminal({ rows: 8 });
terminal.open(box());
state.typed = "";
terminal.onData((data) => {
  state.typed += data;
  terminal.write(data.replaceAll("\r", "\r\ndone\r\n"));
});
