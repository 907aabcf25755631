// The visits of the person whom a record names, within their own range.
import { INK, plot, RED } from "../charts/plot.js";
import { band, limitLine } from "../charts/shapes.js";
import { get, path } from "../lib/api.js";
import { decisionBadge } from "../lib/decisions.js";
import { card, facts, h, heading, link, notice, stacked } from "../lib/dom.js";
import { EFFECTS, effectsInWords } from "../lib/effects.js";
import { fixed, moment, NONE, words } from "../lib/format.js";
import { versionLink } from "../lib/models.js";
import { outcomeBadge } from "../lib/outcomes.js";
import { table } from "../lib/tables.js";
import { lastVisits } from "../lib/visits.js";

const HALF_A_DAY = 43_200_000;

const addressOf = (visit) => path`/screenings/${visit.id}`;

const COLUMNS = {
  Recorded: (visit) =>
    stacked(link(addressOf(visit), moment(visit.recorded_at, "short")), visit.visit),
  Decision: (visit) => decisionBadge(visit.decision),
  Outcome: outcomeBadge,
  Station: (visit) => visit.station ?? NONE,
  "#Score": (visit) => fixed(visit.score),
};

export default async function person([id]) {
  const { model, subject } = await get(path`/v1/screenings/${id}`);
  if (!subject) throw new Error("This record names nobody.");
  const { version, history, moved, visits } = await get(
    path`/v1/models/${model}/people/${subject}`,
  );
  return [
    heading("A person's visits"),
    moved &&
      notice(
        h("b", "This person has moved. "),
        `From their earliest days to their latest: ${effectsInWords(moved)}. `,
        "Their history has followed, so no decision shows it.",
      ),
    card(
      null,
      facts({
        Subject: subject,
        Model: versionLink(model, version, `${model}, version ${version}`),
        "Next judged against": history > 0 && `Their ${lastVisits(history)}`,
      }),
    ),
    effectCharts(visits.filter((visit) => visit.level)) ||
      scoreChart(visits.filter((visit) => visit.score !== null)),
    card("Visits", h("div.visits", table(COLUMNS, visits.toReversed(), "No visit could be judged."))),
  ];
}

function effectCharts(visits) {
  if (!visits.length) return null;
  const shown = Object.keys(EFFECTS).filter((effect) => visits[0].level[effect] !== null);
  return [
    h(
      "div.grid.thirds",
      shown.map((effect) => effectChart(visits, effect)),
    ),
    notice(
      "Each is relative to the class's mean, and free of the station's offset. The band is the range that was expected of this person, from the visits before. A point opens its record.",
    ),
  ];
}

function effectChart(visits, effect) {
  const { name, less, more } = EFFECTS[effect];
  // A band needs two times to be seen.
  const shifts = visits.length > 1 ? [0] : [-HALF_A_DAY, HALF_A_DAY];
  const along = (value) => shifts.flatMap((shift) => visits.map((visit) => value(visit, shift)));
  const lines = ["expected", "lower", "upper"].map((line) => along((visit) => visit[line][effect]));
  // Without "skip", a click on a point might go to the line beneath it.
  const range = band(along(localTime), ...lines, "Expected").map((own) => ({
    ...own,
    hoverinfo: "skip",
  }));
  return card(
    name,
    plot([range, points(visits, (visit) => visit.level[effect])], {
      y: `← ${words(less)} · ${words(more)} →`,
      yaxis: { tickformat: "+.0%", zeroline: false },
      height: 300,
    }),
  );
}

function scoreChart(visits) {
  if (!visits.length) return null;
  return card(
    "Score",
    plot(
      points(visits, (visit) => visit.score),
      {
        y: "Score",
        shapes: [limitLine("y", 0)],
        caption: "A visit fails above the dashed line. A point opens its record.",
      },
    ),
  );
}

function points(visits, value) {
  const trace = (decision, name, marker) => {
    const own = visits.filter((visit) => visit.decision === decision);
    const [x, y] = [own.map((visit) => localTime(visit)), own.map(value)];
    return (
      own.length > 0 && { x, y, name, marker, mode: "markers", customdata: own.map(addressOf) }
    );
  };
  return [
    trace("member", "Passed", { color: INK, size: 7 }),
    trace("non_member", "Failed", { color: RED, size: 11, symbol: "x" }),
  ];
}

/** Plotly knows no time zones, and reads the Swedish way of writing a time. */
const localTime = (visit, shift = 0) =>
  new Date(Date.parse(visit.recorded_at) + shift).toLocaleString("sv");
