// Figures that the analyses with components share.
import { select } from "../lib/fields.js";
import { percent } from "../lib/format.js";
import { BLUE, GREY, plot } from "./plot.js";
import { column, columnLines, groupedPoints, heatmap, line, partOf } from "./shapes.js";
import { pick, range, spread } from "./thin.js";

const MOST_ARROWS = 30;
const MOST_LOADINGS = 8;

/** "PC1 (41%)", and so on. */
export const componentNames = (explained, stem = "PC") =>
  explained.map((share, n) => `${stem}${n + 1} (${percent(share)})`);

/** A choice of one of `names`, by its place. */
export const placeChoice = (label, names, value = 0) =>
  select(
    label,
    names.map((name, n) => [n, name]),
    { label, value },
  );

export const planeChoice = (names) => [placeChoice("Across", names), placeChoice("Up", names, 1)];

/** Each variable as a ray in the plane of components `across` and `up`. */
export function circle(matrix, variables, names, across, up) {
  const places = spread(variables.length, MOST_ARROWS);
  const [x, y] = [across, up].map((n) => pick(column(matrix, n), places));
  const angles = range(121).map((n) => (n * Math.PI) / 60);
  const rays = (ends) => ends.flatMap((end) => [0, end, null]);
  const quiet = { hoverinfo: "skip" };
  const textposition = x.map(
    (own, n) => `${y[n] < 0 ? "bottom" : "top"} ${own < 0 ? "left" : "right"}`,
  );
  const labels = pick(variables, places);
  // Among many, a name that would cover an earlier one is left to the hover text.
  const named = [];
  for (const n of labels.keys()) {
    const covers = (other) => Math.abs(x[n] - x[other]) < 0.35 && Math.abs(y[n] - y[other]) < 0.1;
    if (labels.length <= 12 || !named.some(covers)) named.push(n);
  }
  const reach = 1.15 * Math.max(1, ...[...x, ...y].map(Math.abs));
  return plot(
    [
      line(angles.map(Math.cos), angles.map(Math.sin), "", { color: GREY, width: 1 }, quiet),
      line(rays(x), rays(y), "", { color: BLUE, width: 1 }, quiet),
      {
        x,
        y,
        text: labels.map((name, n) => (named.includes(n) ? name : "")),
        hovertext: labels,
        cliponaxis: false,
        textposition,
        name: "",
        mode: "markers+text",
        marker: { color: BLUE },
      },
    ],
    {
      x: names[across],
      y: names[up],
      xaxis: { range: [-reach, reach], constrain: "domain" },
      yaxis: { range: [-reach, reach], constrain: "domain", scaleanchor: "x" },
      margin: { l: 10, r: 36, t: 26, b: 10 },
      showlegend: false,
      height: 360,
      caption: partOf(places.length, variables.length, "variables, evenly spread"),
    },
  );
}

/** Curves where the variables are times, and a table of colours otherwise. */
export function loadings(matrix, { variables, times }, names) {
  const first = names.slice(0, times ? MOST_LOADINGS / 2 : MOST_LOADINGS);
  const caption = partOf(first.length, names.length, "columns, the first");
  if (times) return columnLines(times, matrix, first, { x: "Time", y: "Loading", caption });
  const part = matrix.map((row) => row.slice(0, first.length));
  return heatmap(
    part,
    variables,
    first.map((name) => name.split(" (")[0]),
    { caption },
  );
}

/** The observations of a PCA or a factor analysis, by their series' labels. */
export function scores(result, names, across, up) {
  const { series, labels, observation_series: owners, observation_times: times } = result;
  const groups = owners.map((place) => labels[place - 1] ?? "No label");
  const texts = owners.map((place, n) =>
    times ? `${series[place - 1]} at ${times[n]}` : series[place - 1],
  );
  const [x, y] = [across, up].map((n) => column(result.scores, n));
  return groupedPoints(x, y, groups, texts, { x: names[across], y: names[up], height: 360 });
}
