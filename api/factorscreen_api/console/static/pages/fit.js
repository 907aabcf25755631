// The form that fits a model. Given a `version`, it starts from that one's options and dataset.
import { get, path } from "../lib/api.js";
import { hasLabel } from "../lib/contents.js";
import { card, heading, warnings } from "../lib/dom.js";
import { datasetChoice, form, showFirst, withDataset } from "../lib/forms.js";
import { optionsLine } from "../lib/format.js";
import { run } from "../lib/jobs.js";
import { bodyFields, choicesIn } from "../lib/schema.js";

const SIGNS = ["weak", "slow", "small", "wide"];

export default async function fit(_, query) {
  const [name, version] = [query.get("name"), query.get("version")];
  const refit = version && (await get(path`/v1/models/${name}/versions/${version}/refit`));
  const choice = await datasetChoice({ id: query.get("dataset") || refit?.options.dataset_id });
  const render = (dataset) => {
    if (!refit) return fitForm(dataset, { name });
    const { options, notes } = carriedOver(refit, dataset);
    return [warnings(notes), fitForm(dataset, options)];
  };
  return [
    refit
      ? heading(
          `Refit ${name}`,
          `The options are those of version ${version}. The new version waits until you activate it.`,
        )
      : heading(
          "Fit a model",
          "A model's first version is active at once. A later one waits until you activate it.",
        ),
    card(null, withDataset(choice, render)),
  ];
}

/** A version's options as far as they apply to `dataset`, with notes on all that differs. */
function carriedOver(refit, dataset) {
  if (dataset.id === refit.options.dataset_id) return { ...refit, notes: refit.warnings };
  const isLabel = (label) => hasLabel(dataset, label);
  const applies = {
    labels: isLabel,
    alternatives: isLabel,
    baseline_label: isLabel,
    variables: (variable) => dataset.variables.includes(variable),
    exclude: () => false, // its numbers are the other dataset's
  };
  const [options, lost] = [{ ...refit.options }, {}];
  for (const [name, holds] of Object.entries(applies)) {
    const given = [options[name] ?? []].flat();
    const kept = given.filter(holds);
    lost[name] = given.filter((one) => !holds(one));
    if (lost[name].length) options[name] = kept.length ? kept : undefined;
  }
  const dropped = optionsLine(lost);
  const notes = [
    ...(refit.dataset === "changed" ? [] : refit.warnings),
    refit.dataset !== "unknown" && `${dataset.name} is not the dataset of that version.`,
    dropped && `These options do not apply to it, and are left out: ${dropped}.`,
  ];
  return { options, notes: [notes.filter(Boolean).join(" ")] };
}

function fitForm(dataset, earlier) {
  const { labels, variables } = choicesIn(dataset);
  const extras = {
    name: { value: dataset.from_model },
    labels: { ...labels, label: "Reference class", value: dataset.from_model ? ["healthy"] : [] },
    alternatives: labels,
    baseline_label: { ...labels, blank: "None" },
    variables,
    exclude: {
      hint: "The ids of faulty recordings to leave out. For numbers from 1, write [3, 17].",
    },
    signs: {
      value: SIGNS,
      hint: "The changes of a light reflex to watch for. With all ticked, those that the signal can show.",
    },
    personal: { blank: "History, if the cohort allows it" },
  };
  const { dataset_id: _, ...fields } = bodyFields("/v1/models", extras, earlier);
  if (dataset.signal === "generic") delete fields.signs;
  const ofLabels =
    labels.choices.length > 1 || dataset.from_model
      ? ["labels", "alternatives", "baseline_label"]
      : [];
  const first = ["name", "false_alarm_rate", "factors", "personal", "holdout", "signs"];
  return form({
    ...showFirst(fields, [...first, ...ofLabels]),
    submit: "Fit",
    action({ signs = [], ...options }, status) {
      // Left to the default, which knows what the signal can show.
      const isDefault = !fields.signs || (signs.length === SIGNS.length && !earlier.signs);
      const request = { ...options, signs: isDefault ? undefined : signs, dataset_id: dataset.id };
      return run("/v1/models", request, status);
    },
  });
}
