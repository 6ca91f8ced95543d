/** Tells the text that identifies a record from the text that ticks along beside it. */

const UNIT = "(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?|mo|months?|y|yrs?|years?)";

const RELATIVE_TIME = new RegExp(
  [
    `\\b(?:(?:about|over|almost|less than) )?(?:(?:\\d+|an?|a few) ?${UNIT} ?)+(?:ago|left|remaining)\\b`,
    `\\bin \\d+ ?${UNIT}\\b`,
    "\\b(?:just now|moments? ago)\\b",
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
  "counts?|counter|clicks?|clicked|pressed|times?|likes?|votes?|views?|points?|comments?|repl(?:y|ies)|items|total|score|value|qty|quantity|left|remaining|selected|results|unread";

const VOLATILE = new RegExp(
  [
    `^(?:status:.*|(?:${STATUS})[.…! ]*(?:\\d+ ?%)?)$`,
    // Clocks, ages, small counts, amounts and shares.
    "^(?:(?:updated|edited|last seen)(?: at)?:? )?\\d{1,2}:\\d\\d(?::\\d\\d)?(?:\\.\\d+)? ?(?:[ap]m)?$",
    `^\\d+ ?${UNIT}$`,
    "^[-+]?(?:\\d{1,2}|[\\d.,]+ ?[%k]|\\d+[.,]\\d+|\\p{Sc} ?[\\d.,]+|[\\d.,]+ ?\\p{Sc})$",
    `^(?:\\p{L}+ ){0,3}(?:(?:${COUNTED})(?: is|:| =)? ?-?[\\d.,]+(?: times?)?|[\\d.,]+k? (?:${COUNTED}|item left)(?: \\p{L}+)?)[.!]?$`,
  ].join("|"),
  "iu",
);

const VOLATILE_CLASS =
  /(?:^|[\s_-])(?:status|state|badge|count|counter|clock|timer|time|timestamp|ago|age|progress|spinner|error)(?:$|[\s_-])/i;

export function withoutRelativeTimes(text: string): string {
  return text.replace(RELATIVE_TIME, "").trim();
}

/** What is left of a text without its times, counts and status words. */
export function stablePart(text: string): string {
  return withoutRelativeTimes(text)
    .replace(/\(\d{1,2}\)$/, "")
    .split(/ [-–—] |[·•|()[\]]/)
    .map((segment) => segment.trim())
    .filter((segment) => /[\p{L}\p{N}]/u.test(segment) && !VOLATILE.test(segment))
    .join(" ");
}

/** Whether the page itself marks the element as one whose text comes and goes. */
export function isVolatileElement(element: Element): boolean {
  if (/^(?:time|output|progress|meter|relative-time)$/.test(element.localName)) return true;
  if (!element.hasAttributes()) return false;
  if (
    /^(?:status|timer|alert|progressbar)$/.test(element.getAttribute("role") ?? "") ||
    element.hasAttribute("aria-live")
  )
    return true;
  // A wrapper's class tells the record's state, as in "status-open". Only a leaf holds the status itself.
  return element.childElementCount === 0 && VOLATILE_CLASS.test(`${element.getAttribute("class") ?? ""} ${element.id}`);
}

/** A word that every row has on one of its links. */
export function isActionWord(text: string): boolean {
  return /^(?:edit|delete|remove|view|open|show|details|more|read more|select|share|reply|download|copy)\W*$/i.test(
    text,
  );
}
