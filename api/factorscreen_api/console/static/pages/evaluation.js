// One evaluation, or several side by side: the address has their ids with commas between.
import { rocCurves } from "../charts/shapes.js";
import { all, get, path } from "../lib/api.js";
import { datasetLinks } from "../lib/contents.js";
import { badge } from "../lib/decisions.js";
import { card, facts, heading, linkButton, note, warnings } from "../lib/dom.js";
import { fixed, moment, NONE, number, percent } from "../lib/format.js";
import { activateButton, versionLink } from "../lib/models.js";
import { rate, table } from "../lib/tables.js";

const CONFUSION = {
  Label: (own) => [own.label ?? "No label", own.reference && " (reference)"],
  "#Version": (own) => own.version,
  "#Member": (own) => number(own.member),
  "#Non-member": (own) => number(own.non_member),
  "#Retake": (own) => number(own.retake),
  "#Rejected": (own) => rate(own.rejected),
  "#AUC": (own) => rate(own.roc?.auc, fixed),
};

export default async function evaluation([ids]) {
  const results = await Promise.all(ids.split(",").map((id) => get(path`/v1/evaluations/${id}`)));
  const [first] = results;
  const [models, datasetLink] = await Promise.all([all("/v1/models"), datasetLinks()]);
  // Earlier releases kept a deleted model's evaluations. Ids sort by time.
  const model = models.find(({ name, id }) => name === first.model && id < first.id);
  const isAlike = new Set(results.map(measuredOn)).size === 1;
  const outcomes = results
    .flatMap(({ confusion, version }) => confusion.map((outcome) => ({ ...outcome, version })))
    .sort((a, b) => (a.label ?? "").localeCompare(b.label ?? ""));
  const curves = outcomes
    .filter(({ roc }) => roc)
    .map(({ label, version, roc }) => ({ name: `${label}, version ${version}`, roc }));
  return [
    heading(
      `Evaluation of ${first.model}`,
      moment(first.created_at),
      model && linkButton(path`/models/${model.name}/versions`, "All versions"),
    ),
    !model && warnings(["The model that was evaluated has been deleted."]),
    !isAlike &&
      warnings(["These were measured on different curves or labels. Do not compare them."]),
    warnings(
      results.flatMap((own) => own.warnings.map((text) => `Version ${own.version}: ${text}`)),
    ),
    card(
      "Rates",
      isAlike &&
        facts({
          Dataset: datasetLink(first.dataset_id),
          "Should be members": first.options.labels?.join(", "),
          "Should be caught": first.options.cases?.join(", "),
        }),
      rates(model, results),
      note("With 95% intervals. False alarms and sensitivity leave out each version's retakes."),
    ),
    card("Decisions by label", table(CONFUSION, outcomes)),
    card("ROC", rocCurves(curves)),
  ];
}

/** Equal for evaluations that counted the same curves in the same roles. */
function measuredOn({ dataset_id, options, confusion }) {
  const roles = [options.labels ?? [null], options.cases ?? []].map((own) => own.toSorted());
  const counts = confusion
    .filter(({ label }) => roles.flat().includes(label))
    .map((own) => own.member + own.non_member + own.retake);
  return JSON.stringify([dataset_id, roles, counts]);
}

function rates(model, results) {
  const columns = {
    Version: ({ version }) => (model ? versionLink(model.name, version) : `Version ${version}`),
    "#False alarms": (own) => rate(own.false_alarm_rate),
    "#Sensitivity": (own) => rate(own.sensitivity),
    "#Retakes": (own) => percent(own.retake_rate),
    "#Subjects also in the fit": (own) => own.overlapping_subjects ?? NONE,
    "#State": ({ version }) =>
      model &&
      (version === model.active_version ? badge("good", "Active") : activateButton(model, version)),
  };
  return table(columns, results);
}
