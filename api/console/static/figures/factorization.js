import { loadings } from "../charts/components.js";
import { bundle, column, columnLines } from "../charts/shapes.js";
import { card, grid, tiles } from "../lib/dom.js";
import { number, words } from "../lib/format.js";
import { table } from "../lib/tables.js";

const CANDIDATES = {
  Structure: (own) => words(own.structure),
  "#τ": (own) => own.tau,
  "#Rank": (own) => own.rank,
  "#Criterion": (own) => number(own.criterion, 5),
};

export default function figures(result) {
  const { series, times, fitted, latent_series: latent } = result;
  const names = latent.map((_, n) => `Latent ${n + 1}`);
  const trend = (n) => ({ x: times, y: fitted[n], hovertext: series[n] });
  return [
    tiles(
      ["Structure", words(result.structure)],
      ["Rank", result.rank],
      ["τ", result.tau],
      ["Residual sum of squares", number(result.residual_sum_of_squares, 4)],
    ),
    grid(
      card(
        "Fitted trends",
        bundle(
          series.map(() => ""),
          trend,
          { x: "Time", y: "Fitted value" },
        ),
      ),
      card(
        "Latent series",
        columnLines(
          times,
          times.map((_, time) => column(latent, time)),
          names,
          { x: "Time", y: "Value" },
        ),
      ),
    ),
    grid(
      card("Weights", loadings(result.weights, { variables: series }, names)),
      result.candidates.length > 0 &&
        card("Candidates, the winner first", table(CANDIDATES, result.candidates, "", 15)),
    ),
  ];
}
