import type { ComponentChildren, JSX } from "preact";
import { pageOfOurs } from "../../common/ui-messages.ts";
import "./page-frame.css";
import { t } from "./i18n.ts";

const PAGES = ["activity", "options", "welcome"] as const;

/** One of the pages that open in a tab, with links to the others. */
export function PageFrame({
  name,
  children,
}: {
  name: (typeof PAGES)[number];
  children: ComponentChildren;
}): JSX.Element {
  document.title = `${t(`page_${name}`)} · Tabrein`;
  return (
    <>
      <header class="row wrap">
        <span class="row brand">
          <img src="/icons/icon.svg" width={24} height={24} alt="" />
          <b>Tabrein</b>
        </span>
        <nav class="row">
          {PAGES.map((page) => (
            <a key={page} href={pageOfOurs(page)} aria-current={page === name ? "page" : undefined}>
              {t(`page_${page}`)}
            </a>
          ))}
        </nav>
      </header>
      <main class="stack">{children}</main>
    </>
  );
}

/** Says what has just been removed, and offers to put it back. It stays in view. */
export function Undo({ text, onUndo }: { text: string | undefined; onUndo: () => void }): JSX.Element {
  return (
    <div class="undo" role="status">
      {text && (
        <p class="row">
          <span class="grow prose">{text}</span>
          <button type="button" onClick={onUndo}>
            {t("undo")}
          </button>
        </p>
      )}
    </div>
  );
}
