/** The same jobs for an agent that knows each app by heart. Like agent-browser's scripts, it reads only what the job asks for. */
import assert from "node:assert/strict";
import { checkComment, checkFile, checkIssue, codeFor } from "./checks/gitea.ts";
import { CODE, COMMAND, checkNotebook, checkSum } from "./checks/jupyterlab.ts";
import { checkExport as checkBerths, checkCell, NAME, QUERY } from "./checks/phpmyadmin.ts";
import { checkExport, checkPlainPost, checkPost, checkTemplate, copyPicture } from "./checks/wordpress.ts";

const press = (agent, name, ...flags) => agent.run("click", `button "${name}"`, ...flags);

async function publish(agent) {
  await press(agent, "Publish", "--exact");
  await agent.run("click", ".editor-post-publish-button");
  await agent.run("wait-for", "text=is now live");
}

export const wordpress = {
  jobs: {
    async "publish a post"(agent, { url, sql }, folder) {
      const [title, category, tag] = ["Winter berths", "Moorings", "winter"];
      copyPicture(folder);
      await agent.openUnseen(`${url}/wp-admin/post-new.php`);
      await press(agent, "Close dialog");
      await press(agent, "Tags");
      await agent.run("fill", "label=Add new tag", tag, "--submit");
      await press(agent, "Categories");
      await press(agent, "Add New Category");
      await agent.run("fill", "label=New category name", category, "--submit");
      await agent.run("type", "label=Add title", `${title}\n## Rates\n- Small boats\nLong boats\n\n/image\n`);
      await agent.run("upload", 'button "Upload"', "quay.png");
      await agent.run("wait-for", "[alt*=quay]");
      await publish(agent);
      checkPost(sql, { title, category, tag });
    },

    async "publish a plain post"(agent, { url, sql }) {
      await agent.openUnseen(`${url}/wp-admin/post-new.php`);
      await agent.run("type", "label=Add title", "Tides 0\nHigh water is at six.");
      await publish(agent);
      checkPlainPost(sql, "Tides 0");
    },

    async "change a block in the site editor"(agent, { url, sql }) {
      await agent.openUnseen(`${url}/wp-admin/site-editor.php`);
      await agent.run("fill", "text=about philosophy", "News from the quay");
      await press(agent, "Save", "--exact");
      await agent.run("press", "Enter");
      await agent.run("wait-for", "text=Site updated");
      checkTemplate(sql);
    },

    async "export the list of posts"(agent, { url, sql }, folder) {
      await agent.openUnseen(`${url}/wp-admin/edit.php`);
      await agent.run("table", "--next", ".top .next-page", "--out", "posts.csv");
      checkExport(sql, folder);
    },
  },
};

export const jupyterlab = {
  jobs: {
    async "make, run and rename a notebook"(agent, { url, files }) {
      await agent.openUnseen(`${url}/lab/workspaces/notebook`);
      await agent.run("click", "[data-category=Notebook]");
      await agent.run("wait-for", "text=| Idle", "--timeout", "90s");
      await agent.run("fill", ".cm-content", CODE);
      await agent.run("press", "Shift+Enter");
      await agent.run("wait-for", "text=fee 42");
      await agent.run("press", "Ctrl+S");
      await agent.run("fill", "label=File name", "fees.ipynb", "--exact", "--submit");
      await checkNotebook(files);
    },

    async "run a command in the terminal"(agent, { url, files }) {
      await agent.openUnseen(`${url}/lab/workspaces/terminal`);
      await press(agent, "Terminal");
      await agent.run("type", "label=Terminal input", COMMAND);
      const [shown] = await agent.poll(/^\d+ \d+$/m, "copy", "label=Terminal input");
      checkSum(files, shown);
    },
  },
};

export const gitea = {
  jobs: {
    async "read a diff and comment on a line"(agent, { url, api }) {
      await agent.openUnseen(`${url}/skipper/fees/pulls/1/files`);
      const diff = await agent.run("snapshot", "--within", "table");
      const [, button, added] = /"\+" (@e\d+) button "Add line comment", "(.*)"/.exec(diff);
      assert.equal(added, "    rate = 2 if length > 12 else 1");
      await agent.run("click", button);
      await agent.run("fill", "placeholder=Leave a comment", "Why twelve?");
      await press(agent, "Add single comment");
      await checkComment(api);
    },

    async "edit a Python file and commit it"(agent, { url, api }) {
      await agent.openUnseen(`${url}/skipper/fees/_edit/main/fees.py`);
      await agent.run("fill", "label=Editor content", codeFor(2));
      await press(agent, "Commit Changes");
      await agent.run("wait-for", "text=Blame");
      await checkFile(api, codeFor(2));
    },

    async "file an issue with labels"(agent, { url, api }) {
      const [title, body] = ["Fees are wrong", "- in winter\n- in summer"];
      await agent.openUnseen(`${url}/skipper/fees/issues/new`);
      await agent.run("fill", "placeholder=Title", title);
      await agent.run("fill", "placeholder=Leave a comment", "--value", body);
      await agent.run("select", "text=Labels", "bug", "help wanted", "--exact");
      await press(agent, "Create Issue");
      await agent.run("wait-for", "text=opened");
      await checkIssue(api, title, body);
    },
  },
};

export const phpmyadmin = {
  jobs: {
    async "run a query, edit a cell, export"(agent, { url, sql }, folder) {
      await agent.openUnseen(`${url}/index.php?route=/database/sql&db=harbour`);
      await agent.run("fill", "#sqlqueryform .CodeMirror", QUERY);
      await agent.run("press", "Ctrl+Enter");
      await agent.run("fill", "text=Boat 7", NAME, "--exact");
      checkCell(sql);
      await agent.run("table", "text=Boat 12", "--out", "berths.csv");
      checkBerths(sql, folder);
    },
  },
};
