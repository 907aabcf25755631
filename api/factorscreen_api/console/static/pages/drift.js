import { INK } from "../charts/plot.js";
import { bars } from "../charts/shapes.js";
import { get, path } from "../lib/api.js";
import { badge } from "../lib/decisions.js";
import { card, note } from "../lib/dom.js";
import { NONE, number, percent } from "../lib/format.js";
import { modelHeading } from "../lib/models.js";
import { table } from "../lib/tables.js";

const nameOf = (own) => own.station ?? "No station";
const level = (own) => own.statistic / own.limit;

const COLUMNS = {
  Station: nameOf,
  State: (own) => (own.drifted ? badge("bad", "Drifted") : badge("good", "No drift found")),
  "Moved most": (own) => (own.factor ? `Factor ${own.factor}, ${own.direction}` : NONE),
  "#Share of the limit": (own) => percent(level(own)),
  "#Screenings looked at": (own) => number(own.screenings),
};

export default async function drift([name]) {
  const url = path`/v1/models/${name}`;
  const [model, { version, stations }] = await Promise.all([get(url), get(`${url}/drift`)]);
  stations.sort((a, b) => level(b) - level(a));
  return [
    modelHeading(
      model,
      "Drift",
      `Whether each station's recent curves have moved from the cohort of version ${version}.`,
    ),
    card(
      null,
      table(COLUMNS, stations, "No screening has been judged with this version yet."),
      stations.some((own) => own.drifted) &&
        note("Check a drifted station's device, its lighting and its units."),
    ),
    stations.length > 0 && card("Drift by station", chart(stations)),
  ];
}

function chart(stations) {
  const limit = {
    type: "line",
    x0: 1,
    x1: 1,
    y0: 0,
    y1: 1,
    yref: "paper",
    line: { color: INK, dash: "dash" },
  };
  return bars(stations.map(nameOf), stations.map(level), {
    x: "Share of the limit",
    xaxis: { tickformat: ".0%", range: [0, 1.1 * Math.max(1, level(stations[0]))] },
    shapes: [limit],
    caption: "A station has drifted once it passes the dashed line.",
  });
}
