/** Screens of software that others wrote: an address in an app, and the steps that then lead to the screen. */

const click = (target, params) => (page) => page.click(target, params);
const button = (name) => click({ role: "button", name, exact: true });
const wait = (target) => (page) => page.waitFor(target, { timeout_ms: 90_000 });
const press = (key) => (page) => page.press(key);

const SCREENS = {
  wordpress: {
    "quick edit": ["/wp-admin/edit.php?post_type=page", button("Quick edit “Sample Page” inline")],
    categories: ["/wp-admin/edit-tags.php?taxonomy=category"],
    comments: ["/wp-admin/edit-comments.php", button("Screen Options")],
    settings: ["/wp-admin/options-general.php"],
    profile: ["/wp-admin/profile.php"],
    "media library": ["/wp-admin/upload.php"],
    "welcome guide": ["/wp-admin/post-new.php", wait(".components-guide")],
    "block inserter": [
      "/wp-admin/post.php?post=2&action=edit",
      wait(".edit-post-header"),
      press("Escape"),
      button("Toggle block inserter"),
    ],
    "editor menu": [
      "/wp-admin/post.php?post=1&action=edit",
      wait(".edit-post-header"),
      press("Escape"),
      button("Options"),
    ],
    templates: ["/wp-admin/site-editor.php?postType=wp_template", wait("table")],
    "front page": ["/?p=1"],
  },
  phpmyadmin: {
    home: ["/index.php"],
    structure: ["/index.php?route=/table/structure&db=harbour&table=berths"],
    insert: ["/index.php?route=/table/change&db=harbour&table=berths"],
    search: ["/index.php?route=/table/search&db=harbour&table=berths"],
    "drop dialog": ["/index.php?route=/database/structure&db=harbour", click("a.drop_table_anchor")],
    "query editor": ["/index.php?route=/table/sql&db=wordpress&table=wp_users", click("#selectall")],
  },
  jupyterlab: {
    "file editor": ["/lab/workspaces/a/tree/tides.py", wait(".cm-content")],
    "csv viewer": ["/lab/workspaces/b/tree/depths.csv", wait(".jp-CSVViewer")],
    "command palette": ["/lab/workspaces/c", wait(".jp-Launcher"), press("Ctrl+Shift+C")],
    "file menu": ["/lab/workspaces/d", wait(".jp-Launcher"), click({ text: "tides.py" }, { button: "right" })],
    settings: ["/lab/workspaces/e", wait(".jp-Launcher"), press("Ctrl+,"), wait(".jp-PluginList")],
  },
  gitea: {
    dashboard: ["/"],
    repository: ["/skipper/fees"],
    source: ["/skipper/fees/src/branch/long-boats/fees.py"],
    "split diff": ["/skipper/fees/pulls/1/files?style=split", button("Review")],
    "pull request": ["/skipper/fees/pulls/1"],
    "label menu": ["/skipper/fees/issues/new", click({ text: "Labels", exact: true })],
    "repository settings": ["/skipper/fees/settings"],
  },
  widgets: {
    MUI: ["/mui.html"],
    "MUI suggestions": ["/mui.html", button("Open")],
    "MUI calendar": ["/mui.html", click({ role: "button", name: "Choose date" })],
    "MUI dialog": ["/mui.html", click({ text: "Release berth" })],
    "MUI drawer": ["/mui.html", click({ text: "Services" })],
    "MUI grid filter": ["/mui-grid.html", button("Filters")],
    "Ant Design": ["/antd.html"],
    "Ant Design tree select": ["/antd.html", click("#coast")],
    "Ant Design range": ["/antd.html", click("#from")],
    "Ant Design drawer": ["/antd.html", button("Add crew")],
    Radix: ["/radix.html"],
    "Radix select": ["/radix.html", (page) => page.press("Enter", { target: { role: "combobox", name: "Start" } })],
    "Radix alert": ["/radix.html", button("Call off")],
    "react-select": ["/radix.html", click("#stops")],
    "AG Grid": ["/ag-grid.html"],
    "Monaco search": ["/monaco.html", click({ role: "textbox" }), press("Ctrl+H")],
    "Tiptap, Lexical and xterm.js": ["/editors.html"],
    "Leaflet, Chart.js and dnd kit": ["/drawings.html"],
  },
};

/** `apps` has the address of each app. A screen without steps has no `reach`. */
export function screensOf(apps) {
  return Object.entries(apps).flatMap(([app, { url }]) =>
    Object.entries(SCREENS[app]).map(([name, [path, ...steps]]) => ({
      name: `${app}: ${name}`,
      url: url + path,
      reach:
        steps.length > 0
          ? (page) => steps.reduce((done, step) => done.then(() => step(page)), Promise.resolve())
          : undefined,
    })),
  );
}
