import { circle, componentNames, loadings, planeChoice, scores } from "../charts/components.js";
import { lineStyle } from "../charts/plot.js";
import { bars, columnLines, line, scree } from "../charts/shapes.js";
import { range } from "../charts/thin.js";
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
          card("Correlation circle", circle(result.structure, result.variables, names, ...plane)),
        ),
      ),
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

function communalities({ communalities: shares, times, variables }) {
  if (!times) return bars(variables, shares, { x: "Communality", xaxis: { range: [0, 1.02] } });
  return columnLines(
    times,
    shares.map((share) => [share]),
    ["Communality"],
    { x: "Time", y: "Communality" },
  );
}
