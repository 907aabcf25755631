// Tables that the analyses with components share.
import { h, note } from "../lib/dom.js";
import { select } from "../lib/fields.js";
import { fixed, number, percent } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { table } from "../lib/tables.js";
import { byComponent, variableNames } from "./components.js";
import { timeText } from "./dates.js";
import { stretchChoice } from "./shapes.js";

const MOST_COLUMNS = 8;
const ROWS_OF_LOADINGS = 40;
const ROWS_OF_SCORES = 10;

const columnChoice = (names) => stretchChoice("Columns", names.length, MOST_COLUMNS);

const columnsOf = (names, run, cell) =>
  Object.fromEntries(run.map((n) => [`#${names[n]}`, (place) => cell(place, n)]));

export function varianceTable({ eigenvalues, explained }) {
  let sum = 0;
  const cumulative = explained.map((share) => (sum += share));
  const columns = {
    Component: (n) => `PC${n + 1}`,
    "#Variance": (n) => number(eigenvalues[n], 4),
    "#Share": (n) => percent(explained[n]),
    "#Cumulative": (n) => percent(cumulative[n]),
  };
  return table(columns, [...explained.keys()], undefined, MOST_COLUMNS);
}

/** Every variable by its whole name. `more` has further columns, by a variable's place. */
export function loadingTable(matrix, result, names, more = {}) {
  const variables = variableNames(result);
  const reach = matrix.flat().reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const format = reach >= 0.1 && reach < 100 ? fixed : number;
  const cell = (place, n) => shaded(format(matrix[place][n]), matrix[place][n] / reach);
  const orders = [
    [[...variables.keys()], "As in the data"],
    [byComponent(matrix, [...variables.keys()]), "By largest loading"],
  ];
  const draw = (run, places) =>
    table(
      {
        [result.times ? "Time" : "Variable"]: (place) => variables[place],
        ...columnsOf(names, run, cell),
        ...more,
      },
      places,
      undefined,
      result.times ? ROWS_OF_SCORES : ROWS_OF_LOADINGS,
    );
  return [
    h("div.matrix", switchable([columnChoice(names), select("order", orders)], draw)),
    note("Blue is positive and orange negative; the larger, the darker."),
  ];
}

function shaded(text, share) {
  const cell = h(share < 0 ? "span.shaded.negative" : "span.shaded", text);
  cell.style.setProperty("--strength", `${Math.round(100 * share ** 2)}%`);
  return cell;
}

/** A row for each observation. */
export function scoreTable(result, names) {
  const { series, labels, observation_series: owners, observation_times: times, scores } = result;
  const isOverTime = times?.some((time) => time !== times[0]);
  const draw = (run) =>
    table(
      {
        Series: (place) => series[owners[place] - 1],
        ...(labels.some(Boolean) && { Label: (place) => labels[owners[place] - 1] }),
        ...(isOverTime && { "#Time": (place) => timeText(times[place], result.date_unit) }),
        ...columnsOf(names, run, (place, n) => number(scores[place][n])),
      },
      [...scores.keys()],
      undefined,
      ROWS_OF_SCORES,
    );
  return h("div.matrix", switchable([columnChoice(names)], draw));
}
