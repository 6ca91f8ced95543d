import type { JSX } from "preact";
import { type Permission, ruleFor, siteOf } from "#protocol/site-rules.ts";
import type { UiState } from "../../common/ui-messages.ts";
import { LevelList, setLevel } from "../parts/choices.tsx";
import { t } from "../parts/i18n.ts";
import { act } from "../parts/mount.tsx";

export interface Page {
  tabId: number;
  url: string;
}

export function startPointing({ tabId }: Page): void {
  act({ do: "point", tabId });
  // The popup makes way for the page. Opened in a tab, it stays.
  void chrome.tabs.getCurrent().then((tab) => tab ?? close());
}

/** The level of the site that the person is on, and what they can do with its tab. */
export function ThisSite({ page, state: { settings, sharedTabIds } }: { page: Page; state: UiState }): JSX.Element {
  const rule = ruleFor(settings.sites, page.url);
  const { level } = rule ?? settings.otherSites;
  // Block wins over any rule for a part of its domain, so a change here has to be for all of that.
  const site = rule?.level === "block" ? rule.site : (siteOf(page.url) ?? "");
  const isShared = sharedTabIds.includes(page.tabId);
  const choose = (chosen: Permission["level"]): void => {
    const own = rule?.site === site ? rule : undefined;
    const without =
      ruleFor(
        settings.sites.filter((other) => other !== own),
        page.url,
      ) ?? settings.otherSites;
    if (own && chosen === "undecided" && without.level === chosen) act({ do: "rule", old: own });
    else setLevel(site, chosen, settings, own);
  };
  return (
    <section class="stack this-site">
      <div class="row">
        <h2 class="grow prose">
          <span class="faint">{t("thisSite")}</span> {site}
        </h2>
        <LevelList label={t("levelHere")} level={level} mayAsk onChoose={choose} />
      </div>
      <p class="hint">{t(`why_${level}`)}</p>
      <div class="row wrap">
        <button type="button" onClick={() => startPointing(page)}>
          {t("point")}
        </button>
        <button
          type="button"
          title={t("shareHint")}
          onClick={() => act({ do: "share", tabId: page.tabId, shared: !isShared })}
        >
          {t(isShared ? "unshare" : "share")}
        </button>
      </div>
    </section>
  );
}
