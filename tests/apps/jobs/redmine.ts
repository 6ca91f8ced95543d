// Redmine draws its forms again from the server, and binds its handlers late. No step here waits, or looks first.
import assert from "node:assert/strict";

const quietly = async (agent, steps) => {
  for (const words of steps) await agent.run(...words, "--quiet");
};

const begin = async (agent, url, network) => {
  await agent.openUnseen(`${url}/projects/marina`);
  if (network) await agent.run("emulate", "--network", network);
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
    const saved =
      sql(`select trackers.name as tracker, enumerations.name as priority, min(value) as pontoon, max(value) as owner
      from issues join trackers on trackers.id = tracker_id join enumerations on enumerations.id = priority_id
      left join custom_values on customized_id = issues.id
      where subject = '${subject}' group by issues.id`);
    assert.deepEqual(saved, [{ tracker: "Feature", priority: "High", pontoon: "East", owner }]);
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
