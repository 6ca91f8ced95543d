import { checkExport, checkPlainPost, checkPost, checkTemplate, copyPicture } from "../checks/wordpress.ts";

const POSTS_AS_CSV = `(async()=>{
let d=document,o="Title,Author,Categories,Tags,Comments,Date\\n"
for(;;){
for(r of d.querySelectorAll("#the-list tr"))o+=[...r.querySelectorAll("td")].map(c=>'"'+(c.querySelector(".row-title,[aria-hidden]")??c).textContent.replaceAll('"','""')+'"')+"\\n"
n=d.querySelector("a.next-page")
if(!n)return o
d=new DOMParser().parseFromString(await(await fetch(n.href)).text(),"text/html")
}})()`;

async function publish(agent) {
  await agent.clickButton("Publish", "--exact");
  // The second Publish button takes the focus.
  await agent.run("press", "Enter");
  await agent.waitForText("is now live");
}

export const jobs = {
  async "publish a post"(agent, { url, sql }, folder) {
    const [title, category, tag] = ["Winter berths", "Moorings", "winter"];
    await agent.run("open", `${url}/wp-admin/post-new.php`);
    await agent.waitForText("Tags");
    // This closes the welcome guide.
    await agent.run("press", "Escape");
    await agent.run("get", "text", "[role=main]");
    // It cannot paste HTML, but the editor makes blocks of Markdown as it is typed.
    await agent.type(`${title}\n## Rates\n- Small boats\nLong boats\n\n/image\n`);
    // It uploads only to the file input, which is hidden and has no ref. With a relative path the tab hung.
    await agent.run("upload", "[type=file]", copyPicture(folder));
    await agent.run("wait", "[alt*=quay]");
    await agent.clickButton("Post", "--exact");
    // Tags come first, since the categories push them down while they load.
    await agent.clickButton("Tags");
    await agent.waitForText("ADD NEW TAG");
    await agent.run("find", "role", "combobox", "fill", tag, "--name", agent.seen("TAG"));
    await agent.run("press", "Enter");
    await agent.clickButton("Categories");
    await agent.waitForText("Add New Category");
    await agent.clickButton("Add New Category");
    await agent.type(`\t${category}\n`);
    await agent.waitForText(category);
    await publish(agent);
    checkPost(sql, { title, category, tag });
  },

  async "publish a plain post"(agent, { url, sql }) {
    await agent.run("open", `${url}/wp-admin/post-new.php`);
    await agent.waitForText("Publish");
    await agent.type("Tides 0\nHigh water is at six.");
    await publish(agent);
    checkPlainPost(sql, "Tides 0");
  },

  async "change a block in the site editor"(agent, { url, sql }) {
    await agent.run("open", `${url}/wp-admin/site-editor.php`);
    // The heading is not in `snapshot -i`, and neither `find` nor `wait --text` reaches it in the frame.
    await agent.run("wait", "iframe");
    await agent.run("frame", "iframe");
    await agent.run("wait", "h1");
    // `fill` would leave the old text in place.
    await agent.run("focus", "h1");
    await agent.run("press", "Control+a");
    await agent.type("News from the quay");
    await agent.run("frame", "main");
    await agent.waitForText("Save");
    await agent.clickButton("Save");
    await agent.run("press", "Enter");
    await agent.waitForText("Site updated");
    checkTemplate(sql);
  },

  async "export the list of posts"(agent, { url, sql }, folder) {
    await agent.run("open", `${url}/wp-admin/edit.php`);
    await agent.save(POSTS_AS_CSV, "posts.csv");
    checkExport(sql, folder);
  },
};
