import { loadingTable, scoreTable, varianceTable } from "../charts/component-tables.js";
import { circle, componentNames, loadings, planeChoice, scores } from "../charts/components.js";
import { scree } from "../charts/shapes.js";
import { card, grid } from "../lib/dom.js";
import { switchable } from "../lib/forms.js";

export default function figures(result) {
  const names = componentNames(result.explained);
  return [
    grid(
      card("Scree", scree(result.scree, names.length)),
      card("Variances", varianceTable(result)),
    ),
    card("Loadings", loadings(result.loadings, result, names)),
    switchable(planeChoice(names), (...plane) =>
      grid(
        card("Scores", scores(result, names, ...plane)),
        card("Correlation circle", circle(result.correlations, result, names, ...plane)),
      ),
    ),
    card("Table of loadings", loadingTable(result.loadings, result, names)),
    card("Table of scores", scoreTable(result, names)),
  ];
}
