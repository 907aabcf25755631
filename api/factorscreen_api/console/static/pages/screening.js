// One screening, for a medic. It prints on one sheet.
import { INK, plot, RED } from "../charts/plot.js";
import { band, bundle, column, line, recorded } from "../charts/shapes.js";
import { get, path, session } from "../lib/api.js";
import { badge, DECISIONS, reasonName, SIGNS } from "../lib/decisions.js";
import { button, card, facts, grid, h, heading, note } from "../lib/dom.js";
import { select } from "../lib/fields.js";
import { axesOf, fixed, moment, NONE, number, percent, SIGNALS } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { versionLink } from "../lib/models.js";
import { table } from "../lib/tables.js";

// Each parameter's name and unit, where * stands for the signal's.
const PARAMETERS = {
  baseline: ["Size before the flash", "*"],
  minimum: ["Minimum", "*"],
  amplitude: ["Amplitude", "*"],
  latency: ["Latency", "s"],
  mean_constriction_velocity: ["Mean constriction velocity", "*/s"],
  max_constriction_velocity: ["Peak constriction velocity", "*/s"],
  dilation_velocity: ["Dilation velocity", "*/s"],
  t75: ["Time to 75% recovery", "s"],
};

export default async function screening([id]) {
  const record = await get(path`/v1/screenings/${id}`);
  return h(
    "article.sheet",
    heading(
      "Screening result",
      moment(record.created_at, "long"),
      button("Print", () => print()),
    ),
    verdict(record),
    card(null, identity(record), record.plot ? judgedCurve(record) : sentCurve(record)),
    grid(record.parameters && parameters(record), record.statistics && statistics(record)),
    h(
      "footer.note",
      h("b", "This is a screening aid, not a diagnosis."),
      ` It is not a certified medical device. Record ${record.id}.`,
    ),
  );
}

function verdict({ decision, message }) {
  const { tone, headline } = DECISIONS[decision];
  return h(
    `section.verdict.${tone}`,
    h("span.sign", { ariaHidden: "true" }, SIGNS[tone]),
    h("div", h("h2", headline), h("p", message)),
  );
}

function identity({ subject, series, station, model, version, protocol, baseline }) {
  const name = `${model}, version ${version}`;
  return facts({
    Subject: subject ?? "Not named",
    Curve: series.id,
    Eye: series.eye,
    Recorded: series.recorded_at,
    Station: station,
    Model: session.caller.role === "station" ? name : versionLink(model, version, name),
    "Personal baseline of": baseline && moment(baseline.created_at, "short"),
    Protocol: protocol,
  });
}

function judgedCurve({ plot: lines, stretches, signal }) {
  const { times, variables } = lines;
  const value = Math.max(variables.indexOf(stretches[0]?.variable), 0);
  return switchable(
    [
      select(
        "variable",
        variables.map((name, n) => [n, name]),
        { value },
      ),
    ],
    (n) => {
      const [curve, expected, lower, upper] = ["curve", "expected", "lower", "upper"].map((name) =>
        column(lines[name], n),
      );
      const own = stretches.filter((stretch) => stretch.variable === variables[n]);
      const isMarked = (time) => own.some(({ start, end }) => start <= time && time <= end);
      const marked = curve.map((size, place) => (isMarked(times[place]) ? size : null));
      return plot(
        [
          band(times, expected, lower, upper, "Expected"),
          own.some(({ against }) => against === "own_factors") &&
            line(times, column(lines.predicted, n), "Its overall course", {
              color: INK,
              width: 1,
              dash: "dot",
            }),
          line(times, curve, "This curve", { color: INK, width: 2 }),
          own.length > 0 && line(times, marked, "Departs most", { color: RED, width: 5 }),
        ],
        {
          ...axesOf(signal, variables[n]),
          shapes: own.map(shade),
          caption:
            "The band is the usual range at each time. A curve inside it can still have an unusual shape.",
        },
      );
    },
  );
}

const shade = ({ start, end, direction }) => ({
  type: "rect",
  x0: start,
  x1: end,
  y0: 0,
  y1: 1,
  yref: "paper",
  layer: "below",
  fillcolor: "rgba(180, 35, 24, 0.06)",
  line: { color: RED, width: 1, dash: "dot" },
  label: {
    text: direction === "above" ? "▲" : "▼",
    textposition: "top center",
    font: { color: RED },
  },
});

function sentCurve({ series, signal }) {
  const names = series.matrix?.[0]?.map((_, n) => `Variable ${n + 1}`) ?? [""];
  const caption =
    "The recording as it was sent. Missing samples, and those flagged invalid, are gaps.";
  return bundle(names, (n) => recorded(series, n), { ...axesOf(signal, "Value"), caption });
}

function parameters({ parameters, signal }) {
  const columns = {
    Parameter: ([name]) => PARAMETERS[name][0],
    "#Value": ([name, { value }]) =>
      value === null
        ? NONE
        : `${fixed(value)} ${PARAMETERS[name][1].replace("*", SIGNALS[signal].unit)}`,
    "#Cohort percentile": ([, { percentile }]) => (percentile === null ? NONE : gauge(percentile)),
  };
  return card("Light reflex", table(columns, Object.entries(parameters)));
}

function gauge(percentile) {
  const mark = h("i");
  mark.style.left = `${percentile}%`;
  const extreme = percentile < 2.5 ? "low" : percentile > 97.5 ? "high" : "";
  return h(
    "span.gauge",
    h("b", extreme),
    h("span.track", mark),
    h("span", percentile < 1 ? "<1" : percentile > 99 ? ">99" : Math.round(percentile)),
  );
}

function statistics(record) {
  const { statistics, limits, reasons, p_value, alternatives, excess_factors } = record;
  const columns = {
    Measure: reasonName,
    "#Value": (name) => number(statistics[name]),
    "#Limit": (name) => number(limits[name]),
    "#Outcome": (name) => (reasons.includes(name) ? badge("bad", "Over") : badge("good", "Within")),
  };
  const fits = ({ label, decision }) =>
    decision && `The curve ${decision === "member" ? "fits" : "does not fit"} the class ${label}. `;
  return card(
    "Limits",
    table(columns, Object.keys(limits)),
    note(
      h("b", `p = ${number(p_value, 2)}. `),
      "The chance that a curve of the class departs at least this far.",
    ),
    record.filled_share > 0 &&
      note(`${percent(record.filled_share)} of the curve was bridged, not measured.`),
    excess_factors.length > 0 &&
      note(`Factors that carry the excess: ${excess_factors.join(", ")}.`),
    alternatives.length > 0 && note(alternatives.map(fits)),
  );
}
