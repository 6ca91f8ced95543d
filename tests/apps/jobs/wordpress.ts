import assert from "node:assert/strict";
import { checkExport, checkPlainPost, checkPost, checkTemplate, copyPicture } from "./checks/wordpress.ts";

async function openPanel(agent, name) {
  const panel = await agent.ref(`button "${name}"`);
  if (agent.line(`button "${name}"`).includes(`"${name}" collapsed`)) await agent.act("click", panel);
}

async function newPost(agent, url) {
  await agent.open(`${url}/wp-admin/post-new.php`);
  if (agent.line('button "Close dialog"')) await agent.act("click", await agent.ref('button "Close dialog"'));
}

async function publish(agent) {
  await agent.act("click", await agent.ref('button "Publish"'));
  await agent.run("click", await agent.ref('button "Publish"'));
  await agent.run("wait-for", "--text", "is now live");
}

const PUBLISHING = /v2\/posts\/\d+(?!\d*\/)/;

/** The request that each job ends with, which the person wants to be asked about every time. */
export const askedJobs = { "publish a post": PUBLISHING, "publish a plain post": PUBLISHING };

export const jobs = {
  async "publish a post"(agent, { url, sql }, folder, round) {
    const [title, category, tag] = ["Winter berths", "Moorings", "winter"].map((name) => (round ? name + round : name));
    copyPicture(folder);
    await newPost(agent, url);
    await openPanel(agent, "Settings");
    await openPanel(agent, "Categories");
    await agent.act("click", await agent.ref('button "Add New Category"'));
    const field = await agent.ref('textbox "NEW CATEGORY NAME"');
    assert.match(
      await agent.act("fill", field, "--value", category, "--submit"),
      new RegExp(`checkbox "${category}" checked`),
    );
    await openPanel(agent, "Tags");
    await agent.run("fill", await agent.ref('combobox "ADD NEW TAG"'), "--value", tag, "--submit");
    await agent.run("fill", await agent.ref('textbox "Add title"'), "--value", title, "--submit");
    await agent.run("paste", "--html", "<h2>Rates</h2><ul><li>Small boats</li><li>Long boats</li></ul>");
    await agent.run("click", await agent.ref('button "Toggle block inserter"'));
    await agent.run("click", await agent.ref('option "Image"'));
    await agent.run("upload", await agent.ref('button "Upload"'), "--file", "quay.png");
    await agent.run("wait-for", "--role", "img", "--name", "file name is quay");
    await publish(agent);
    checkPost(sql, { title, category, tag });
  },

  async "publish a plain post"(agent, { url, sql }, _, round) {
    await newPost(agent, url);
    await agent.run("fill", await agent.ref('textbox "Add title"'), "--value", `Tides ${round}`, "--submit");
    await agent.run("type", "High water is at six.");
    await publish(agent);
    checkPlainPost(sql, `Tides ${round}`);
  },

  async "change a block in the site editor"(agent, { url, sql }) {
    await agent.open(`${url}/wp-admin/site-editor.php`);
    if (agent.line('button "Get Started"')) await agent.act("click", await agent.ref('button "Get Started"'));
    await agent.run("wait-for", "--text", "a blog about philosophy");
    await agent.run("fill", await agent.ref('textbox "Block: Heading"'), "--value", "News from the quay");
    await agent.act("click", await agent.ref('button "Save"'));
    await agent.run("click", await agent.ref('button "Save"'));
    await agent.run("wait-for", "--text", "Site updated");
    checkTemplate(sql);
  },

  async "export the list of posts"(agent, { url, sql }, folder) {
    const [, next] = /\[Next page\]\((@e\d+)\)/.exec(await agent.open(`${url}/wp-admin/edit.php`));
    await agent.run("table", "--next", next, "--out", "posts.csv");
    checkExport(sql, folder);
  },
};
