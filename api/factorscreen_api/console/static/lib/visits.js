// The curves of a visit share one decision, so they are shown as one.
import { all, path } from "./api.js";
import { link } from "./dom.js";
import { count } from "./format.js";
import { may } from "./schema.js";

export const visitKey = ({ id, visit_id }) => visit_id ?? id;

/** Results or records as one for each visit: its first, with all its `curves`. */
export const asVisits = (results) =>
  [...Map.groupBy(results, visitKey).values()].map((own) => {
    const curves = own.toSorted((a, b) => (a.id < b.id ? -1 : 1));
    return { ...curves[0], curves };
  });

/** The records that were received together with this one, as far as they are still kept. */
export function receivedWith({ model, created_at: since }, filter) {
  const until = new Date(Date.parse(since) + 1).toISOString();
  return all("/v1/screenings", { model, clock: "received", since, until, ...filter });
}

/** The records of a record's visit, itself among them. */
export async function curvesOf(record) {
  const { subject, visit } = record;
  if (!subject || !visit) return [record];
  const near = await receivedWith(record, { subject });
  return asVisits(near).find((own) => visitKey(own) === visitKey(record))?.curves ?? [record];
}

export const lastVisits = (history) =>
  history === 1 ? "last visit" : `last ${count(history, "visit")}`;

/** The address names a record, since the browser's history would keep a subject. */
export const personAddress = ({ id }) => path`/screenings/${id}/person`;

/** A record's subject, as a link for those who may follow it. */
export function personLink(record) {
  if (!record.subject) return "Not named";
  return may("get", "/v1/models/{name}/people/{subject}")
    ? link(personAddress(record), record.subject)
    : record.subject;
}
