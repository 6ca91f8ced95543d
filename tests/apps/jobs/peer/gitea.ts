import { checkComment, checkFile, checkIssue, codeFor } from "../checks/gitea.ts";

export const jobs = {
  async "read a diff and comment on a line"(agent, { url, api }) {
    await agent.run("open", `${url}/skipper/fees/pulls/1/files`);
    await agent.run("get", "text", "table");
    agent.seen("    rate = 2 if length > 12 else 1");
    await agent.run("snapshot", "-i", "-s", ".add-code");
    await agent.run("click", agent.ref('button "Add line comment"'));
    await agent.waitForText("Add single comment");
    await agent.type("Why twelve?");
    await agent.clickButton("Add single comment");
    await checkComment(api);
  },

  async "edit a Python file and commit it"(agent, { url, api }) {
    await agent.run("open", `${url}/skipper/fees/_edit/main/fees.py`);
    await agent.run("wait", ".view-line");
    await agent.run("click", ".view-line");
    // The editor indents what `fill` enters, and keeps the old text. The clipboard can be written only after a key press.
    await agent.run("press", "Control+a");
    await agent.run("clipboard", "write", codeFor(2));
    await agent.run("clipboard", "paste");
    await agent.waitForText("Commit Changes");
    await agent.clickButton("Commit Changes");
    await agent.waitForText("Blame");
    await checkFile(api, codeFor(2));
  },

  async "file an issue with labels"(agent, { url, api }) {
    const [title, body] = ["Fees are wrong", "- in winter\n- in summer"];
    await agent.run("open", `${url}/skipper/fees/issues/new`);
    await agent.type(title);
    await agent.run("snapshot", "-i", "-s", "textarea");
    await agent.run("fill", agent.ref('textbox "Leave a comment"'), body);
    await agent.run("get", "text", ".form");
    await agent.clickText("Labels");
    await agent.run("find", "text", "bug", "click");
    await agent.run("find", "text", "help wanted", "click");
    await agent.clickText("Create Issue");
    await agent.waitForText("opened");
    await checkIssue(api, title, body);
  },
};
