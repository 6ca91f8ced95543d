import { expect, test } from "vitest";
import { actionUrlReason, asksForMoreText, isActionLabel } from "./action-like.ts";

const at = (path) => actionUrlReason(`https://example.com${path}`) !== undefined;

test("knows an address that acts from one that only mentions an action", () => {
  const acting = [
    "/logout",
    "/user/sign_out/",
    "/a/1/delete",
    "/x.php?action=delete",
    "/ucp.php?mode=logout",
    "/x?_wpnonce=1",
    "/x?CSRFToken=1",
    "/cart/add",
    "/#/logout",
    "/log%6Fut",
    "/logout;jsessionid=1",
    "/?add-to-cart=5",
    "/viewtopic.php?t=1&watch=topic&hash=ab",
    "/hide?id=1&auth=ab",
  ];
  const reading = [
    "/t/how-to-delete-a-branch/12",
    "/search?q=delete",
    "/w/index.php?action=history",
    "/post/12",
    "/watch?v=1&author=ann",
    "/thread?page=2#reply-3",
    "/r/tea/comments/abc/",
  ];
  expect([acting.filter((path) => !at(path)), reading.filter(at)]).toEqual([[], []]);
});

test("knows a label that names an action from a title or an expander", () => {
  const acting = [
    "Reply",
    "Mark forums read",
    "Rate 5 stars",
    "👍 Like",
    "LOG OUT",
    "Add to cart",
    "Dele\u200bte",
    "Beitrag löschen",
    "J’aime",
    "Cerrar sesión",
    "Подписаться",
    "加入购物车",
    "返信する",
    "좋아요",
    "حذف",
  ];
  const reading = [
    "Delete a branch in Git without losing work",
    "Show 12 more replies",
    "Posts",
    "Likely causes",
    "查看更多回复",
    "Silver",
    "Next",
  ];
  expect([acting.filter((label) => !isActionLabel(label)), reading.filter((label) => isActionLabel(label))]).toEqual([
    [],
    [],
  ]);
});

test("knows what asks for more text", () => {
  const asking = [
    "Show 12 more replies",
    "3 more comments",
    "Next ›",
    "7",
    "Mehr anzeigen",
    "展开",
    "Continue reading",
  ];
  const other = ["OK", "Continue", "Continue to payment", "View and delete", "Read and agree", "Show less of this", ""];
  expect([asking.filter((label) => !asksForMoreText(label)), other.filter(asksForMoreText)]).toEqual([[], []]);
});
