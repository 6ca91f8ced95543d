// Redmine draws its forms again from the server, and binds its handlers late. No step here waits, or looks first.
import assert from "node:assert/strict";

const quietly = async (agent, steps) => {
  for (const words of steps) await agent.run(...words, "--quiet");
};

const begin = async (agent, url, network) => {
  await agent.openUnseen(`${url}/projects/marina`);
  if (network) await agent.run("emulate", "--network", network);
};

function checkIssue(sql, subject, owner) {
  const saved =
    sql(`select trackers.name as tracker, enumerations.name as priority, min(value) as pontoon, max(value) as owner
      from issues join trackers on trackers.id = tracker_id join enumerations on enumerations.id = priority_id
      left join custom_values on customized_id = issues.id
      where subject = '${subject}' group by issues.id`);
  assert.deepEqual(saved, [{ tracker: "Feature", priority: "High", pontoon: "East", owner }]);
}

const NEW_ISSUE = `await page.goto("/projects/marina/issues/new");
await page.getByLabel("Tracker").selectOption("Feature");
await page.getByLabel("Subject").fill(vars.subject);
await page.getByLabel("Owner").fill(vars.owner);
await page.getByLabel("Pontoon").selectOption("East");
await page.getByLabel("Priority").selectOption("High");
await page.getByRole("button", { name: "Create", exact: true }).click();
await page.waitForURL(/issues\\/\\d+$/);`;

const NOTES = `const issues = await page.getByRole("link", { name: /^Berth \\d+$/ }).all();
const list = page.url();
for (const issue of issues) {
  await issue.click();
  await page.getByRole("link", { name: "Edit", exact: true }).first().click();
  await page.getByRole("group", { name: "Notes" }).getByRole("textbox").fill(vars.note);
  await page.getByRole("button", { name: "Submit" }).click();
  await page.goto(list);
}
return issues.length;`;

/** Jobs that take few calls. They run once, on loopback. */
export const shortJobs = {
  async "create an issue with fill-form"(agent, { url, sql }) {
    await agent.open(`${url}/projects/marina/issues/new`);
    const values = { Subject: "Fresh water", Tracker: "Feature", Owner: "Ida", Pontoon: "East", Priority: "High" };
    await agent.run("fill-form", ...Object.entries(values).flat(), "--submit", "Create");
    checkIssue(sql, "Fresh water", "Ida");
  },

  async "create an issue with a script, and keep that as a recipe"(agent, { url, sql }) {
    await agent.openUnseen(url);
    const save = ["--save", "new-feature", "--about", "Create a feature in Marina"];
    await agent.run("run", "--code", NEW_ISSUE, "--var", "subject=Fuel dock", "--var", "owner=Ida", ...save, "-q");
    checkIssue(sql, "Fuel dock", "Ida");
  },

  async "create an issue with the recipe"(agent, { url, sql }) {
    assert.match(await agent.open(url), /new-feature "Create a feature in Marina" --var subject=… --var owner=…/);
    await agent.run("run", "new-feature", "--var", "subject=Slipway", "--var", "owner=Jo", "-q");
    checkIssue(sql, "Slipway", "Jo");
  },

  async "add a note to 15 issues"(agent, { url, sql }) {
    await agent.open(`${url}/projects/marina/issues?set_filter=1&tracker_id=3`);
    await agent.run("run", "--code", NOTES, "--var", "note=Checked", "-q");
    const noted = sql(
      "select count(*) as notes, count(distinct journalized_id) as issues from journals where notes = 'Checked'",
    );
    assert.deepEqual(noted, [{ notes: 15, issues: 15 }]);
  },

  async "record a new issue, and replay that with a subject that is refused"(agent, { url, sql }) {
    await agent.openUnseen(`${url}/projects/marina/issues/new`);
    await quietly(agent, [
      ["record", "start"],
      ["fill-form", "Subject", "Recorded", "--submit", "Create"],
      ["record", "stop", "issue.yaml"],
    ]);
    const replay = (subject) => agent.run("flow", "run", "issue.yaml", "--var", `subject=${subject}`, "-q");
    await replay("Replayed");
    await assert.rejects(replay(" "), /issue\.yaml:\d+: step 4 \(assert\)/);
    assert.equal(sql("select id from issues where subject in ('Recorded', 'Replayed', ' ')").length, 2);
  },
};

export const jobs = {
  async "create an issue with custom fields after changing its tracker"(agent, { url, sql, network }, _, round) {
    const [subject, owner] = [`Shore power ${round}`, `Ida ${round}`];
    await begin(agent, url, network);
    await quietly(agent, [
      ["click", 'link "Issues"'],
      ["click", "text=New issue", "--within", "#content"],
      ["fill", "label=Subject", subject],
      ["select", "label=Tracker", "Feature"],
      ["fill", "label=Owner", owner],
      ["select", "label=Pontoon", "East"],
      ["select", "label=Priority", "High"],
      ["click", 'button "Create"'],
    ]);
    checkIssue(sql, subject, owner);
  },

  async "build and save a filtered query"(agent, { url, sql, network }, _, round) {
    const name = `Urgent leaks ${round}`;
    await begin(agent, url, network);
    await quietly(agent, [
      ["click", 'link "Issues"'],
      // The list remembers the last query.
      ["click", 'link "Clear"', "--within", "#content"],
      ["select", "label=Add filter", "Priority"],
      ["select", "#values_priority_id_1", "Urgent"],
      ["select", "label=Add filter", "Subject"],
      ["fill", "#values_subject", "leak"],
      ["click", "text=Apply"],
      ["click", "text=Save"],
      ["fill", "label=Name", name],
      ["click", 'button "Save"'],
    ]);
    const [{ id: urgent }] = sql("select id from enumerations where name = 'Urgent'");
    const [query, twin] = sql(`select filters from queries where name = '${name}'`);
    assert.equal(twin, undefined);
    assert.match(query.filters.replace(/\s+/g, " "), new RegExp(`priority_id: .*? - '${urgent}' subject: .*? - leak`));
  },
};
