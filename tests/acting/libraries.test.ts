// Each job is one call on a real widget library, and is judged by what the library has told the app.
import { rmSync } from "node:fs";
import { afterAll, beforeAll } from "vitest";
import { buildWidgets } from "../apps/widgets.ts";
import { temporaryFolder } from "../harness/browser.ts";
import { folderWith } from "../harness/folder.ts";
import { testInPage as base, describe, expect, failure } from "../harness/test.ts";

const built = temporaryFolder();
beforeAll(() => buildWidgets("forms", built), 180_000);
afterAll(() => rmSync(built, { recursive: true }));

const test = base.extend({
  form: async ({ open, site }, use) => {
    const url = site.addFolder("/forms/", built);
    await use(async (name) => {
      const page = await open(`${url}${name}.html`);
      return Object.assign(page, { state: async () => JSON.parse(await page.js("JSON.stringify(state)")) });
    });
  },
});

const choose = async (page, line, ...values) => page.select(await page.ref(line), { values });
const fill = async (page, line, value) => page.fill(await page.ref(line), { value });

const PYTHON = `def fee(boat):\n    if boat["length"] > 10:\n        return (12,\n  'x')\n\n    return 8\nprint(fee({}))\n`;

describe("MUI", () => {
  test("select chooses in a Select and in Autocompletes", async ({ form }) => {
    const page = await form("mui");
    expect(await choose(page, 'combobox "Port', "Varna")).toMatchObject({ selected_labels: ["Varna"] });
    await choose(page, 'combobox "Home', "Oslo");
    await choose(page, 'combobox "Route', "Kiel", "Riga");
    expect(await page.state()).toMatchObject({ port: "Varna", home: "Oslo", route: ["Kiel", "Riga"] });
  });

  test("select leaves all as it was when the option is disabled or missing", async ({ form }) => {
    const page = await form("mui");
    expect((await failure(choose(page, 'combobox "Port', "Dover"))).message).toContain("disabled");
    const missing = await failure(choose(page, 'combobox "Home', "Osaka"));
    expect(missing).toMatchObject({ code: "not_found", hint: expect.stringContaining("Oslo") });
    expect(await page.state()).toMatchObject({ port: "", home: null });
    expect(await page.text()).not.toMatch(/Osaka|option/);
  });

  test("a click opens the Select", async ({ form }) => {
    const page = await form("mui");
    await page.click(await page.ref('combobox "Port'));
    await page.click({ role: "option", name: "Faro" });
    expect((await page.state()).port).toBe("Faro");
  });

  test("fill lists the suggestions, and text that was not chosen holds the next click back", async ({ form }) => {
    const page = await form("mui");
    const book = await page.ref("BOOK");
    const { suggestions, notes } = await fill(page, 'combobox "Home', "Ber");
    expect(suggestions.map(({ name }) => name)).toEqual(["Aberdeen", "Bergen"]);
    expect(notes.join()).toContain("nothing is chosen yet");
    expect((await failure(page.click(book))).code).toBe("value_rejected");
    expect(await page.state()).not.toHaveProperty("booked");

    await page.click((await fill(page, 'combobox "Home', "Berg")).suggestions[0].ref);
    await page.click(book);
    expect((await page.state()).booked).toBe("Bergen");
  });

  test("fill sets date segments, time segments and a slider", async ({ form }) => {
    const page = await form("mui");
    await page.fill({ role: "group", name: "Arrival" }, { value: "2027-03-09" });
    await page.fill({ role: "group", name: "Tide" }, { value: "14:05" });
    await fill(page, "slider", "27");
    expect((await failure(fill(page, "slider", "41"))).code).toBe("value_rejected");
    expect(await page.state()).toMatchObject({ arrival: "2027-03-09", tide: "14:05", length: 27 });
  });
});

