import { all } from "./api.js";
import { blame } from "./blame.js";
import { attempt, fill, h, refusal, row } from "./dom.js";
import { select } from "./fields.js";
import { count, moment } from "./format.js";
import { submitter } from "./idempotency.js";

/** The values of those `fields` that are filled in, by name. */
export const valuesOf = (fields) =>
  Object.fromEntries(
    fields.map((field) => [field.name, field.read()]).filter(([, value]) => value !== undefined),
  );

/**
 * `action(values, status, once)` may show its progress in the element `status`, where a refusal
 * goes too. `once` holds the headers with which a repeated `post` or `upload` counts only once.
 * The fields of `more` are tucked away under the title `moreTitle`.
 * Those named in `clears` are emptied once the action has succeeded. If it fails, they are emptied
 * when the first of them changes, unless they have been changed too.
 */
export function form({
  fields,
  more = [],
  moreTitle = "More options",
  clears = [],
  submit,
  action,
}) {
  const nodes = (list) =>
    h(
      "div.fields",
      list.map((field) => field.node),
    );
  const [control, status] = [h("button.primary", submit), h("div.status")];
  const [every, send] = [[...fields, ...more], submitter()];
  const fleeting = clears.map((name) => every.find((field) => field.name === name).control);
  let tried = [];
  fleeting[0]?.addEventListener("change", () => {
    for (const [n, control] of fleeting.entries())
      if (n && control.value === tried[n]) control.value = "";
    tried = [];
  });
  const mark = (named) => {
    for (const field of every) field.node.classList.toggle("blamed", named.includes(field));
    if (more.some((field) => named.includes(field))) tucked.open = true;
  };
  async function run() {
    fill(status, []);
    mark([]);
    const values = valuesOf(every);
    tried = fleeting.map((control) => control.value);
    await send(values, (once) => action(values, status, once));
    for (const control of fleeting) control.value = "";
    tried = [];
  }
  function complain(error) {
    const { message, named } = blame(error.message, every);
    fill(status, refusal({ message }));
    mark(named);
    status.scrollIntoView({ block: "nearest" });
  }
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(control, run, complain);
  };
  const tucked = more.length > 0 && h("details", h("summary", moreTitle), nodes(more));
  // The browser cannot point at a faulty field that is tucked away.
  if (tucked) tucked.addEventListener("invalid", () => (tucked.open = true), true);
  return h("form", { onsubmit }, nodes(fields), tucked, row(control), status);
}

/** A bar of filters over the content that `render(values)` makes. It starts with `initial`. */
export async function filtered(fields, render, initial = {}) {
  const place = h("div", await render(initial));
  async function action(values) {
    try {
      fill(place, await render(values));
    } catch (error) {
      fill(place, []); // or the old content would pass for the new filter's
      throw error;
    }
  }
  return [h("section.card.filters", form({ fields, submit: "Filter", action })), place];
}

/** Splits fields by name into the `fields` of a form, in the order of `names`, and its `more`. */
export function showFirst(fields, names) {
  return {
    fields: names.map((name) => fields[name]).filter(Boolean),
    more: Object.values(fields).filter((field) => !names.includes(field.name)),
  };
}

/** Content that `render(...values)` makes anew whenever one of `fields` changes. */
export function switchable(fields, render) {
  const place = h("div");
  const update = () => fill(place, render(...fields.map((field) => field.read())));
  for (const { control } of fields) control.addEventListener("change", update);
  update();
  const offered = fields.filter(({ control }) => control.options.length > 1);
  return [
    offered.length > 0 &&
      h(
        "div.switches",
        offered.map((field) => field.node),
      ),
    place,
  ];
}

/** A choice among the datasets, or those of a `signal`. It starts at `id`, or at the newest. */
export async function datasetChoice({ id, signal, otherChoices = [] }) {
  const datasets = (await all("/v1/datasets")).filter((own) => !signal || own.signal === signal);
  const describe = ({ name, series_count, created_at }) =>
    `${name} (${count(series_count, "series", "series")}, ${moment(created_at, "short")})`;
  const choices = [...datasets.map((dataset) => [dataset, describe(dataset)]), ...otherChoices];
  const value = datasets.find((dataset) => dataset.id === id) ?? datasets[0];
  return select("dataset", choices, { value, required: !otherChoices.length });
}

/** A form that depends on the dataset chosen above it. */
export function withDataset(choice, render) {
  if (!choice.control.options.length) {
    return h(
      "p",
      "There is no dataset for this yet. ",
      h("a", { href: "#/datasets" }, "Upload one"),
      " first.",
    );
  }
  const [, place] = switchable([choice], render);
  return [h("div.lead-field", choice.node), place];
}
