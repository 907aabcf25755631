import { all, get, path, session, upload } from "../lib/api.js";
import { contents, FILE_FIELDS, LAYOUT } from "../lib/contents.js";
import { DECISIONS, decisionBadge, standing, STANDINGS, VISIT_COLUMNS } from "../lib/decisions.js";
import { card, fill, go, h, heading, note, tiles, verdict } from "../lib/dom.js";
import { keepChecking } from "../lib/erasures.js";
import { input, named, select } from "../lib/fields.js";
import { number } from "../lib/format.js";
import { form, showFirst } from "../lib/forms.js";
import { bodyFields } from "../lib/schema.js";
import { table } from "../lib/tables.js";
import { asVisits, receivedWith } from "../lib/visits.js";

// They describe one recording, so they must not pass to the next person's.
const OF_ONE_FILE = ["file", "subject", "visit", "recorded_at"];

// Kept, so that coming back from one of its records shows the file's answer again.
let last = null;

export default async function screen(_, query) {
  const [model] = await Promise.all([
    modelField(query.get("model") ?? sessionStorage.getItem("model")),
    forgetErased(),
  ]);
  const place = h("div");
  const show = () => fill(place, last && results(last));
  show();
  keepChecking(place, async () => (await forgetErased()) && show());
  const fields = bodyFields("/v1/models/{name}/screenings/upload", {
    ...FILE_FIELDS,
    signal: { blank: "The model's" },
  });
  async function action({ model, ...values }, status, once) {
    last = null;
    show();
    status.textContent = "Screening…";
    const answer = await upload(path`/v1/models/${model}/screenings/upload`, values, once);
    sessionStorage.setItem("model", model);
    const visits = asVisits(answer.results.map((result) => ({ visit: values.visit, ...result })));
    const address = path`/screenings/${visits[0].id}`;
    // A single visit opens at once, unless the reader has something to say about its file.
    if (visits.length > 1 || answer.read.source.notes.length) {
      const { version, created_at } = await get(`/v1${address}`);
      const file = { name: values.file.name, read: answer.read };
      last = { model, version, created_at, visits, file };
      show();
    } else if (place.isConnected) go(address);
    fill(status, []);
  }
  return [
    heading(
      "Screen a file",
      "Every curve in it is judged by the model's active version, and recorded.",
    ),
    card(
      null,
      form({
        ...showFirst({ model, ...fields }, ["model", "file", "subject", "visit"]),
        moreTitle: LAYOUT,
        clears: OF_ONE_FILE,
        submit: "Screen",
        action,
      }),
    ),
    place,
  ];
}

async function modelField(value) {
  const options = { value, required: true };
  if (session.caller.role === "station")
    return input("model", { ...options, hint: "The model's name, as your analyst gave it." });
  const names = (await all("/v1/models")).map((model) => model.name);
  return select(
    "model",
    names.length === 1 ? named(names) : [[undefined, "Choose…"], ...named(names)],
    options,
  );
}

/** Drops the visits whose records are gone from the last answer. True if there were any. */
async function forgetErased() {
  const checked = last;
  if (!checked) return false;
  const kept = new Set((await receivedWith(checked)).map(({ id }) => id));
  const visits = checked.visits.filter(({ id }) => kept.has(id));
  if (checked !== last || visits.length === checked.visits.length) return false;
  // The file's name and the reader's notes may name the person too.
  last = visits.length ? { ...checked, visits, file: null } : null;
  return true;
}

function results({ model, version, visits, file }) {
  const byStanding = Object.groupBy(visits, standing);
  const shown = new Set([...Object.keys(DECISIONS), ...Object.keys(byStanding)]);
  const tile = (name) => [decisionBadge(name), number(byStanding[name]?.length ?? 0)];
  const fault = byStanding.station_fault?.[0];
  return [
    fault && verdict("faulty", fault.message, `${STANDINGS.station_fault.headline}.`),
    tiles(...[...shown].map(tile)),
    card(
      `Decisions for ${file?.name ?? "the last file"}`,
      note(
        `By ${model}, version ${version}. A visit's curves share one decision. Open it to see them.`,
        !file && " Some of its records have since been erased.",
      ),
      h("div.visits", table(VISIT_COLUMNS, visits)),
    ),
    file && card("What was read", contents(file.read)),
  ];
}
