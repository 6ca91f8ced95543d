/** Separates the text that identifies a record from text that changes by itself, such as times, counts and statuses. */

const UNIT = "(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?|mo|months?|y|yrs?|years?)";

const TIMES_AND_COUNTS = new RegExp(
  [
    `\\b(?:(?:about|over|almost|less than) )?(?:(?:\\d+|an?|a few) ?${UNIT} ?)+(?:ago|left|remaining)\\b`,
    `\\bin \\d+ ?${UNIT}\\b`,
    "\\b(?:just now|moments? ago)\\b",
    "(?<=\\p{L}:? )\\d{1,2}:\\d\\d:\\d\\d(?: ?[ap]m)?",
    "(?<=\\b(?:cart|basket|bag|inbox|notifications|messages|comments|selected) ?)\\(\\d+\\)",
    "\\b(?:vor|il y a|hace|há) (?:\\d+|\\p{L}+) \\p{L}+",
    "\\d+ ?(?:秒钟?|分钟?|小时|時間|天|日|周|个月)前|刚刚",
  ].join("|"),
  "giu",
);

const STATUS =
  "active|inactive|online|offline|away|busy|idle|ready|pending|queued|waiting|running|loading|saving|saved|unsaved|syncing|synced|sending|sent|delivered|processing|in progress|" +
  "uploading|uploaded|done|complete|completed|finished|failed|error|ok|success|passed|open|closed|new|read|unread|draft|paid|unpaid|overdue|approved|rejected|shipped|" +
  "paused|playing|stopped|connected|connecting|disconnected|enabled|disabled|on|off|typing|edited|updated|now|today|yesterday";

const COUNTED =
  "counts?|counter|clicks?|clicked|pressed|times?|likes?|votes?|views?|points?|comments?|repl(?:y|ies)|items?|total|score|value|qty|quantity|left|remaining|selected|results|unread";

const VOLATILE = new RegExp(
  [
    `^(?:status:.*|(?:${STATUS})[.…! ]*(?:\\d+ ?%)?)$`,
    // Clocks, ages, small counts, amounts and shares.
    "^(?:(?:updated|edited|last seen)(?: at)?:? )?\\d{1,2}:\\d\\d(?::\\d\\d)?(?:\\.\\d+)? ?(?:[ap]m)?$",
    `^\\d+ ?${UNIT}$`,
    "^[\\d.,]+ ?(?:ms|[kmgt]i?b(?:/s)?|fps|°[cf]?)$|^last (?:updated?|refreshed|saved|synced|checked|seen)\\b",
    "^[-+]?(?:\\d{1,2}|[\\d.,]+ ?[%k]|\\d+[.,]\\d+|\\p{Sc} ?[\\d.,]+|[\\d.,]+ ?\\p{Sc})$",
    `^(?:\\p{L}+:? ){0,3}(?:(?:${COUNTED})(?: is|:| =)? ?-?[\\d.,]+(?: times?)?|[\\d.,]+k? (?:${COUNTED}|item left)(?: \\p{L}+)?)[.!]?$`,
  ].join("|"),
  "iu",
);

const VOLATILE_CLASS =
  /(?:^|[\s_-])(?:status|state|badge|count|counter|clock|timer|time|timestamp|ago|age|progress|spinner|error)(?:$|[\s_-])/i;

const TITLE_CLASS = /(?:^|[\s_-])(?:(?:user|file)?name|title|subject)(?:$|[\s_-])/i;

const MESSAGE_CLASS =
  /(?:^|[\s_-])(?:msg|result|out|output|log|feedback|message|alert|toast|flash|hint|help)(?:$|[\s_-])/i;
const MESSAGE =
  /^(?:nothing|none|not|no \p{L}+ (?:yet|selected|chosen)|please|you (?:have|clicked|chose)|ready|waiting|loading|saving|saved|last \p{L}+(?=:)|result|output|(?:sub)?total|showing|sorted|\d+ ?(?:\/|of) ?\d+)\b|\b(?:is required|successfully)\b/iu;

/** Without ages, running clocks and the count in "Cart (3)". */
export function withoutTimesAndCounts(text: string): string {
  return (
    /\d|ago|now|left|remaining|vor |il y a|hace|há|刚/i.test(text) ? text.replace(TIMES_AND_COUNTS, "") : text
  ).trim();
}

/** What is left of a text without its times, counts and status words. */
export function stablePart(text: string): string {
  return withoutTimesAndCounts(text)
    .replace(/\(\d{1,2}\)$/, "")
    .split(/ [-–—] (?!\d+$)|[·•|()[\]]/)
    .map((segment) => segment.trim())
    .filter((segment) => /[\p{L}\p{N}]/u.test(segment) && !VOLATILE.test(segment))
    .join(" ");
}

/** Whether the page itself marks the element as one whose text keeps changing. */
export function isVolatileElement(element: Element): boolean {
  if (/^(?:time|output|progress|meter|relative-time)$/.test(element.localName)) return true;
  if (!element.hasAttributes()) return false;
  if (
    /^(?:status|timer|alert|progressbar)$/.test(element.getAttribute("role") ?? "") ||
    element.hasAttribute("aria-live")
  )
    return true;
  // A wrapper's class describes the record's state, as in "status-open". Only a leaf holds the status itself.
  return element.childElementCount === 0 && VOLATILE_CLASS.test(classAndId(element)) && !isMarkedAsTitle(element);
}

const classAndId = (element: Element): string => `${element.getAttribute("class") ?? ""} ${element.id}`;

export function isMarkedAsTitle(element: Element): boolean {
  return element.hasAttributes() && element.childElementCount === 0 && TITLE_CLASS.test(classAndId(element));
}

/** Whether a text outside a list is a status or feedback message, which identifies no record. */
export function isStatusMessage(element: Element, text: string): boolean {
  return MESSAGE.test(text) || (element.childElementCount === 0 && MESSAGE_CLASS.test(classAndId(element)));
}

/** Whether a control's name is that of an action with consequences for a record, such as Delete, Approve or Pay. */
export function isConsequentialAction(name: string): boolean {
  return /^\W*(?:delete|remove|discard|archive|trash|approve|reject|accept|decline|confirm|yes|ok|pay|buy|send|transfer|refund|grant|deny|revoke|ban|block|merge|publish|cancel \w+)\b/i.test(
    name,
  );
}

/** A generic link text such as Edit or View, which every row has. */
export function isActionWord(text: string): boolean {
  return /^(?:edit|delete|remove|view|open|show|details|more|read more|select|share|reply|download|copy|play|pause|start|stop|(?:un)?(?:follow|like|pin|mute|star)|expand|collapse)\W*$/i.test(
    text,
  );
}
