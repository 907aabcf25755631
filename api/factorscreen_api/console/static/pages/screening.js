// One screening, for a medic. It prints on one sheet.
import { INK, plot, RED } from "../charts/plot.js";
import { band, bundle, column, line, recorded } from "../charts/shapes.js";
import { get, path } from "../lib/api.js";
import {
  badge,
  limitsInOrder,
  openCase,
  reasonName,
  standing,
  STANDINGS,
} from "../lib/decisions.js";
import {
  button,
  card,
  facts,
  grid,
  h,
  heading,
  link,
  note,
  notice,
  refresh,
  row,
  verdict,
} from "../lib/dom.js";
import { effectsInWords } from "../lib/effects.js";
import { keepChecking } from "../lib/erasures.js";
import { select } from "../lib/fields.js";
import { axesOf, fixed, moment, NONE, number, percent, SIGNALS, words } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { versionLink } from "../lib/models.js";
import { outcomeCard } from "../lib/outcomes.js";
import { table } from "../lib/tables.js";
import { curvesOf, lastVisits, personLink, receivedWith } from "../lib/visits.js";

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
  const curves = await curvesOf(record);
  const sheet = h(
    "article.sheet",
    heading(
      "Screening result",
      moment(record.recorded_at, "long"),
      button("Print", () => print()),
    ),
    decision(record),
    record.open_case && notice(openCase(record)),
    card(
      null,
      identity(record, curves),
      record.plot ? judgedCurve(record, curves) : sentCurve(record),
    ),
    grid(record.statistics && statistics(record), record.parameters && parameters(record, curves)),
    outcomeCard(record),
    h(
      "footer.note",
      h("b", "This is a screening aid, not a diagnosis."),
      ` It is not a certified medical device. Record ${record.id}.`,
    ),
  );
  if (!record.subject) return sheet;
  return keepChecking(sheet, async () => {
    if (!(await receivedWith(record, { subject: record.subject })).length) refresh();
  });
}

function decision(record) {
  const { tone, headline } = STANDINGS[standing(record)];
  return verdict(tone, record.message, h("b", `${headline}. `), basis(record));
}

function basis({ decision, history, baseline, subject, score }) {
  if (decision === "retake") return null;
  if (history) return `Judged against this person's ${lastVisits(history)}.`;
  if (baseline) return "Judged against this person's baseline.";
  // A record with no score is from before histories, and may be of any visit.
  return subject && score !== null
    ? "Judged as a first visit, against the class."
    : "Judged against the class.";
}

const curveName = (place, eye) => `${place + 1}${eye ? ` (${eye})` : ""}`;

/** What the drawn curve is. The decision is the whole visit's, and so is this. */
function meanName(curves) {
  const eyes = new Set(curves.map(({ eye }) => eye).filter(Boolean));
  if (eyes.size > 1) return "The visit's mean curve, of both eyes";
  return curves.length > 1 ? "The visit's mean curve" : "This curve";
}

function identity(record, curves) {
  const { series, station, model, version, protocol, baseline, change, station_offset } = record;
  const received = moment(record.created_at, "short");
  const curveLink = ({ id, eye }, place) =>
    id === record.id
      ? h("b", curveName(place, eye))
      : link(path`/screenings/${id}`, curveName(place, eye));
  return facts({
    Subject: personLink(record),
    Visit: record.visit,
    "Its curves": curves.length > 1 && row(curves.map(curveLink)),
    Curve: series.id,
    Eye: series.eye,
    Station: station,
    Model: versionLink(model, version, `${model}, version ${version}`),
    Received: received !== moment(record.recorded_at, "short") && received,
    "Change from what was expected": change && words(effectsInWords(change)),
    "Station's offset, corrected for": station_offset && words(effectsInWords(station_offset)),
    "Personal baseline of": baseline && moment(baseline.created_at, "short"),
    Protocol: protocol,
  });
}

function judgedCurve({ plot: lines, stretches, signal, history, baseline, change }, curves) {
  const whose = history || baseline ? "this person" : "the class";
  const caption =
    `The band is the range expected of ${whose} at each time` +
    (change?.size == null ? "" : ", given this visit's pupil size") +
    ". It decides nothing: a curve inside it can still fail.";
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
          band(times, expected, lower, upper, "Expected", `Range of ${whose}`),
          own.some(({ against }) => against === "own_factors") &&
            line(times, column(lines.predicted, n), "Its overall course", {
              color: INK,
              width: 1,
              dash: "dot",
            }),
          line(times, curve, meanName(curves), { color: INK, width: 2 }),
          own.length > 0 && line(times, marked, "Departs most", { color: RED, width: 5 }),
        ],
        {
          ...axesOf(signal, variables[n]),
          shapes: own.map(shade),
          caption,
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

function parameters({ id, eye, parameters, signal, series }, curves) {
  const columns = {
    Parameter: ([name]) => PARAMETERS[name][0],
    "#Value": ([name, { value }]) =>
      value === null
        ? NONE
        : `${fixed(value)} ${PARAMETERS[name][1].replace("*", SIGNALS[signal].unit)}`,
    "#Cohort percentile": ([, { percentile }]) => (percentile === null ? NONE : gauge(percentile)),
  };
  const place = curves.findIndex((curve) => curve.id === id);
  const title = [
    "Light reflex",
    curves.length > 1 && ` of curve ${curveName(place, eye)}`,
    series.matrix?.[0].length > 1 && ", as the mean of both eyes",
  ];
  return card(title, table(columns, Object.entries(parameters)));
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
  const { statistics, limits, reasons, alternatives, excess_factors } = record;
  const columns = {
    Measure: reasonName,
    "#Value": (name) => number(statistics[name]),
    "#Limit": (name) => number(limits[name]),
    "#State": (name) => (reasons.includes(name) ? badge("bad", "Over") : badge("good", "Within")),
  };
  return card(
    Object.keys(record.signs).length ? "Signs and limits" : "Limits",
    table(columns, limitsInOrder(limits)),
    note(rarity(record)),
    record.filled_share > 0 &&
      note(`${percent(record.filled_share)} of the curve was bridged, not measured.`),
    excess_factors.length > 0 &&
      note(`Factors that carry the excess: ${excess_factors.join(", ")}.`),
    alternatives.map((other) => note(likeness(other, reasons.includes(`ratio:${other.label}`)))),
  );
}

function rarity({ p_value, rarer_than }) {
  const chance = "The chance that a visit of someone in the class departs at least this far";
  if (!rarer_than) return [h("b", `p = ${number(p_value, 2)}. `), `${chance}.`];
  return [
    h("b", `Rarer than all ${number(rarer_than)} people on whom the model was calibrated. `),
    `${chance} is at most ${number(p_value, 2)}, the smallest that they can show.`,
  ];
}

/** The likeness decides. Being within the other class's own limits does not. */
function likeness({ label, decision }, isOver) {
  if (isOver && decision === "non_member")
    return `It is nearer to the class ${label}, though outside that class's limits too.`;
  if (isOver) return `It resembles the class ${label}.`;
  return decision === "member"
    ? `It is within the limits of the class ${label}, but not like enough to fail for that.`
    : `It does not resemble the class ${label}.`;
}
