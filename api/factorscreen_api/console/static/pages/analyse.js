// The form that starts an analysis.
import { card, heading } from "../lib/dom.js";
import { datasetChoice, form, showFirst, withDataset } from "../lib/forms.js";
import { run } from "../lib/jobs.js";
import { kindName } from "../lib/kinds.js";
import { analysisKinds, bodyFields, choicesIn } from "../lib/schema.js";

const SHOWN = 6;
const SELECTION = ["variables", "series", "time_range", "assume_even_times"];
const WITHOUT_DATASET = ["correlation", "observations"];

export default async function analyse([kind], query) {
  if (!Object.hasOwn(analysisKinds, kind)) throw new Error("There is no such kind of analysis.");
  const url = `/v1/analyses/${kind}`;
  const otherChoices =
    "correlation" in bodyFields(url) ? [[null, "None: I have a correlation matrix"]] : [];
  const choice = await datasetChoice({ id: query.get("dataset"), otherChoices });
  return [
    heading(kindName(kind), analysisKinds[kind]),
    card(
      null,
      withDataset(choice, (dataset) => optionsForm(url, dataset)),
    ),
  ];
}

function optionsForm(url, dataset) {
  const { variables } = choicesIn(dataset);
  const { dataset_id: _, ...fields } = bodyFields(url, { variables, total: variables });
  if (dataset) for (const name of WITHOUT_DATASET) delete fields[name];
  const first = Object.keys(fields)
    .filter((name) => !SELECTION.includes(name))
    .slice(0, SHOWN);
  return form({
    ...showFirst(fields, first),
    moreTitle: "Part of the dataset, and more options",
    submit: "Run",
    action: (options, status) => run(url, { ...options, dataset_id: dataset?.id }, status),
  });
}
