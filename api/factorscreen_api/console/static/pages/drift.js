import { bars, limitLine } from "../charts/shapes.js";
import { get, path, post } from "../lib/api.js";
import { badge } from "../lib/decisions.js";
import { ask, button, card, note, refresh, stacked } from "../lib/dom.js";
import { effectsInWords } from "../lib/effects.js";
import { moment, NONE, number, percent, words } from "../lib/format.js";
import { modelHeading } from "../lib/models.js";
import { may } from "../lib/schema.js";
import { table } from "../lib/tables.js";

const nameOf = (own) => own.station ?? "No station";
const level = (own) => own.statistic / own.limit;
const hasLevel = (own) => ["sound", "drifted"].includes(own.status);

const STATES = {
  drifted: ["bad", "Drifted", "Check a drifted station's device, its lighting and its units."],
  mostly_retakes: [
    "unsure",
    "Mostly retakes",
    "Retakes cannot show drift. Check the set-up of a station that sends mostly retakes.",
  ],
  too_few: [
    "plain",
    "Too few to tell",
    "A station can show drift once it has 24 judged screenings with this version, and ten people among the latest.",
  ],
  sound: ["good", "No drift found"],
};
const urgency = (own) => Object.keys(STATES).indexOf(own.status);

function state({ at_fault, status, acknowledged_at }) {
  return stacked(
    at_fault ? badge("bad", "At fault") : badge(...STATES[status]),
    acknowledged_at && `Acknowledged ${moment(acknowledged_at, "short")}`,
  );
}

function acknowledgement(url, own) {
  const consequence =
    "Do this once it is repaired. It is judged afresh from now, and with a small crew a fault that remains may not show again.";
  return button("Acknowledge", async () => {
    const title = `Acknowledge the drift of ${nameOf(own)}?`;
    if (!(await ask(title, consequence, "Acknowledge", ""))) return;
    await post(`${url}/drift/acknowledgements`, { station: own.station });
    refresh();
  });
}

const COLUMNS = {
  Offset: (own) => (own.offset ? words(effectsInWords(own.offset)) : NONE),
  "Moved most": (own) => (own.factor ? `Factor ${own.factor}, ${own.direction}` : NONE),
  "#Share of the limit": (own) => (hasLevel(own) ? percent(level(own)) : NONE),
  "#Screenings looked at": (own) => number(own.screenings),
};

export default async function drift([name]) {
  const url = path`/v1/models/${name}`;
  const [model, { version, stations }] = await Promise.all([get(url), get(`${url}/drift`)]);
  stations.sort((a, b) => urgency(a) - urgency(b) || level(b) - level(a));
  const allowed = may("post", "/v1/models/{name}/drift/acknowledgements");
  const columns = {
    Station: nameOf,
    State: (own) => [
      state(own),
      allowed && own.drifted && !own.at_fault && acknowledgement(url, own),
    ],
    ...COLUMNS,
  };
  const measured = stations.filter(hasLevel);
  return [
    modelHeading(
      model,
      "Drift",
      `Whether each station's recent curves have moved from the cohort of version ${version}.`,
    ),
    card(
      null,
      table(columns, stations, "No station has screened with this model yet."),
      stations.some((own) => own.offset) &&
        note(
          "An offset is how a station reads known people against their histories. Its screenings are corrected for the size alone.",
        ),
      stations.some((own) => own.at_fault) &&
        note(
          "A station at fault is too far off to be corrected, so each of its screenings is a retake.",
        ),
      Object.entries(STATES).map(
        ([status, [, , advice]]) =>
          advice && stations.some((own) => own.status === status) && note(advice),
      ),
    ),
    measured.length > 0 && card("Drift by station", chart(measured)),
  ];
}

function chart(stations) {
  return bars(stations.map(nameOf), stations.map(level), {
    x: "Share of the limit",
    xaxis: { tickformat: ".0%", range: [0, 1.1 * Math.max(1, ...stations.map(level))] },
    shapes: [limitLine("x", 1)],
    caption: "A station has drifted once it passes the dashed line, or has a large offset.",
  });
}
