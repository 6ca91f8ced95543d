import "@xterm/xterm/css/xterm.css";
import { registerRichText } from "@lexical/rich-text";
import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import { Terminal } from "@xterm/xterm";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";
import { app } from "../sample.js";

const box = () => app.appendChild(document.createElement("div"));

new Editor({
  element: box(),
  extensions: [StarterKit],
  content: "<h2>Passage plan</h2><ul><li>Leave at <b>dawn</b></li><li>Round the cape</li></ul><pre>tide = 4.2</pre>",
});

const lexical = createEditor();
lexical.setRootElement(Object.assign(box(), { contentEditable: "true" }));
registerRichText(lexical);
lexical.update(() => $getRoot().append($createParagraphNode().append($createTextNode("Fair winds, all."))));

const terminal = new Terminal({ rows: 10 });
terminal.open(box());
for (let line = 1; line <= 14; line++) terminal.writeln(`\x1b[32msounding ${line}\x1b[0m   ${line * 0.25} m`);
terminal.write("$ ");
