import { loadings } from "../charts/components.js";
import { bundle, column, columnLines } from "../charts/shapes.js";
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
        { x: "Time", y: "Value" },
      ),
    ),
    grid(
      card("Weights", loadings(result.weights, { variables: series }, names)),
      result.candidates.length > 0 &&
        card("Candidates, the winner first", table(CANDIDATES, result.candidates, "", 15)),
    ),
  ];
}

function trends({ series, times, fitted }) {
  const choices = [[[...series.keys()], "All"], ...series.map((name, n) => [[n], name])];
  return switchable([select("series", choices)], (places) => {
    const trend = (n) => ({ x: times, y: fitted[places[n]], hovertext: series[places[n]] });
    return bundle(
      places.map(() => ""),
      trend,
      { x: "Time", y: "Fitted value" },
    );
  });
}
