import { getEntity } from "third-party-web/nostats-subset.js";

/** Others, such as marketing, also take a site's real forms. */
const TRACKING = ["ad", "analytics", "tag-manager"];

/** On its own pages, a tracking company's requests are the app's. */
export function isTracker(url: string, pageUrl: string): boolean {
  const entity = getEntity(url);
  return entity !== undefined && TRACKING.includes(entity.category) && getEntity(pageUrl) !== entity;
}
