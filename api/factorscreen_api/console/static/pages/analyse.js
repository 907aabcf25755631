// The form that starts an analysis: afresh, from an earlier result's options, or as it was left.
import { all, get, path } from "../lib/api.js";
import { button, card, fill, h, heading, notice, refresh, refusal } from "../lib/dom.js";
import { named } from "../lib/fields.js";
import { datasetChoice, form, showFirst, withDataset } from "../lib/forms.js";
import { run } from "../lib/jobs.js";
import { kindName } from "../lib/kinds.js";
import { analysisKinds, bodyFields, changedOptions, choicesIn } from "../lib/schema.js";

const SHOWN = 6;
const SELECTION = ["variables", "series", "time_range", "assume_even_times"];
const MATRIX = ["correlation", "observations"];
// What means nothing for another dataset.
const OF_ONE_DATASET = [
  ...SELECTION,
  ...MATRIX,
  "total",
  "classes",
  "series_weights",
  "time_weights",
];
const MOST_VALUES_TO_LIST = 1e6;

// The form's entry in the browser's history holds {options, isMatrix}, which Back brings back.
export default async function analyse([kind], query) {
  if (!Object.hasOwn(analysisKinds, kind)) throw new Error("There is no such kind of analysis.");
  const [url, address] = [`/v1/analyses/${kind}`, location.hash];
  const keep = (state) => location.hash === address && history.replaceState(state, "");
  const start = history.state ?? { options: await firstOptions(kind, query) };
  const id = start.options.dataset_id;
  const otherChoices =
    "correlation" in bodyFields(url) ? [[null, "None: I have a correlation matrix"]] : [];
  const choice = await datasetChoice({ id, otherChoices });
  if (id === null) choice.control.selectedIndex = choice.control.length - 1;
  const isGone = id && choice.read()?.id !== id;

  const formFor = (dataset) => {
    const dataset_id = dataset?.id ?? null;
    const portable = Object.entries(start.options).filter(
      ([name]) => !OF_ONE_DATASET.includes(name),
    );
    const state =
      dataset_id === id ? start : { options: { ...Object.fromEntries(portable), dataset_id } };
    keep(state);
    return awaited(optionsForm(kind, dataset, state, keep));
  };
  return [
    heading(kindName(kind), analysisKinds[kind]),
    isGone && notice("The dataset that this form was for is gone. Check the choice below."),
    card(null, withDataset(choice, formFor)),
  ];
}

async function firstOptions(kind, query) {
  if (!query.has("from")) return { dataset_id: query.get("dataset") ?? undefined };
  return (await get(path`/v1/analyses/${kind}/${query.get("from")}`)).options;
}

function awaited(content) {
  const place = h("div", { ariaBusy: "true" });
  content.catch(refusal).then((nodes) => {
    fill(place, nodes);
    place.ariaBusy = "false";
  });
  return place;
}

async function optionsForm(kind, dataset, { options: earlier, isMatrix }, keep) {
  const url = `/v1/analyses/${kind}`;
  const extras = {
    variables: choicesIn(dataset).variables,
    observations: { required: Boolean(isMatrix || !dataset) },
    total: "total" in bodyFields(url) && { choices: await channelChoices(dataset) },
  };
  const { dataset_id: _, ...fields } = bodyFields(url, extras, earlier);
  if (dataset) delete fields.correlation;
  const rare = [...SELECTION, ...(dataset && !isMatrix ? MATRIX : [])];
  const usual = Object.keys(fields).filter((name) => !rare.includes(name));
  // An option that was set is never tucked away.
  const first = new Set([...usual.slice(0, SHOWN), ...Object.keys(changedOptions(url, earlier))]);

  const action = async (values, status) => {
    const options = { ...values, dataset_id: dataset?.id ?? null };
    keep({ options, isMatrix });
    await run(url, options, status).catch((error) => {
      if (error.code !== "matrix_as_observations") throw error;
      fill(status, matrixOffer(kind, options));
    });
  };
  return [
    isMatrix && notice("The dataset is taken as a matrix. How many observations is it from?"),
    form({
      ...showFirst(fields, [...first]),
      moreTitle: "Part of the dataset, and more options",
      submit: "Run",
      action,
    }),
  ];
}

/** What an orbit ranks: one series' variables, or a wide file's series. Other names are typed. */
async function channelChoices({ id, variables, series_count, max_samples }) {
  if (series_count === 1) return named(variables);
  if (variables.length > 1 || series_count * max_samples > MOST_VALUES_TO_LIST) return undefined;
  const series = await all(path`/v1/datasets/${id}/series`);
  return named(series.map((own, place) => own.id ?? place + 1).map(String));
}

/** Leads to the form of factor analysis, which can extract a matrix's principal components too. */
function matrixOffer(kind, options) {
  const asked = kind === "pca" ? { ...options, extraction: "principal_components" } : options;
  const accept = () => {
    history.replaceState({ options: asked, isMatrix: true }, "", "#/analyses/factor");
    refresh();
  };
  return [
    refusal(
      new Error(
        "This dataset is a correlation or covariance matrix. Its rows are not observations.",
      ),
    ),
    h("div.status", button("Analyse it as a matrix", accept, "primary")),
  ];
}
