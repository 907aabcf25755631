import { all, path } from "../lib/api.js";
import { card, h, heading, link, note } from "../lib/dom.js";
import { moment, NONE } from "../lib/format.js";
import { kindName } from "../lib/kinds.js";
import { analysisKinds } from "../lib/schema.js";
import { pagedTable } from "../lib/tables.js";

export default async function analyses(_, query) {
  const names = new Map((await all("/v1/datasets")).map(({ id, name }) => [id, name]));
  const columns = {
    Analysis: ({ kind, id }) => link(path`/analyses/${kind}/${id}`, kindName(kind)),
    Dataset: ({ dataset_id }) => names.get(dataset_id) ?? NONE,
    Made: (result) => moment(result.created_at),
  };
  const offer = ([kind, purpose]) =>
    link(`/analyses/${kind}?${query}`, [h("h2", kindName(kind)), note(purpose)], {
      className: "card",
    });
  return [
    heading("Analyses", "Choose a method to run on a dataset."),
    h("div.offers", Object.entries(analysisKinds).map(offer)),
    card("Results", await pagedTable(columns, "/v1/analyses", "There is none yet.")),
  ];
}
