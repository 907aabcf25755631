import { placeChoice } from "../charts/components.js";
import { lineStyle, plot } from "../charts/plot.js";
import { column, columnLines, heatmap, line, partOf, scree } from "../charts/shapes.js";
import { range } from "../charts/thin.js";
import { card, grid, h } from "../lib/dom.js";
import { NONE, number, percent, some } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { table } from "../lib/tables.js";

const MOST_GROUPS = 6;
const MOST_EIGENVECTORS = 4;
const MOST_CORRELATED = 30;

export default function figures(result) {
  const { singular_values: values, eigenvectors } = result;
  const first = (most) => range(Math.min(values.length, most), 1);
  const corner = result.w_correlation
    .slice(0, MOST_CORRELATED)
    .map((row) => row.slice(0, MOST_CORRELATED));
  const correlated = first(MOST_CORRELATED);
  return [
    switchable([placeChoice("Variable", result.variables)], (n) => [
      card(result.forecast ? "Series and forecast" : "Series", whole(result, n)),
      groups(result, n),
    ]),
    grid(
      card(
        "Singular values",
        scree(values, values.length, { y: "Singular value", yaxis: { type: "log", dtick: 1 } }),
      ),
      card(
        "W-correlations",
        heatmap(corner, correlated, correlated, {
          reach: 1,
          caption: `Components near ±1 belong in one group. ${partOf(correlated.length, values.length, "components")}`,
        }),
      ),
    ),
    card(
      "Temporal components",
      columnLines(
        range(eigenvectors.length),
        eigenvectors,
        first(MOST_EIGENVECTORS).map((n) => `Component ${n}`),
        {
          x: `Lag in the window of ${number(result.window)}`,
          y: "Eigenvector",
        },
      ),
    ),
    card("Components", components(result)),
  ];
}

function whole(
  { times, values, variables, reconstructions, forecast, level_forecast, forecast_times, options },
  n,
) {
  const sum = times.map((_, time) =>
    reconstructions.reduce((total, group) => total + group[time][n], 0),
  );
  const ahead = (matrix) =>
    line(forecast_times, column(matrix, n), "Forecast", { ...lineStyle(1), dash: "2px,1px" });
  return [
    plot(
      [
        line(times, column(values, n), options.difference ? "Differences" : "Data", {
          color: "#c2cbd4",
          width: 4,
        }),
        line(times, sum, "All groups together", lineStyle(0, 1.2)),
        forecast && ahead(forecast),
      ],
      { x: "Time", y: variables[n] },
    ),
    level_forecast && [
      h("h3", "Forecast of the levels"),
      plot([ahead(level_forecast)], { x: "Time", y: variables[n], height: 240 }),
    ],
  ];
}

function groups({ times, groups: members, reconstructions, variables }, n) {
  const drawn = members.slice(0, MOST_GROUPS);
  const caption = partOf(drawn.length, members.length, "groups, the first");
  const one = (own, place) =>
    card(
      `Group ${place + 1}: ${own.length > 1 ? "components" : "component"} ${some(own, 6)}`,
      plot([line(times, column(reconstructions[place], n), "", lineStyle(0, 1.4))], {
        x: "Time",
        y: variables[n],
        height: 200,
        caption: place === drawn.length - 1 && caption,
      }),
    );
  return grid(drawn.map(one));
}

function components({ singular_values, explained, periods, groups: members, p_values }) {
  const columns = {
    Component: (n) => n + 1,
    "#Group": (n) => members.findIndex((own) => own.includes(n + 1)) + 1 || NONE,
    "#Singular value": (n) => number(singular_values[n], 4),
    "#Share": (n) => percent(explained[n]),
    "#Period (samples)": (n) => (periods[n] === null ? "trend" : number(periods[n])),
    ...(p_values && { "#p against AR(1) noise": (n) => number(p_values[n], 2) }),
  };
  return table(columns, range(singular_values.length), "", 10);
}
