import { loadingTable, scoreTable } from "../charts/component-tables.js";
import {
  circle,
  componentNames,
  leading,
  loadings,
  planeChoice,
  scores,
} from "../charts/components.js";
import { timeAxis } from "../charts/dates.js";
import { lineStyle } from "../charts/plot.js";
import { bars, columnLines, line, partOf, scree } from "../charts/shapes.js";
import { pick, range } from "../charts/thin.js";
import { card, grid, tiles } from "../lib/dom.js";
import { fixed, number, percent } from "../lib/format.js";
import { switchable } from "../lib/forms.js";

export default function figures(result) {
  const names = componentNames(result.explained, "Factor ");
  const total = result.explained.reduce((sum, share) => sum + share, 0);
  return [
    tiles(
      ["Factors", result.factors, `explain ${percent(total)} of the variance`],
      result.kmo && ["Sampling adequacy (KMO)", fixed(result.kmo.overall)],
      test("Bartlett's test", result.bartlett),
      test("Goodness of fit", result.goodness_of_fit),
    ),
    grid(card("Scree", eigenvalues(result)), card("Communalities", communalities(result))),
    card("Loadings", loadings(result.loadings, result, names)),
    names.length > 1 &&
      switchable(planeChoice(names), (...plane) =>
        grid(
          result.scores && card("Scores", scores(result, names, ...plane)),
          card("Correlation circle", circle(result.structure, result, names, ...plane)),
        ),
      ),
    card(
      "Table of loadings",
      loadingTable(result.loadings, result, names, {
        "#Communality": (place) => fixed(result.communalities[place]),
      }),
    ),
    result.scores && card("Table of scores", scoreTable(result, names)),
  ];
}

const test = (name, own) =>
  own && [
    name,
    own.p_value < 0.001 ? "p < 0.001" : `p = ${number(own.p_value, 2)}`,
    `χ² = ${number(own.statistic)}, ${own.degrees_of_freedom} degrees of freedom`,
  ];

function eigenvalues({ parallel_analysis: parallel, factors, scree: values }) {
  if (!parallel) return scree(values, factors);
  const noise = (length) =>
    line(range(length, 1), parallel.thresholds.slice(0, length), "Noise, 95%", lineStyle(1));
  return scree(parallel.eigenvalues, factors, {
    beside: noise,
    caption: "Parallel analysis chose the filled points.",
  });
}

function communalities(result) {
  const { communalities: shares, times, variables } = result;
  if (times) {
    const options = { ...timeAxis(result), y: "Communality" };
    return columnLines(
      times,
      shares.map((share) => [share]),
      ["Communality"],
      options,
    );
  }
  const places = leading(result.uniquenesses);
  return bars(pick(variables, places), pick(shares, places), {
    x: "Communality",
    xaxis: { range: [0, 1.02] },
    caption: partOf(places.length, shares.length, "variables, the least explained"),
  });
}
