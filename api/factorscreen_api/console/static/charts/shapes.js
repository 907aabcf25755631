// The kinds of chart that several pages draw.
import { note } from "../lib/dom.js";
import { select } from "../lib/fields.js";
import { fixed } from "../lib/format.js";
import { BLUE, GREY, INK, lineStyle, plot } from "./plot.js";
import { pick, range, spread, stretches } from "./thin.js";

const MOST_LINES = 12;
const MOST_CURVES = 250;
const MOST_CURVES_IN_3D = 60;
const MOST_TICKS = 40;
const MOST_IN_A_SCREE = 30;

export const column = (matrix, place) => matrix.map((row) => row[place]);
export const line = (x, y, name, style, more) => ({
  x,
  y,
  name,
  mode: "lines",
  line: style,
  ...more,
});

/** The data, broad and pale, so that a fit shows on top of them. */
export const dataLine = (x, y, name = "Data") => line(x, y, name, { color: "#b3bec9", width: 3.5 });

/** The remark that goes with drawing only some of a list. */
export const partOf = (shown, total, what) =>
  shown < total ? `Drawn: ${shown} of ${total.toLocaleString("en")} ${what}.` : "";
const captioned = (options, remark) => ({
  ...options,
  caption: `${options.caption ?? ""} ${remark}`.trim(),
});

/** A choice among the `stretches` of a list that is too long to draw at once. */
export const stretchChoice = (label, length, size, step) =>
  select(
    label,
    stretches(length, size, step).map((own) => [
      own,
      `${own[0] + 1} to ${own.at(-1) + 1} of ${length}`,
    ]),
    { label },
  );

/** One line for each column of `matrix`. */
export function columnLines(x, matrix, names, options) {
  const traces = names
    .slice(0, MOST_LINES)
    .map((name, n) => line(x, column(matrix, n), name, lineStyle(n)));
  return plot(traces, captioned(options, partOf(traces.length, names.length, "lines, the first")));
}

/** Many curves, with one style for each group. `curveAt(place)` gives {x, y, z, hovertext}. */
export function bundle(groups, curveAt, options) {
  const places = spread(groups.length, options.scene ? MOST_CURVES_IN_3D : MOST_CURVES);
  const own = pick(groups, places);
  const names = [...new Set(own)];
  const faint = places.length > 25;
  const traces = places.flatMap((place, n) => {
    const [curve, group] = [curveAt(place), names.indexOf(own[n])];
    const common = {
      mode: "lines",
      name: own[n],
      legendgroup: `${group}`,
      type: curve.z ? "scatter3d" : "scatter",
    };
    const style = lineStyle(group, curve.z ? 3 : faint ? 1 : 1.6);
    const drawn = {
      ...common,
      ...curve,
      line: style,
      opacity: faint ? 0.5 : 0.9,
      showlegend: false,
    };
    // The legend gets a stroke of its own, since a faint one cannot be read.
    const key = {
      ...common,
      x: [null],
      y: [null],
      z: curve.z && [null],
      line: { ...style, width: 3 },
    };
    return own.indexOf(own[n]) === n ? [key, drawn] : [drawn];
  });
  const showlegend = names.length <= MOST_LINES && (names.length > 1 || Boolean(names[0]));
  const remark = partOf(places.length, groups.length, "series, evenly spread");
  return plot(traces, { showlegend, ...captioned(options, remark) });
}

/** A shape across the whole chart, where `axis` has this value. */
export function limitLine(axis, value) {
  const other = axis === "x" ? "y" : "x";
  return {
    type: "line",
    [`${axis}0`]: value,
    [`${axis}1`]: value,
    [`${other}0`]: 0,
    [`${other}1`]: 1,
    [`${other}ref`]: "paper",
    line: { color: INK, dash: "dash" },
  };
}

/** The expected curve inside its band. */
export function band(x, middle, lower, upper, name, bandName = "95% band") {
  const edge = { width: 0 };
  return [
    line(x, lower, "Lower edge", edge, { showlegend: false }),
    line(x, upper, bandName, edge, { fill: "tonexty", fillcolor: "rgba(0, 114, 178, 0.14)" }),
    line(x, middle, name, { color: BLUE, width: 2, dash: "dash" }),
  ];
}