describe("Ant Design", () => {
  test("select scrolls a virtual list, searches, takes several, and walks a cascader", async ({ form }) => {
    const page = await form("antd");
    await choose(page, 'combobox "Boat', "Boat 97");
    await choose(page, 'combobox "Port', "Umeå");
    await choose(page, 'combobox "Route', "Oslo", "Bergen");
    await choose(page, 'combobox "Coast', "Atlantic", "Dover");
    expect(await page.state()).toMatchObject({
      boat: "boat 97",
      port: "umeå",
      route: ["oslo", "bergen"],
      coast: ["atlantic", "dover"],
    });
  });

  test("fill sets a date, a number, a slider and a code", async ({ form }) => {
    const page = await form("antd");
    await fill(page, 'textbox "Arrival', "2027-03-09");
    await fill(page, "spinbutton", "7");
    await fill(page, "slider", "63");
    await fill(page, "Character 1 of 6", "408213");
    expect(await page.state()).toMatchObject({ arrival: "2027-03-09", crew: 7, length: 63, code: "408213" });
  });

  test("fill tells of a number over the maximum and of a day that cannot be chosen", async ({ form }) => {
    const page = await form("antd");
    expect((await failure(fill(page, "spinbutton", "25"))).message).toContain("up to 10");
    expect(await fill(page, 'textbox "Arrival', "2027-03-07")).toMatchObject({ verified: "unverified" });
    expect(await page.state()).toEqual({});
  });

  test("upload drops on a zone that opens no file dialog", async ({ form, browser }) => {
    const page = await form("antd");
    const words = ["upload", await page.ref("Drop the papers"), "--file", "crew.txt", "--session", page.id];
    expect((await browser.cli(words, { cwd: folderWith({ "crew.txt": "Ann" }) })).stderr).toBe("");
    expect((await page.state()).file).toBe("crew.txt");
  });
});

test("Radix: select chooses in a Select and a menu, and fill sets a slider", async ({ form }) => {
  const page = await form("radix");
  await choose(page, 'combobox "Port', "Tallinn");
  await choose(page, 'button "Rig', "Ketch");
  await fill(page, "slider", "645");
  expect(await page.state()).toEqual({ port: "Tallinn", rig: "Ketch", fuel: 645 });
  expect((await failure(fill(page, "slider", "647"))).message).toContain("does not stop at 647");
});

test("react-select: select chooses with and without a search, several, and what a server finds", async ({ form }) => {
  const page = await form("react-select");
  expect((await failure(fill(page, 'combobox "Port', "Osaka"))).code).toBe("value_rejected");
  await choose(page, 'combobox "Port', "Split");
  await choose(page, 'combobox "Flag', "Varna");
  await choose(page, 'combobox "Route', "Kiel", "Faro");
  await choose(page, 'combobox "Home', "Nantes");
  expect(await page.state()).toEqual({ port: "split", flag: "varna", route: ["kiel", "faro"], home: "nantes" });
});

test.for(["Headless UI", "Shoelace", "Choices"])(
  "%s: select replaces the values that were chosen",
  async (name, { form }) => {
    const page = await form("several");
    const control = await page.ref(`${name === "Choices" ? "listbox" : "combobox"} "${name}`);
    await page.select(control, { values: ["Kiel", "Oslo"] });
    await page.select(control, { values: ["Oslo", "Riga"] });
    expect((await page.state())[name].toSorted()).toEqual(["Oslo", "Riga"]);
    expect(await page.text()).not.toContain("expanded");
  },
);

describe("AG Grid", () => {
  const cell = (row, column) => `[row-index="${row}"] [col-id=${column}]`;

  test("fill and select edit cells, and fail when the grid refuses", async ({ form }) => {
    const page = await form("ag-grid");
    await page.fill(cell(1, "boat"), { value: "Puffin" });
    await page.select(cell(1, "port"), { values: ["Riga"] });
    await page.fill(cell(1, "length"), { value: "31" });
    expect((await failure(page.fill(cell(1, "length"), { value: "500" }))).code).toBe("value_rejected");
    expect((await page.state()).rows[1]).toMatchObject({ boat: "Puffin", port: "Riga", length: 31 });
  });

  test("scroll says how far the rows moved, and finds one that is not drawn", async ({ form }) => {
    const page = await form("ag-grid");
    const range = () => page.js("grid.getVerticalPixelRange()");
    const first = await page.scroll({ role: "grid" }, { direction: "down" });
    expect(first).toMatchObject({ moved: (await range()).top, at_end: false });
    expect(first.moved).toBeGreaterThan(200);
    await page.scroll({ role: "grid" }, { until: "Boat 140" });
    const [{ top, bottom }, row] = [await range(), await page.js("grid.getDisplayedRowAtIndex(139).rowTop")];
    expect(row).toSatisfy((offset) => offset >= top && offset < bottom);
    expect((await page.scroll({ role: "grid" }, { direction: "bottom" })).at_end).toBe(true);
    expect(await page.js("grid.getLastDisplayedRowIndex()")).toBe(599);
  });
});

