import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { createServer } from "vite";
import { vi } from "vitest";
import { until } from "../harness/browser.ts";
import { folderWith } from "../harness/folder.ts";
import { ROOT } from "../harness/site.ts";
import { expect, test } from "../harness/test.ts";
import { closePopup, pointerIn } from "./pointing.ts";

const PACKAGES = join(ROOT, "tests/apps/widgets/node_modules");

const APPS = {
  "src/Basket.jsx": `import { Switch } from "radix-ui";
import { createRoot } from "react-dom/client";

const Total = ({ euros }) => <p id="total">{euros} euros</p>;

function Basket() {
  return (
    <section>
      <Total euros={3} />
      <Switch.Root id="gift">Gift</Switch.Root>
    </section>
  );
}
createRoot(document.querySelector("#react")).render(<Basket />);`,
  "src/Search.vue": `<template>\n  <form>\n    <input id="query">\n  </form>\n</template>`,
  "src/Footer.svelte": `<script>\n  let year = 2026;\n</script>\n\n<footer>\n  <p id="year">{year}</p>\n</footer>`,
  "src/main.js": `import { mount } from "svelte";
import { createApp } from "vue";
import "./Basket.jsx";
import Footer from "./Footer.svelte";
import Search from "./Search.vue";
createApp(Search).mount("#vue");
mount(Footer, { target: document.body });`,
  "index.html": `<body style="padding-top:80px"><div id="react"></div><div id="vue"></div><h1>Plain</h1><script type="module" src="/src/main.js"></script>`,
};

test("leads from a pin to the source of React, Vue and Svelte in a Vite development server", async ({
  browser,
  client,
  onTestFinished,
}) => {
  const root = folderWith(APPS);
  symlinkSync(PACKAGES, join(root, "node_modules"));
  const { default: vue } = await import(join(PACKAGES, "@vitejs/plugin-vue/dist/index.mjs"));
  const { svelte } = await import(join(PACKAGES, "@sveltejs/vite-plugin-svelte/src/index.js"));
  // Vitest has set NODE_ENV, and only a development build tells of its source.
  vi.stubEnv("NODE_ENV", "development");
  onTestFinished(() => vi.unstubAllEnvs());
  const server = await createServer({
    ...{ root, configFile: false, logLevel: "error", cacheDir: join(root, "cache/node_modules/.vite") },
    plugins: [vue(), svelte({ configFile: false })],
    server: { host: "127.0.0.1", port: 0 },
  });
  onTestFinished(() => server.close());
  const tab = await browser.personOpens((await server.listen()).resolvedUrls.local[0]);
  onTestFinished(() => closePopup(browser).then(tab.close));
  await until(
    () => tab.evaluate("document.querySelectorAll('#total,#year').length === 2").catch(() => false),
    "the apps",
  );

  const person = pointerIn(browser, tab);
  await person.begin();
  for (const [index, selector] of ["#total", "#gift", "#query", "#year", "h1"].entries()) {
    await person.pick(await person.middleOf(selector));
    await person.write(index + 1, `About ${selector}`);
  }
  await person.sendComments();
  expect((await client.call("tool.comments")).comments.map(({ source }) => source)).toEqual([
    "src/Basket.jsx:4",
    "src/Basket.jsx:10",
    join(root, "src/Search.vue"),
    expect.stringMatching(/src\/Footer\.svelte:6$/),
    undefined,
  ]);
});
