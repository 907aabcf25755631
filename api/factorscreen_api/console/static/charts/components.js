// Figures that the analyses with components share.
import { select } from "../lib/fields.js";
import { percent } from "../lib/format.js";
import { timeAxis, timeText } from "./dates.js";
import { BLUE, GREY, markerStyle, plot } from "./plot.js";
import { column, columnLines, heatmap, line, partOf } from "./shapes.js";
import { pick, range, spread } from "./thin.js";

const MOST_VARIABLES = 30;
const MOST_NAMED_RAYS = 12;
const MOST_COMPONENTS = 5;
const MOST_CLASSES = 12;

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

/** Where the variables are times, those as people read them. */
export const variableNames = ({ variables, times, date_unit: unit }) =>
  times?.map((time) => timeText(time, unit)) ?? variables;

/** The places of as many variables as a chart can name, by falling `size`. */
export const leading = (sizes) =>
  [...sizes.keys()].sort((one, other) => sizes[other] - sizes[one]).slice(0, MOST_VARIABLES);

/** Groups the rows at `places` by the component that each loads most on, the strongest first. */
export function byComponent(matrix, places) {
  const peaks = matrix.map((row) => Math.max(...row.map(Math.abs)));
  const homes = matrix.map((row, place) => row.map(Math.abs).indexOf(peaks[place]));
  return places.toSorted((one, other) => homes[one] - homes[other] || peaks[other] - peaks[one]);
}

/** Each variable as a ray in the plane of components `across` and `up`. */
export function circle(matrix, result, names, across, up) {
  const variables = variableNames(result);
  const places = result.times
    ? spread(variables.length, MOST_VARIABLES)
    : leading(matrix.map((row) => Math.hypot(row[across], row[up])));
  const which = result.times ? "times, evenly spread" : "variables, the longest rays";
  const [x, y] = [across, up].map((n) => pick(column(matrix, n), places));
  const angles = range(121).map((n) => (n * Math.PI) / 60);
  const rays = (ends) => ends.flatMap((end) => [0, end, null]);
  const quiet = { hoverinfo: "skip" };
  const labels = pick(variables, places);
  const textposition = x.map(
    (own, n) => `${y[n] < 0 ? "bottom" : "top"} ${own < 0 ? "left" : "right"}`,
  );
  // Many names would cover each other, so numbers stand for them. A covered one is left out.
  const isCrowded = labels.length > MOST_NAMED_RAYS;
  const marked = [];
  for (const n of labels.keys()) {
    const covers = (other) => Math.abs(x[n] - x[other]) < 0.14 && Math.abs(y[n] - y[other]) < 0.1;
    if (!isCrowded || !marked.some(covers)) marked.push(n);
  }
  const key = `${marked.map((n, turn) => `${turn + 1}:\u00a0${labels[n]}`).join(", ")}. Point at a ray for its name.`;
  const numbers = labels.map((_, n) => String(marked.indexOf(n) + 1 || ""));
  const reach = 1.15 * Math.max(1, ...[...x, ...y].map(Math.abs));
  return plot(
    [
      line(angles.map(Math.cos), angles.map(Math.sin), "", { color: GREY, width: 1 }, quiet),
      line(rays(x), rays(y), "", { color: BLUE, width: 1 }, quiet),
      {
        x,
        y,
        text: isCrowded ? numbers : labels,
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
      caption: isCrowded && `${key} ${partOf(places.length, variables.length, which)}`,
    },
  );
}

/** Curves where the variables are times, and a table of colours otherwise. */
export function loadings(matrix, result, names) {
  const first = names.slice(0, MOST_COMPONENTS);
  const remark = partOf(first.length, names.length, "columns, the first");
  if (result.times) {
    const options = { ...timeAxis(result), y: "Loading", caption: remark };
    return columnLines(result.times, matrix, first, options);
  }
  const part = matrix.map((row) => row.slice(0, first.length));
  const places = telling(part);
  return heatmap(
    pick(part, places),
    pick(result.variables, places),
    first.map((name) => name.split(" (")[0]),
    {
      caption:
        `${partOf(places.length, part.length, "rows, the largest of each column")} ${remark}`.trim(),
    },
  );
}

/** All rows if they fit. Otherwise each column has an equal say in which are shown. */
function telling(matrix) {
  if (matrix.length <= MOST_VARIABLES) return [...matrix.keys()];
  const tops = matrix[0].map((_, n) => leading(column(matrix, n).map(Math.abs)));
  return byComponent(matrix, [...new Set(inTurns(tops))].slice(0, MOST_VARIABLES));
}

/** The first item of each list, then the second of each, and so on. */
export const inTurns = (lists) =>
  lists
    .flatMap((list) => list.map((item, turn) => ({ item, turn })))
    .sort((one, other) => one.turn - other.turn)
    .map(({ item }) => item);

export const classesOf = (labels) => labels.map((label) => label ?? "No label");

/** Observations by their series' labels. A class among the `fitted` labels keeps its colour. */
export function scores(result, names, across, up, fitted = []) {
  const { series, labels, observation_series: owners, observation_times: times } = result;
  const own = classesOf(labels);
  const classes = [...new Set([...classesOf(fitted), ...own])];
  const isTold = new Set(own).size <= MOST_CLASSES;
  const groups = Map.groupBy(owners.keys(), (n) => (isTold ? own[owners[n] - 1] : classes[0]));
  const when = (n) => (times ? ` at ${timeText(times[n], result.date_unit)}` : "");
  const trace = ([name, places]) => ({
    x: places.map((n) => result.scores[n][across]),
    y: places.map((n) => result.scores[n][up]),
    hovertext: places.map((n) => series[owners[n] - 1] + when(n)),
    name,
    mode: "markers",
    marker: { ...markerStyle(classes.indexOf(name), 6), opacity: 0.7 },
  });
  return plot([...groups].map(trace), { x: names[across], y: names[up], height: 360 });
}
