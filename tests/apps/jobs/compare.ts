import { startBrowser } from "../../harness/browser.ts";
import { closeFirstRunPage, installPeers, stopDaemon } from "../../measure/bench/peers.ts";
import { logIn, startApps } from "../apps.ts";
import { serverGroup } from "../servers.ts";
import { Agent } from "./agent.ts";
import * as byHeart from "./by-heart.ts";
import * as gitea from "./gitea.ts";
import * as jupyterlab from "./jupyterlab.ts";
import { PeerAgent } from "./peer/agent.ts";
import * as peerGitea from "./peer/gitea.ts";
import * as peerJupyterlab from "./peer/jupyterlab.ts";
import * as peerPhpmyadmin from "./peer/phpmyadmin.ts";
import * as peerWordpress from "./peer/wordpress.ts";
import * as phpmyadmin from "./phpmyadmin.ts";
import * as wordpress from "./wordpress.ts";

const TOOLS = {
  tabrein: { Agent, scripts: { wordpress, jupyterlab, gitea, phpmyadmin } },
  tabreinByHeart: { Agent, scripts: byHeart },
  peerByHeart: {
    Agent: PeerAgent,
    scripts: { wordpress: peerWordpress, jupyterlab: peerJupyterlab, gitea: peerGitea, phpmyadmin: peerPhpmyadmin },
  },
};

async function withFreshApps(use) {
  const [servers, browser] = [serverGroup(), await startBrowser()];
  try {
    await closeFirstRunPage(browser);
    await use(await startApps(servers), browser);
  } finally {
    try {
      stopDaemon(browser);
    } finally {
      await browser.close();
      await servers.close();
    }
  }
}

const costOf = (...callers) => ({
  calls: callers.reduce((sum, { calls }) => sum + calls, 0),
  tokens: callers.reduce((sum, { tokens }) => sum + tokens, 0),
});

/**
 * The calls and tokens of each job that both Tabrein and agent-browser have a script for: for an agent that looks at the
 * page, and for one that knows it by heart.
 */
export async function compareJobs() {
  installPeers();
  const results = {};
  for (const [tool, { Agent, scripts }] of Object.entries(TOOLS))
    await withFreshApps(async (apps, browser) => {
      for (const [app, { jobs }] of Object.entries(scripts)) {
        await logIn(browser, apps[app]);
        for (const name of Object.keys(TOOLS.peerByHeart.scripts[app].jobs)) {
          const [title, agent] = [`${app}: ${name}`, new Agent(browser)];
          await jobs[name](agent, apps[app], browser.folder, 0).catch((cause) => {
            throw new Error(`${tool} failed at ${title}\n${agent.transcript.slice(-4).join("")}`, { cause });
          });
          await agent.end?.();
          const looking = agent.look && { peer: costOf(agent, agent.look) };
          results[title] = { ...results[title], [tool]: costOf(agent), ...looking };
        }
      }
    });
  return results;
}
