// The scores of a chosen dataset under a stored result.
import { scoreTable } from "../charts/component-tables.js";
import { componentNames, planeChoice, scores } from "../charts/components.js";
import { post, request, save } from "../lib/api.js";
import { button, card, fill, row, warnings } from "../lib/dom.js";
import { datasetChoice, form, switchable, withDataset } from "../lib/forms.js";
import { bodyFields, choicesIn } from "../lib/schema.js";

export default async function newScores(url, kind, result) {
  const partOf = (dataset) => {
    const fields = bodyFields(`/v1/analyses/${kind}/{id}/transform`, {
      variables: { ...choicesIn(dataset).variables, hint: "The variables to use." },
    });
    return [fields.variables, fields.series_ids, fields.time_range];
  };
  const scoreForm = (dataset) =>
    form({
      fields: [],
      more: partOf(dataset),
      moreTitle: "Part of the dataset",
      submit: "Score",
      action: async (part, status) => {
        const body = { ...part, dataset_id: dataset.id };
        const answer = await post(`${url}/transform`, body);
        const csv = async () =>
          save(await request("POST", `${url}/transform/csv`, { body }), `${kind}-new-scores.csv`);
        fill(status, [
          warnings(answer.warnings),
          shown(asObservations(answer), kind, result),
          row(button("Scores as CSV", csv)),
        ]);
      },
    });
  return card("Score new data", withDataset(await datasetChoice({}), scoreForm));
}

/** Component series, with a row for each time of each series. */
function asObservations(answer) {
  const { series, times } = answer;
  if (!times) return answer;
  return {
    ...answer,
    scores: answer.scores.flat(),
    observation_series: series.flatMap((_, place) => times.map(() => place + 1)),
    observation_times: series.flatMap(() => times),
  };
}

function shown(answer, kind, result) {
  const stem = kind === "factor" ? "Factor " : "PC";
  const names = result
    ? componentNames(result.explained, stem)
    : answer.scores[0].map((_, n) => `${stem}${n + 1}`);
  const draw = (across, up) => scores(answer, names, across, up, result?.labels);
  return [names.length > 1 && switchable(planeChoice(names), draw), scoreTable(answer, names)];
}
