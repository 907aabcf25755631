import { componentNames, loadings, placeChoice, planeChoice } from "../charts/components.js";
import { timeAxis, timeText } from "../charts/dates.js";
import { BLUE, INK, plot } from "../charts/plot.js";
import { bars, column, columnLines, heatmap, nameTicks, partOf } from "../charts/shapes.js";
import { range, spread } from "../charts/thin.js";
import { card, grid, note } from "../lib/dom.js";
import { count, percent, some } from "../lib/format.js";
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
        ...timeAxis(result),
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

function kickStarters(result) {
  const { times, kick_starters, variables } = result;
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
      ...timeAxis(result),
      yaxis: {
        ...nameTicks(variables),
        range: [variables.length - 0.5, -0.5],
      },
      height: Math.min(100 + 22 * variables.length, 600),
      caption: "The variable with most points at each time. A tie is left blank.",
    },
  );
}

function orbit(result, across, up) {
  const { values, sample_times, variables, date_unit } = result;
  // A stretch, since a thinned orbit would turn the wrong way.
  const [rows, times] = [values, sample_times].map((list) => list.slice(-MOST_IN_AN_ORBIT));
  const [x, y] = [column(rows, across), column(rows, up)];
  const hovertext = times.map((time) => timeText(time, date_unit));
  const trace = {
    x,
    y,
    hovertext,
    text: sparse(hovertext, x, y),
    cliponaxis: false,
    textposition: "top center",
    textfont: { size: 10, color: INK },
    mode: "lines+markers+text",
    line: { color: BLUE, width: 1 },
    marker: { symbol: "arrow", angleref: "previous", size: 9 },
  };
  const lead = across === up ? "" : whoLeads(result, across, up);
  const caption = `${lead} ${partOf(rows.length, values.length, "times, the last")}`;
  return plot([trace], { x: variables[across], y: variables[up], height: 400, caption });
}

/** Some of the points' texts, of which none covers another. */
function sparse(texts, x, y) {
  const span = (values) => Math.max(...values) - Math.min(...values);
  // About a letter's width and a line's height, on a small chart.
  const [width, height] = [0.025 * span(x) * texts[0].length, 0.05 * span(y)];
  const kept = [];
  for (const n of spread(texts.length, MOST_DATED)) {
    const covers = (m) => Math.abs(x[n] - x[m]) <= width && Math.abs(y[n] - y[m]) <= height;
    if (!kept.some(covers)) kept.push(n);
  }
  return texts.map((text, n) => (kept.includes(n) ? text : ""));
}

function whoLeads({ variables, leads, times }, one, other) {
  const [first, second] = leads[one][other] >= leads[other][one] ? [one, other] : [other, one];
  const [more, less] = [leads[first][second], leads[second][first]];
  const [leader, follower] = [variables[first], variables[second]];
  const all = count(times.length, "time");
  if (!more) return `Neither leads at any of ${all}.`;
  const shares = `${leader} leads at ${percent(more)} of ${all}, and ${follower} at ${percent(less)}.`;
  // Two standard deviations of the margin that tosses of a coin would give.
  const chance = 2 * Math.sqrt((more + less) / times.length);
  if (more - less <= chance) return `Neither leads clearly: ${shares}`;
  return `${more >= 2 * less ? "A clear" : "A slight"} lead: ${shares}`;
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
