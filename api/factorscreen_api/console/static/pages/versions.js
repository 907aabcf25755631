import { all, get, path, post, remove } from "../lib/api.js";
import { datasetLinks, hasLabel } from "../lib/contents.js";
import { badge } from "../lib/decisions.js";
import { card, dangerButton, go, h, link, linkButton, note, row, stacked } from "../lib/dom.js";
import { select } from "../lib/fields.js";
import { moment } from "../lib/format.js";
import { datasetChoice, form, withDataset } from "../lib/forms.js";
import { finish } from "../lib/jobs.js";
import {
  activateButton,
  exportButton,
  listedOptions,
  modelHeading,
  refitAddress,
  versionLink,
} from "../lib/models.js";
import { dayFields, period } from "../lib/periods.js";
import { bodyFields, choicesIn, may } from "../lib/schema.js";
import { table } from "../lib/tables.js";

const FROM_RECORDS = "/v1/datasets/from-records";

export default async function versions([name]) {
  const url = path`/v1/models/${name}`;
  const model = await get(url);
  const { signal } = await get(`${url}/versions/${model.active_version}`);
  const [list, choice, evaluations, datasetLink] = await Promise.all([
    all(`${url}/versions`),
    may("post", "/v1/evaluations") && datasetChoice({ signal }),
    all("/v1/evaluations", { model: name }),
    datasetLinks(),
  ]);
  return [
    modelHeading(
      model,
      "Versions",
      `Version ${model.active_version} answers the stations.`,
      may("post", "/v1/models") &&
        linkButton(refitAddress(name, model.active_version), "Fit a new version", "primary"),
      may("delete", "/v1/models/{name}") &&
        dangerButton(
          "Delete",
          `Delete ${name}?`,
          "All its versions, baselines and evaluations go with it.",
          () => remove(url).then(() => go("/models")),
        ),
    ),
    card(null, versionTable(model, list, datasetLink)),
    may("post", FROM_RECORDS) &&
      card(
        "Refit from the records",
        note(
          "This makes a dataset of the judged visits, and opens the fit form. Open cases count as healthy, so have them settled first.",
        ),
        recordsForm(model),
      ),
    choice &&
      card(
        "Compare versions",
        note(
          "Try them on a labelled dataset of other people before you activate one. No screening is recorded.",
        ),
        withDataset(choice, (dataset) => comparisonForm(model, list, dataset)),
      ),
    card("Earlier evaluations", evaluationTable(evaluations, datasetLink)),
  ];
}

/** Only the options in which the versions differ, since a version's page has them all. */
function versionTable(model, list, datasetLink) {
  const isShared = (name) => new Set(list.map((own) => JSON.stringify(own.options[name]))).size < 2;
  const shared = Object.keys(list[0].options).filter(isShared);
  const columns = {
    Version: (own) =>
      h(
        "div.whole",
        stacked(versionLink(model.name, own.version), moment(own.created_at, "short")),
      ),
    "Dataset, and options that differ": ({ options }) =>
      stacked(datasetLink(options.dataset_id), listedOptions(options, shared)),
    "#Actions": ({ version }) =>
      row(
        version === model.active_version ? badge("good", "Active") : activateButton(model, version),
        exportButton(model.name, version),
      ),
  };
  return table(columns, list);
}

function recordsForm({ name: model, active_version }) {
  const { name, visits_per_subject } = bodyFields(FROM_RECORDS, {
    name: { label: "Name of the dataset", value: `Records of ${model}` },
  });
  return form({
    fields: [name, ...dayFields(), visits_per_subject],
    submit: "Make the dataset",
    async action({ from, to, ...values }, status) {
      const { id } = await post(FROM_RECORDS, { ...values, ...period({ from, to }), model });
      if (status.isConnected) go(refitAddress(model, active_version, id));
    },
  });
}

/** Both versions get the same labels, since each one's own defaults may differ. */
function comparisonForm(model, list, dataset) {
  const choices = list.map((own) => [own, `Version ${own.version}`]);
  const active = list.find(({ version }) => version === model.active_version);
  const offered = choicesIn(dataset).labels;
  const { labels, cases } = bodyFields("/v1/evaluations", {
    labels: {
      ...offered,
      label: "Should be members",
      hint: "For both versions.",
      value: active.options.labels?.filter((label) => hasLabel(dataset, label)),
    },
    cases: {
      ...offered,
      label: "Should be caught",
      hint: "For both versions. With none ticked, all other labels but those of baselines.",
    },
  });
  const other = list.find((own) => own !== active);
  return form({
    fields: [
      select("first", choices, { label: "Version", value: active }),
      select("second", [[undefined, "No other"], ...choices], { label: "Against", value: other }),
      labels,
      cases,
    ],
    submit: "Evaluate",
    async action({ first, second = first, ...chosen }, status) {
      const compared = [...new Set([first, second])];
      const members = chosen.labels;
      if (!members && offered.choices.length) throw new Error("Tick those that should be members.");
      const sound = [members, compared.map((own) => own.options.baseline_label)].flat();
      const caught =
        chosen.cases ?? Object.keys(dataset.labels).filter((one) => !sound.includes(one));
      const requests = compared.map(({ version }) => ({
        model: model.name,
        version,
        dataset_id: dataset.id,
        labels: members,
        cases: caught.length ? caught : undefined,
      }));
      const jobs = await finish("/v1/evaluations", requests, status);
      const ids = jobs.map((job) => job.result_url.split("/").pop());
      if (status.isConnected) go(`/evaluations/${ids}`);
    },
  });
}

function evaluationTable(evaluations, datasetLink) {
  const columns = {
    Evaluation: ({ id, options, created_at }) =>
      stacked(link(path`/evaluations/${id}`, `Version ${options.version}`), moment(created_at)),
    "Dataset and labels": ({ dataset_id, options }) =>
      stacked(datasetLink(dataset_id), listedOptions(options, ["version"])),
  };
  return table(columns, evaluations, "There is none yet.");
}
