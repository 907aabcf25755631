import { placeChoice } from "../charts/components.js";
import { timeAxis } from "../charts/dates.js";
import { lineStyle, markerStyle, plot } from "../charts/plot.js";
import { column, dataLine, heatmap, line, scree, stretchChoice } from "../charts/shapes.js";
import { pick, range } from "../charts/thin.js";
import { card, grid, h } from "../lib/dom.js";
import { count, NONE, number, percent, some } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { table } from "../lib/tables.js";
import { gallery } from "./ssa-components.js";

const GROUPS_AT_ONCE = 6;
// The stretches overlap, so that no pair of neighbours is parted.
const [CORRELATED_AT_ONCE, CORRELATED_STEP] = [20, 15];

export default function figures(result) {
  const { singular_values: values } = result;
  const shown = stretchChoice("Groups shown", result.groups.length, GROUPS_AT_ONCE);
  return [
    switchable([placeChoice("Variable", result.variables), shown], (n, places) => [
      card(result.forecast ? "Series and forecast" : "Series", whole(result, n)),
      grid(places.map((place) => group(result, place, n))),
    ]),
    grid(
      card(
        "Singular values",
        scree(values, values.length, { y: "Singular value", yaxis: { type: "log", dtick: 1 } }),
      ),
      card("W-correlations", correlations(result.w_correlation)),
    ),
    card("Temporal components", gallery(result)),
    card("Components", components(result)),
  ];
}

function whole(result, n) {
  const { times, values, variables, forecast, level_forecast, forecast_times, options } = result;
  const axes = { ...timeAxis(result), y: variables[n] };
  const gaps = range(times.length).filter((time) => result.filled?.[time][n]);
  const data = column(values, n);
  const observed = data.map((value, time) => (result.filled?.[time][n] ? null : value));
  const sum = together(result, n);
  const ahead = (matrix) =>
    line(forecast_times, column(matrix, n), "Forecast", { ...lineStyle(1), dash: "2px,1px" });
  return [
    plot(
      [
        dataLine(times, observed, options.difference ? "Differences" : "Data"),
        sum && line(times, sum, "All groups together", lineStyle(0, 1.2)),
        gaps.length > 0 && {
          x: pick(times, gaps),
          y: pick(data, gaps),
          name: "Filled, not observed",
          mode: "markers",
          marker: { ...markerStyle(4), symbol: "circle-open", line: { width: 2 } },
        },
        forecast && ahead(forecast),
      ],
      { ...axes, caption: unmarkedGaps(result) },
    ),
    level_forecast && [
      h("h3", "Forecast of the levels"),
      plot([ahead(level_forecast)], { ...axes, height: 240 }),
    ],
  ];
}

/** Each grouped component once. An earlier release's result lacks that where groups overlap. */
function together({ times, groups, reconstructions, combined }, n) {
  if (combined) return column(combined, n);
  const members = groups.flat();
  if (new Set(members).size < members.length) return null;
  return times.map((_, time) => reconstructions.reduce((sum, own) => sum + own[time][n], 0));
}

const unmarkedGaps = ({ filled, filled_count }) =>
  filled_count > 0 &&
  !filled &&
  `The data include ${count(filled_count, "filled value")}. Run it again to see which.`;

function group(result, place, n) {
  const members = result.groups[place];
  const part = line(result.times, column(result.reconstructions[place], n), "", lineStyle(0, 1.4));
  return card(
    `Group ${place + 1}: ${members.length > 1 ? "components" : "component"} ${some(members, 6)}`,
    plot([part], { ...timeAxis(result), y: result.variables[n], height: 200 }),
  );
}

function correlations(matrix) {
  const shown = stretchChoice("Between", matrix.length, CORRELATED_AT_ONCE, CORRELATED_STEP);
  return switchable([shown], (places) => {
    const numbers = places.map((place) => place + 1);
    const part = pick(matrix, places).map((row) => pick(row, places));
    return heatmap(part, numbers, numbers, {
      reach: 1,
      height: 420,
      caption: "Components near ±1 belong in one group.",
    });
  });
}

function components({ singular_values, explained, periods, groups: members, p_values }) {
  const groupsOf = (n) => members.flatMap((own, place) => (own.includes(n + 1) ? place + 1 : []));
  const columns = {
    Component: (n) => n + 1,
    "#Group": (n) => some(groupsOf(n)) || NONE,
    "#Singular value": (n) => number(singular_values[n], 4),
    "#Share": (n) => percent(explained[n]),
    "#Period (samples)": (n) => (periods[n] === null ? "trend" : number(periods[n])),
    ...(p_values && { "#p against AR(1) noise": (n) => number(p_values[n], 2) }),
  };
  return table(columns, range(singular_values.length), "", 10);
}
