/** What `pin.ts` has a release do, and what the tests then expect of what it stored. */

export const SHOP = `<label>Name <input id="name"></label><label>Password <input id="password" type="password"></label>
<label>Size <select><option>Small<option>Large</select></label><label><input id="gift" type="checkbox">Gift</label>
<button onclick="if (confirm('Order?')) { record([...document.querySelectorAll('input,select')].map((field) => field.type === 'checkbox' ? field.checked : field.value)); done.textContent = 'Thanks' }">Order</button>
<p id="done" role="status"></p>`;

/** Commands that read what was stored. None of them lists the others. */
export const QUERIES = [
  ["log", "--session", "shop"],
  ["metrics", "export", "--flow", "recorded"],
  ["metrics", "summary", "--run-id", "nightly"],
  ["sources", "Green tea"],
];

export const OTHER_EXTENSION = "a".repeat(32);

export async function installEverything(person) {
  for (const words of [
    ["install", "--user-data-dir", person.path("profile"), "--extension-id", OTHER_EXTENSION],
    ["install-skill", "--harness", "cursor", "--mcp", "--yes"],
  ]) {
    const { code, stderr } = await person.tabrein(words);
    if (code !== 0) throw new Error(stderr);
  }
}
