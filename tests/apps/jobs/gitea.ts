import assert from "node:assert/strict";
import { checkComment, checkFile, checkIssue, codeFor } from "./checks/gitea.ts";

async function fileIssue(agent, title) {
  await agent.run("fill", await agent.ref('textbox "Title"'), "--value", title);
  await agent.run("fill", await agent.ref('textbox "Leave a comment"'), "--value", "- in winter\n- in summer");
  await agent.run("select", await agent.ref('="Labels"'), "--value", "bug", "--value", "help wanted");
  await agent.run("click", await agent.ref('button "Create Issue"'));
  await agent.run("wait-for", "--text", "opened");
}

async function commit(agent, code) {
  await agent.run("wait-for", "--label", "Editor content");
  await agent.run("fill", await agent.ref('textbox "Editor content"'), "--value", code);
  await agent.run("click", await agent.ref('button "Commit Changes"'));
  await agent.run("wait-for", "--text", "Blame");
}

/** The request that each job ends with, which the person wants to be asked about every time. */
export const askedJobs = { "edit a Python file and commit it": /_edit/, "file an issue with labels": /issues\/new/ };

export const jobs = {
  async "read a diff and comment on a line"(agent, { url, api }) {
    const page = await agent.open(`${url}/skipper/fees/pulls/1/files`);
    const [, button, added] = /"\+" (@e\d+) button "Add line comment", "(.*)"/.exec(page);
    assert.equal(added, "    rate = 2 if length > 12 else 1");
    await agent.run("click", button);
    await agent.run("fill", await agent.ref('textbox "Leave a comment"'), "--value", "Why twelve?");
    await agent.run("click", await agent.ref('button "Add single comment"'));
    await checkComment(api);
  },

  async "edit a Python file and commit it"(agent, { url, api }, _, round) {
    await agent.open(`${url}/skipper/fees/_edit/main/fees.py`);
    await commit(agent, codeFor(2 + round * 10));
    await checkFile(api, codeFor(2 + round * 10));
  },

  async "file an issue with labels"(agent, { url, api }, _, round) {
    const title = `Fees are wrong${"!".repeat(round)}`;
    await agent.open(`${url}/skipper/fees/issues/new`);
    await fileIssue(agent, title);
    await checkIssue(api, title, "- in winter\n- in summer");
  },

  async "record those two"(agent, { url, api }) {
    await agent.open(`${url}/skipper/fees/issues/new`);
    await agent.run("record", "start");
    await fileIssue(agent, "Fees are still wrong");
    await agent.open(`${url}/skipper/fees/_edit/main/fees.py`);
    await commit(agent, codeFor(4));
    await agent.run("record", "stop", "--out", "fees.yaml");
    await checkFile(api, codeFor(4));
  },

  async "replay them with other variables"(agent, { api }) {
    const variables = { title: 'A "third" issue', leave_a_comment: "Seen twice.", editor_content: codeFor(5) };
    const flags = Object.entries(variables).flatMap(([name, value]) => ["--var", `${name}=${value}`]);
    await agent.run("flow", "run", "fees.yaml", ...flags);
    await checkIssue(api, variables.title, variables.leave_a_comment);
    await checkFile(api, codeFor(5));
  },
};
