import { loadings } from "../charts/components.js";
import { timeAxis } from "../charts/dates.js";
import { lineStyle, plot } from "../charts/plot.js";
import { bundle, column, columnLines, dataLine, line } from "../charts/shapes.js";
import { card, grid, tiles } from "../lib/dom.js";
import { select } from "../lib/fields.js";
import { number, words } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { table } from "../lib/tables.js";

const CANDIDATES = {
  Structure: (own) => words(own.structure),
  "#τ": (own) => own.tau,
  "#Rank": (own) => own.rank,
  "#Criterion": (own) => number(own.criterion, 5),
};

export default function figures(result) {
  const { series, times, latent_series: latent } = result;
  const names = latent.map((_, n) => `Latent ${n + 1}`);
  return [
    tiles(
      ["Structure", words(result.structure)],
      ["Rank", result.rank],
      ["τ", result.tau],
      ["Residual sum of squares", number(result.residual_sum_of_squares, 4)],
    ),
    card("Fitted trends", trends(result)),
    card(
      "Latent series",
      columnLines(
        times,
        times.map((_, time) => column(latent, time)),
        names,
        { ...timeAxis(result), y: "Value" },
      ),
    ),
    grid(
      card("Weights", loadings(result.weights, { variables: series }, names)),
      result.candidates.length > 0 &&
        card("Candidates, the winner first", table(CANDIDATES, result.candidates, "", 15)),
    ),
  ];
}

function trends(result) {
  const choices = [[null, "All, without the data"], ...result.series.map((name, n) => [n, name])];
  return switchable([select("series", choices, { value: 0 })], (n) =>
    n === null ? allFits(result) : fitOverData(result, n),
  );
}

function allFits(result) {
  const { series, times, fitted } = result;
  return bundle(
    series.map(() => ""),
    (n) => ({ x: times, y: fitted[n], hovertext: series[n] }),
    { ...timeAxis(result), y: "Fitted value" },
  );
}

function fitOverData(result, n) {
  const { series, times, values, fitted } = result;
  return plot(
    [values && dataLine(times, values[n]), line(times, fitted[n], "Fit", lineStyle(0, 1.6))],
    {
      ...timeAxis(result),
      y: series[n],
      caption: !values && "This result does not hold the data, so the fit is drawn alone.",
    },
  );
}