/** The first `kept` values are filled. `beside(length)` may give a trace to compare them with. */
export function scree(values, kept, { beside, ...options } = {}) {
  const y = values.slice(0, MOST_IN_A_SCREE);
  const symbol = y.map((_, place) => (place < kept ? "circle" : "circle-open"));
  const own = { x: range(y.length, 1), y, name: "Data", line: { color: GREY, width: 1.5 } };
  return plot(
    [
      { ...own, mode: "lines+markers", marker: { color: BLUE, size: 8, symbol } },
      beside?.(y.length),
    ],
    {
      x: "Component",
      y: "Eigenvalue",
      xaxis: wholeTicks(y.length),
      ...captioned(options, partOf(y.length, values.length, "values, the largest")),
    },
  );
}

export const wholeTicks = (length) => ({ dtick: length > 15 ? undefined : 1 });

/** Names along an axis of places. Plotly would take the names "001" and "1" for one number. */
export function nameTicks(names) {
  const places = spread(names.length, MOST_TICKS);
  return {
    tickvals: places,
    ticktext: pick(names, places).map((name) => shortened(String(name))),
    zeroline: false,
  };
}

const shortened = (text) => (text.length > 28 ? `${text.slice(0, 27)}…` : text);

export function bars(names, values, options = {}) {
  const trace = {
    type: "bar",
    orientation: "h",
    x: values,
    y: range(names.length),
    hovertext: names,
  };
  return plot([{ ...trace, hoverinfo: "x+text" }], {
    yaxis: { ...nameTicks(names), autorange: "reversed" },
    height: heightFor(names),
    ...options,
  });
}

const heightFor = (rows) => Math.min(Math.max(22 * rows.length + 90, 240), 720);

/** A matrix in colours about `middle`, with its numbers where they fit. */
export function heatmap(z, rows, columns, { middle = 0, reach, ...options } = {}) {
  const scale = reach ? { zmin: middle - reach, zmax: middle + reach } : { zmid: middle };
  const trace = {
    type: "heatmap",
    z,
    x: range(columns.length),
    y: range(rows.length),
    ...scale,
    colorscale: [
      [0, "#e6965a"],
      [0.5, "#f8f9fa"],
      [1, "#559fcc"],
    ],
    colorbar: { thickness: 10, outlinewidth: 0 },
    texttemplate: columns.length <= 10 && rows.length <= 30 ? "%{z:.2f}" : undefined,
    textfont: { color: INK, size: 11 },
    hovertemplate: "%{z:.4g}<extra></extra>",
    hoverongaps: false,
  };
  return plot([trace], {
    // Slanted the other way, a long last name would run off the chart and be hidden.
    xaxis: { ...nameTicks(columns), showgrid: false, autotickangles: [0, -30, -90] },
    yaxis: { ...nameTicks(rows), showgrid: false, autorange: "reversed" },
    height: Math.max(heightFor(rows), 340),
    ...options,
  });
}

/** Each curve is {name, roc}. */
export function rocCurves(curves, caption) {
  if (!curves.length) return note("There is no other class to tell from the reference.");
  const trace = ({ name, roc }, n) =>
    line(
      roc.false_alarm_rates,
      roc.sensitivities,
      `${name}, AUC ${fixed(roc.auc.estimate)}`,
      lineStyle(n),
    );
  const share = { range: [-0.01, 1.01], tickformat: ".0%" };
  return plot([curves.map(trace), line([0, 1], [0, 1], "Chance", { color: GREY, width: 1 })], {
    x: "False alarms",
    y: "Sensitivity",
    xaxis: share,
    yaxis: share,
    height: 380,
    caption,
  });
}

/** One variable of a series as it was sent, on the clock of its flash, without invalid samples. */
export function recorded({ times, onset, values, matrix, valid }, variable) {
  return {
    x: times.map((time) => (time === null ? null : time - onset)),
    y: (values ?? column(matrix, variable)).map((value, n) =>
      valid?.[n] === false ? null : value,
    ),
  };
}
