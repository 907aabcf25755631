import { path } from "../lib/api.js";
import { datasetLinks } from "../lib/contents.js";
import { card, h, heading, link, note, stacked } from "../lib/dom.js";
import { moment, NONE, optionsLine } from "../lib/format.js";
import { kindName } from "../lib/kinds.js";
import { analysisKinds, changedOptions } from "../lib/schema.js";
import { pagedTable } from "../lib/tables.js";

export default async function analyses(_, query) {
  const datasetLink = await datasetLinks();
  const columns = {
    Analysis: ({ kind, id, options }) =>
      stacked(
        link(path`/analyses/${kind}/${id}`, kindName(kind)),
        optionsLine(changedOptions(`/v1/analyses/${kind}`, options)) || "the defaults",
      ),
    Dataset: (result) => datasetLink(result.dataset_id) ?? NONE,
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
