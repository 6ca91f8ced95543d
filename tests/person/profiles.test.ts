import { COMMANDS } from "#protocol/commands/index.ts";
import { expect, failure, test } from "../harness/test.ts";

/** Written out here, so that a change to the product's own table has to be made twice. */
const DENIED = {
  research: ["inspect", "interact", "script", "browser"],
  "probe-readonly": ["follow", "interact", "script", "adopt", "browser"],
  "test-execute": ["adopt", "browser"],
};

/** Values with which each command would work, by the name of the param. */
const VALUES = {
  target: "input",
  to: "button",
  next: "button",
  value: "x",
  values: ["a"],
  text: "x",
  key: "a",
  pattern: "*",
  expression: "record('script')",
  width: 500,
  height: 500,
  files: [{ name: "a", data: "" }],
  tab_id: 1,
  query: "a",
  steps: ["Send"],
  sub: "typescript",
  name: "a",
  color_scheme: "dark",
  what: "attribute",
  attribute: "id",
  fields: [{ target: "input", value: "x" }],
};

const PAGE = `<table><tr><td><input></table><button>Send</button><script>
  for (const type of ["pointermove", "pointerdown", "keydown", "input", "change", "focusin"]) addEventListener(type, () => record(type), true);
  onload = () => new MutationObserver(() => record("mutation")).observe(document.body, { subtree: true, childList: true, attributes: true });
</script>`;

test.for(Object.entries(DENIED))(
  "%s denies its commands, and each denied call leaves the page untouched",
  async ([profile, effects], { open, client, site }) => {
    const page = await open(PAGE, { profile, allow_private: true });
    const values = { ...VALUES, url: site.add("/r/a/comments/1", "") };
    const denied = COMMANDS.filter(({ effect, scope }) => scope !== "client" && effects.includes(effect));
    for (const { method, params, schema } of denied) {
      const wanted = Object.keys(params).filter(
        (name) =>
          ["target", "value", "next", "attribute"].includes(name) || !schema.shape[name].safeParse(undefined).success,
      );
      const given = { session_id: page.id, ...Object.fromEntries(wanted.map((name) => [name, values[name]])) };
      expect([method, (await failure(client.call(method, given))).code]).toEqual([method, "permission_denied"]);
      const flow = { steps: [{ [method.replace("tool.", "")]: { ...given, session_id: undefined } }] };
      if ("tab_id" in schema.shape && !("tab_id" in params))
        expect([method, (await failure(client.call("flow.run", { session_id: page.id, flow }))).code]).toEqual([
          method,
          "permission_denied",
        ]);
    }
    expect(denied.length).toBeGreaterThan(3);
    expect([site.records, site.requests, await page.text()]).toEqual([[], ["GET /page1"], page.opened.snapshot_text]);
    if (!effects.includes("adopt")) return;
    expect((await failure(client.call("session.start", { profile, tab: "active" }))).code).toBe("permission_denied");
    expect((await page.tabList()).tabs.map(({ scope }) => scope)).toEqual(["agent"]);
  },
);