describe.for(["monaco", "codemirror"])("%s", (name) => {
  test("fill and type give it exactly the text", async ({ form }) => {
    const page = await form(name);
    await fill(page, "textbox", PYTHON);
    expect((await page.state()).code).toBe(PYTHON);
    await page.type(PYTHON);
    expect((await page.state()).code).toBe(PYTHON + PYTHON);
    await fill(page, "textbox", "");
    expect((await page.state()).code).toBe("");
  });

  test("fill and copy cover the lines that are not drawn, and scroll gets to both ends", async ({ form }) => {
    const page = await form(name);
    const code = `first = 0\n${PYTHON.repeat(40)}last = 1`;
    await fill(page, "textbox", code);
    expect((await page.state()).code).toBe(code);
    expect((await page.copy(await page.ref("textbox"))).text).toBe(code);
    const drawn = async () => (await page.js("app.innerText")).replaceAll("\u00a0", " ");
    expect((await page.scroll(await page.ref("textbox"), { direction: "top" })).at_end).toBe(true);
    expect(await drawn()).toContain("first = 0");
    expect(await page.scroll(await page.ref("textbox"), { direction: "down" })).toMatchObject({ at_end: false });
  });
});

test("Tiptap takes text and pasted HTML, and xterm a line", async ({ form }) => {
  const page = await form("editors");
  await fill(page, 'textbox "Plan', "Sail at ");
  await page.paste("<em>dawn</em>", { html: "" });
  expect((await page.state()).plan).toMatch(/^<p>Sail at.<em>dawn<\/em><\/p>$/);
  const terminal = await page.ref("Terminal");
  expect((await failure(page.fill(terminal, { value: "ls" }))).hint).toContain("`type`");
  await page.type("ls -l\n", terminal);
  expect((await page.state()).typed).toBe("ls -l\r");
});

test("dnd-kit: drag puts an item before or after another", async ({ form }) => {
  const page = await form("sortable");
  await page.drag(await page.ref("Aberdeen"), { to: await page.ref("Dover"), position: "before" });
  expect((await page.state()).stops).toEqual(["Bergen", "Cádiz", "Aberdeen", "Dover"]);
  await page.drag(await page.ref("Dover"), { to: await page.ref("Bergen"), position: "after" });
  expect((await page.state()).stops).toEqual(["Bergen", "Dover", "Cádiz", "Aberdeen"]);
});

test("a recording of these jobs replays, also with other values", async ({ form, browser }) => {
  const cwd = folderWith();
  const replay = async (page, values) => {
    const { json } = await browser.cli(["record", "stop", "--out", "job.yaml", "--session", page.id, "--json"], {
      cwd,
    });
    const fresh = await form("radix");
    const vars = values.flatMap((value, index) => ["--var", `${json.variables[index]}=${value}`]);
    const { stderr } = await browser.cli(["flow", "run", "job.yaml", "--session", fresh.id, "--quiet", ...vars], {
      cwd,
    });
    expect(stderr).toBe("");
    rmSync(`${cwd}/job.yaml`);
    return fresh.state();
  };

  const page = await form("mui");
  await page.recordStart();
  await choose(page, 'combobox "Port', "Kiel");
  await page.click((await fill(page, 'combobox "Home', "Lis")).suggestions[0].ref);
  await page.fill({ role: "group", name: "Arrival" }, { value: "2027-03-09" });
  await fill(page, "slider", "27");
  await page.press("ArrowRight", await page.ref("slider"), { repeat: 3 });
  await page.click(await page.ref("BOOK"));
  expect(await replay(page, ["Lisb", "2028-11-30", "12"])).toMatchObject({
    port: "Kiel",
    booked: "Lisbon",
    arrival: "2028-11-30",
    length: 15,
  });

  const list = await form("sortable");
  await list.recordStart();
  await list.drag(await list.ref("Aberdeen"), { to: await list.ref("Dover"), position: "before" });
  expect((await replay(list, [])).stops).toEqual(["Bergen", "Cádiz", "Aberdeen", "Dover"]);
});

test("submit and confirm know the dialogs of Ant Design and MUI", async ({ form }) => {
  const page = await form("dialogs");
  await page.do({
    steps: ["Rename", "Title=Oars", "submit", "Move", "Port=Kiel", "submit", "Delete @ Bob", "confirm"],
  });
  expect((await page.state()).pressed).toEqual(["renamed", "moved", "Bob"]);
});
