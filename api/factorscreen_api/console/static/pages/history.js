import { download, get, path, session } from "../lib/api.js";
import { DECISIONS, reasonName, VISIT_COLUMNS } from "../lib/decisions.js";
import { button, card, grid, h, heading, link, note, row, stacked } from "../lib/dom.js";
import { input, named, select } from "../lib/fields.js";
import { moment, NONE, number } from "../lib/format.js";
import { filtered, valuesOf } from "../lib/forms.js";
import { outcomeBadge, OUTCOMES } from "../lib/outcomes.js";
import { dayFields, period } from "../lib/periods.js";
import { pagedTable, table } from "../lib/tables.js";
import { asVisits } from "../lib/visits.js";

const MOST_RETAKERS = 10;

const COLUMNS = {
  Recorded: (record) => link(path`/screenings/${record.id}`, moment(record.recorded_at)),
  ...VISIT_COLUMNS,
  Outcome: outcomeBadge,
  "Station and model": (record) =>
    stacked(record.station ?? NONE, `${record.model}, version ${record.version}`),
};

// Kept here and not in the address, since the browser's history would keep the subject.
let filter = {};

export default async function history() {
  const isStation = session.caller.role === "station";
  const { models, stations, reasons } = await get("/v1/screenings/choices");
  const choice = (name, choices) =>
    select(name, [[undefined, "Any"], ...choices], { value: filter[name] });
  const decisions = Object.entries(DECISIONS).map(([value, { name }]) => [value, name]);
  const namedReasons = reasons.map((reason) => [reason, reasonName(reason)]);
  const fields = [
    input("subject", { value: filter.subject }),
    !isStation && choice("station", named(stations)),
    choice("model", named(models)),
    choice("decision", decisions),
    choice("outcome", [["open", "Open case"], ...OUTCOMES]),
    choice("reason", namedReasons),
    ...dayFields(filter),
  ].filter(Boolean);
  async function render(values) {
    const content = await results(values, isStation);
    filter = values;
    return content;
  }
  return [
    heading(
      "History",
      `${isStation ? "This station's screenings" : "Screenings"}, the latest recorded first.`,
    ),
    await filtered(fields, render, valuesOf(fields)),
  ];
}

async function results({ from, to, decision, outcome, reason, ...names }, isStation) {
  const scope = { ...names, ...period({ from, to }) };
  const query = { ...scope, decision, reason, [outcome === "open" ? "case" : "outcome"]: outcome };
  const [records, bySubject, byStation] = await Promise.all([
    pagedTable(COLUMNS, "/v1/screenings", "No screening matches.", { query, gather: asVisits }),
    retakes("Subject", scope),
    !isStation && retakes("Station", scope),
  ]);
  const csv = row(
    button("Download CSV", () => download("/v1/screenings/csv", "screenings.csv", query)),
    note("Every record that matches, one row a curve."),
  );
  return [card(null, csv, h("div.visits", records)), grid(bySubject, byStation)];
}

async function retakes(by, scope) {
  const { items } = await get("/v1/retakes", {
    ...scope,
    by: by.toLowerCase(),
    limit: MOST_RETAKERS,
  });
  const columns = {
    [by]: (own) => own.name ?? "Not named",
    "#Retakes": (own) => number(own.retakes),
    Latest: (own) => moment(own.latest_at, "short"),
  };
  return card(
    `Retakes by ${by.toLowerCase()}`,
    table(columns, items),
    items.length === MOST_RETAKERS && note(`The ${MOST_RETAKERS} with most.`),
  );
}
