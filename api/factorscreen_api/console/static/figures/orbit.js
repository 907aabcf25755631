import { componentNames, loadings, placeChoice, planeChoice } from "../charts/components.js";
import { BLUE, INK, plot } from "../charts/plot.js";
import { bars, column, columnLines, heatmap, nameTicks, partOf } from "../charts/shapes.js";
import { range } from "../charts/thin.js";
import { card, grid, note } from "../lib/dom.js";
import { percent, some } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { table } from "../lib/tables.js";

const MOST_IN_AN_ORBIT = 300;
const MOST_DATED = 15;

export default function figures(result) {
  const { variables, times, development, multipliers } = result;
  const leads = result.leads.map((row, n) => row.with(n, null));
  return [
    card(
      "Ranking points",
      columnLines(times, result.smoothed_points, variables, {
        x: "Time",
        y: `Points, averaged over ${result.smoothing}`,
        height: 380,
      }),
    ),
    card("Kick-starter", kickStarters(result)),
    grid(
      card(
        "Orbit",
        switchable(planeChoice(variables), (...pair) => orbit(result, ...pair)),
      ),
      card(
        "Who leads whom",
        heatmap(leads, variables, variables, {
          middle: 0.5,
          reach: 0.5,
          height: 470,
          caption: "The share of times at which the row's variable leads the column's.",
        }),
      ),
    ),
    development && developmental(development),
    multipliers &&
      card(`Multipliers of ${multipliers.total}`, multiplierBars(multipliers, development.inputs)),
  ];
}

function kickStarters({ times, kick_starters, variables }) {
  const places = new Map(variables.map((name, place) => [name, place]));
  const y = kick_starters.map((name) => places.get(name) ?? null);
  return plot(
    [
      {
        x: times,
        y,
        mode: "markers",
        hoverinfo: "x",
        marker: { color: BLUE, symbol: "square", size: 8 },
      },
    ],
    {
      x: "Time",
      yaxis: {
        ...nameTicks(variables),
        range: [variables.length - 0.5, -0.5],
      },
      height: Math.min(100 + 22 * variables.length, 600),
      caption: "The variable with most points at each time. A tie is left blank.",
    },
  );
}

function orbit({ values, sample_times, variables, leads }, across, up) {
  // A stretch, since a thinned orbit would turn the wrong way.
  const [rows, times] = [values, sample_times].map((list) => list.slice(-MOST_IN_AN_ORBIT));
  const [x, y] = [column(rows, across), column(rows, up)];
  const hovertext = times.map((time) => String(+time.toPrecision(6)));
  const every = Math.ceil(times.length / MOST_DATED);
  const trace = {
    x,
    y,
    hovertext,
    text: hovertext.map((time, n) => (n % every ? "" : time)),
    textposition: "top center",
    textfont: { size: 10, color: INK },
    mode: "lines+markers+text",
    line: { color: BLUE, width: 1 },
    marker: { symbol: "arrow", angleref: "previous", size: 9 },
  };
  const lead =
    across !== up
      ? `${variables[across]} leads at ${percent(leads[across][up])} of the times.`
      : "";
  const caption = `${lead} ${partOf(rows.length, values.length, "times, the last")}`;
  return plot([trace], { x: variables[across], y: variables[up], height: 400, caption });
}

function developmental({ inputs, explained, eigenvectors, oppositions }) {
  const columns = {
    Component: (fork) => `PC${fork.component}`,
    "Rise with it": (fork) => some(fork.positive),
    "Fall as it rises": (fork) => some(fork.negative),
  };
  return grid(
    card("Eigenvectors", loadings(eigenvectors, { variables: inputs }, componentNames(explained))),
    card("Opposed groups", table(columns, oppositions, "No component sets variables apart.", 10)),
  );
}

function multiplierBars({ values, r_squared }, inputs) {
  const counts = range(values.length, 1).map(String);
  return switchable([placeChoice("Components used", counts, values.length - 1)], (n) => [
    bars(inputs, values[n], { x: "Rise of the total for a unit rise of the variable" }),
    note(`These components explain ${percent(r_squared[n])} of the total's variance.`),
  ]);
}
