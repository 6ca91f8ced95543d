import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { freePort, needConda, PASSWORD, untilServing } from "./servers.ts";

const cell = (type, source, more = {}) => ({ id: type, cell_type: type, metadata: {}, source, ...more });

const FILES = {
  "depths.csv": "berth,depth\nA1,3.5\nA2,4.25\n",
  "tides.py": "def rise(low, high):\n    return high - low\n",
  "survey.ipynb": JSON.stringify({
    nbformat: 4,
    nbformat_minor: 5,
    metadata: { kernelspec: { name: "python3", display_name: "Python 3", language: "python" } },
    cells: [
      cell("markdown", "# Survey\nSoundings of the *inner* basin."),
      cell("code", "for depth in (3, 4):\n    print(depth, 'metres')", {
        execution_count: 1,
        outputs: [{ output_type: "stream", name: "stdout", text: "3 metres\n4 metres\n" }],
      }),
    ],
  }),
};

/** conda-forge's JupyterLab, with a notebook and two files. */
export async function startJupyterlab({ folder, start }) {
  const [bin, port, files] = [needConda("jupyterlab"), await freePort(), join(folder, "notebooks")];
  mkdirSync(files);
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(files, name), text);
  start(
    join(bin, "jupyter-lab"),
    [
      ...["--no-browser", "--allow-root", "--ip=127.0.0.1", `--port=${port}`, `--ServerApp.root_dir=${files}`],
      `--IdentityProvider.token=${PASSWORD}`,
      // These would ask servers on the internet.
      "--LabApp.news_url=None",
      "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
      "--LabApp.extension_manager=readonly",
    ],
    { cwd: files, env: { HOME: join(folder, "jupyter"), PATH: bin + delimiter + process.env.PATH } },
  );
  const url = `http://127.0.0.1:${port}`;
  await untilServing(`${url}/api`);
  return { url, files, login: { path: "/login", fields: { password: PASSWORD } } };
}
