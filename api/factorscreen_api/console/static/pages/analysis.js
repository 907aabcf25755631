// An analysis' result. Its figures are in figures/KIND.js.
import newScores from "../figures/new-scores.js";
import { download, path, remove, request } from "../lib/api.js";
import { datasetLinks } from "../lib/contents.js";
import {
  button,
  card,
  dangerButton,
  go,
  h,
  heading,
 
  linkButton,
  note,
  notice,
  warnings,
} from "../lib/dom.js";
import { named, select } from "../lib/fields.js";
import { moment, number, optionsLine } from "../lib/format.js";
import { kindName } from "../lib/kinds.js";
import { arrayNames, changedOptions, scoringKinds } from "../lib/schema.js";

// Parsing more JSON than this would stall the page.
const MOST_MEGABYTES = 100;

export default async function analysis([kind, id]) {
  const url = path`/v1/analyses/${kind}/${id}`;
  const response = await request("GET", url);
  const megabytes = response.headers.get("Content-Length") / 1e6;
  const result = await (megabytes > MOST_MEGABYTES ? response.body.cancel() : response.json());
  return [
    heading(
      kindName(kind),
      result && (await origin(result)),
      result && linkButton(path`/analyses/${kind}?from=${id}`, "Change the options"),
      dangerButton("Delete", "Delete this result?", "Its dataset stays.", () =>
        remove(url).then(() => go("/analyses")),
      ),
    ),
    result
      ? [warnings(result.warnings), (await import(`../figures/${kind}.js`)).default(result)]
      : notice(
          `At ${number(megabytes)} MB, this result is too large to draw. Download it, or analyse a part of the dataset.`,
        ),
    downloads(url, kind, result),
    // The factors of a correlation matrix have no scores.
    scoringKinds.includes(kind) && result?.scores !== null && (await newScores(url, kind, result)),
    result && note(`Options: ${optionsLine(result.options) || "the defaults"}`),
  ];
}

/** What tells this result from the others of its kind. */
async function origin({ kind, dataset_id: id, options, created_at }) {
  const parts = [
    (await datasetLinks())(id),
    optionsLine(changedOptions(`/v1/analyses/${kind}`, options)),
    moment(created_at),
  ];
  return parts.filter(Boolean).map((part, place) => [place > 0 && " · ", part]);
}

function downloads(url, kind, result) {
  const table = select("table", [[undefined, "All tables"], ...named(arrayNames(kind, result))]);
  const csv = (field = table.read()) =>
    download(`${url}/csv`, `${kind}${field ? `-${field}` : ""}.csv`, { field });
  return card(
    "Download",
    h(
      "div.switches",
      table.node,
      button("CSV", csv),
      button("All as .npz", () => download(`${url}/npz`, `${kind}.npz`)),
    ),
  );
}
