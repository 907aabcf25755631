import { timeAxis } from "../charts/dates.js";
import { bundle, recorded } from "../charts/shapes.js";
import { all, get, patch, path, remove } from "../lib/api.js";
import { contents } from "../lib/contents.js";
import { badge } from "../lib/decisions.js";
import {
  button,
  card,
  dangerButton,
  facts,
  fill,
  go,
  h,
  heading,
  linkButton,
  note,
  refresh,
  row,
} from "../lib/dom.js";
import { select } from "../lib/fields.js";
import { axesOf, moment, SIGNALS } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { refitAddress, versionLink } from "../lib/models.js";

const CURVES_A_PAGE = 250;

export default async function dataset([id]) {
  const url = path`/v1/datasets/${id}`;
  const [own, fitted] = await Promise.all([get(url), versionsFittedOn(id)]);
  const source = own.from_model && (await all("/v1/models")).find((m) => m.name === own.from_model);
  const place = h("div");
  const hasSeries = own.series_count > 0;
  if (hasSeries) await showCurves(place, own, []);
  return [
    heading(
      own.name,
      [SIGNALS[own.signal].name, own.protocol, `added ${moment(own.created_at)}`]
        .filter(Boolean)
        .join(" · "),
      hasSeries && [
        source
          ? linkButton(
              refitAddress(source.name, source.active_version, id),
              "Refit its model",
              "primary",
            )
          : linkButton(path`/fit?dataset=${id}`, "Fit a model", "primary"),
        linkButton(path`/analyses?dataset=${id}`, "Analyse"),
      ],
      button(own.open_to_stations ? "Close to stations" : "Open to stations", () =>
        patch(url, { open_to_stations: !own.open_to_stations }).then(refresh),
      ),
      dangerButton(
        "Delete",
        `Delete ${own.name}?`,
        "The models and results made from it stay.",
        () => remove(url).then(() => go("/datasets")),
      ),
    ),
    own.needs && collection(own),
    fitted.length > 0 && card("Models fitted on it", facts(Object.fromEntries(fitted))),
    hasSeries
      ? [card("What was read", contents(own)), card("The curves as they were read", place)]
      : card(null, note("It has no series yet.")),
  ];
}

/** Each model's name, with links to those of its versions. */
async function versionsFittedOn(dataset_id) {
  async function entry({ name }) {
    const versions = await all(path`/v1/models/${name}/versions`);
    const own = versions.filter(({ options }) => options.dataset_id === dataset_id);
    return [name, row(own.map(({ version }) => versionLink(name, version)))];
  }
  return Promise.all((await all("/v1/models", { dataset_id })).map(entry));
}

function collection({ id, open_to_stations, needs }) {
  return card(
    "Collection",
    row(
      open_to_stations ? badge("open", "Open") : badge("plain", "Closed"),
      h("span", "Its id is ", h("code.secret", id)),
      linkButton(path`/collect?dataset=${id}`, "Add curves"),
    ),
    h("p.lines", needs.message),
  );
}

/** `earlier` has the cursor and the length of each page before this one. */
async function showCurves(place, dataset, earlier) {
  const query = { limit: CURVES_A_PAGE, cursor: earlier.at(-1)?.next };
  const { items, next } = await get(path`/v1/datasets/${dataset.id}/series`, query);
  const first = earlier.reduce((sum, page) => sum + page.length, 1);
  const names = items.map((series, n) =>
    [series.id ?? `No. ${first + n}`, series.subject].filter(Boolean).join(" · "),
  );
  const switches = [
    select(
      "variable",
      dataset.variables.map((name, n) => [n, name]),
    ),
    select(
      "series",
      items.length > 1 ? [[null, "All"], ...names.map((name, n) => [n, name])] : [[0, names[0]]],
    ),
  ];
  const draw = (variable, only) => {
    const places = only === null ? [...items.keys()] : [only];
    return bundle(
      places.map((n) => items[n].label ?? ""),
      (n) => ({ ...recorded(items[places[n]], variable), hovertext: names[places[n]] }),
      {
        ...axesOf(dataset.signal, dataset.variables[variable]),
        ...(dataset.date_unit && timeAxis(dataset)),
        height: 420,
        caption: dataset.missing_samples
          ? "Missing samples, and those flagged invalid, are gaps."
          : "",
      },
    );
  };
  const turn = (text, pages) => button(text, () => showCurves(place, dataset, pages));
  fill(place, [
    switchable(switches, draw),
    items.length < dataset.series_count &&
      row(
        note(`Series ${first} to ${first + items.length - 1} of ${dataset.series_count}.`),
        earlier.length > 0 && turn("Previous", earlier.slice(0, -1)),
        next && turn("Next", [...earlier, { next, length: items.length }]),
      ),
  ]);
}
