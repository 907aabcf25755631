// Keeps a chart small enough to draw at once, and says what was left out.

const MOST_POINTS = 60_000;
const MOST_IN_A_LINE = 4_000;
const MOST_MARKERS = 4_000;
const MOST_CELLS_A_SIDE = 200;

export const range = (length, start = 0) => Array.from({ length }, (_, place) => start + place);

/** At most `most` of the places in a list of `length`, evenly spread. */
export const spread = (length, most) =>
  range(Math.min(length, most)).map((n) => Math.floor(n * Math.max(length / most, 1)));

/** The places in a list of `length`, in stretches of `size` that begin `step` apart. */
export const stretches = (length, size, step = size) =>
  range(1 + Math.ceil(Math.max(length - size, 0) / step)).map((n) =>
    range(Math.min(size, length - n * step), n * step),
  );

export function thin(traces) {
  const size = (trace) =>
    trace.type === "heatmap" ? trace.z.length * trace.z[0].length : trace.x.length;
  const drawn = (list) => list.filter((trace) => trace.x[0] !== null); // not a legend's key
  const total = (list) => drawn(list).reduce((sum, trace) => sum + size(trace), 0);
  const thinned = traces.map((trace) =>
    trace.type === "heatmap" ? thinCells(trace) : thinPoints(trace, traces.length),
  );
  const [before, after] = [total(traces), total(thinned)].map((n) => n.toLocaleString("en"));
  return {
    traces: thinned,
    remark: before !== after && `Thinned for drawing: ${after} of ${before} points.`,
  };
}

function thinPoints(trace, traceCount) {
  const isOverTime =
    trace.mode === "lines" && !trace.z && trace.x.every((x, n) => !n || x >= trace.x[n - 1]);
  const share = Math.ceil((trace.mode === "markers" ? MOST_MARKERS : MOST_POINTS) / traceCount);
  const most = Math.min(share, MOST_IN_A_LINE);
  if (trace.x.length <= most) return trace;
  const places = isOverTime ? extremes(trace.y, most) : spread(trace.x.length, most);
  const lists = ["x", "y", "z", "text", "hovertext"].filter((key) => Array.isArray(trace[key]));
  return { ...trace, ...Object.fromEntries(lists.map((key) => [key, pick(trace[key], places)])) };
}

/** The places of each stretch's lowest and highest value, so that no spike is lost. */
function extremes(values, most) {
  const starts = spread(values.length, Math.ceil(most / 2));
  return starts.flatMap((start, n) => {
    let [low, high] = [start, start];
    for (let place = start; place < (starts[n + 1] ?? values.length); place++) {
      if (values[place] == null) continue;
      if (values[low] == null || values[place] < values[low]) low = place;
      if (values[high] == null || values[place] > values[high]) high = place;
    }
    return low === high ? [low] : [Math.min(low, high), Math.max(low, high)];
  });
}

function thinCells(trace) {
  const [rows, columns] = [trace.y, trace.x].map((axis) => spread(axis.length, MOST_CELLS_A_SIDE));
  const z = rows.map((row) => pick(trace.z[row], columns));
  return { ...trace, x: pick(trace.x, columns), y: pick(trace.y, rows), z };
}

export const pick = (values, places) => places.map((place) => values[place]);
