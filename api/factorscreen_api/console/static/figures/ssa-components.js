// Every component of an SSA, and the groups that are chosen from them.
import { lineStyle, plot } from "../charts/plot.js";
import { column, line, stretchChoice } from "../charts/shapes.js";
import { range } from "../charts/thin.js";
import { button, h, note, row } from "../lib/dom.js";
import { listInput, select } from "../lib/fields.js";
import { number, percent } from "../lib/format.js";
import { form, switchable } from "../lib/forms.js";
import { run } from "../lib/jobs.js";

const AT_ONCE = 12;

export function gallery(result) {
  const ticked = new Set();
  const switches = [
    stretchChoice("Components", result.singular_values.length, AT_ONCE),
    select("drawn", [
      [overLag, "Over the lag"],
      [againstNext, "Against the next"],
    ]),
  ];
  const draw = (places, figure) =>
    h(
      "div.gallery",
      places.map((n) => h("div", tickBox(n + 1, ticked), about(result, n), figure(result, n))),
    );
  const place = h("div", switchable(switches, draw));
  const takeTicked = () => {
    const group = [...ticked].sort((one, other) => one - other);
    ticked.clear();
    for (const box of place.querySelectorAll("input")) box.checked = false;
    return group;
  };
  return [
    note(
      "An oscillation is two components of one period, which make a ring or a polygon against " +
        "each other. Tick the components that belong together, and add them as a group.",
    ),
    place,
    regrouping(result, takeTicked),
  ];
}

function tickBox(component, ticked) {
  const onchange = ({ target }) => ticked[target.checked ? "add" : "delete"](component);
  const box = h("input", { type: "checkbox", checked: ticked.has(component), onchange });
  return h("label", box, `Component ${component}`);
}

const about = ({ explained, periods }, n) =>
  note(`${percent(explained[n])} · `, periods[n] ? `period ${number(periods[n])}` : "trend");

const small = (x, y, options) =>
  plot([line(x, y, "", lineStyle(0, 1.4))], {
    height: 140,
    margin: { l: 2, r: 6, t: 4, b: 2 },
    yaxis: { showticklabels: false, rangemode: "tozero" },
    ...options,
  });

const overLag = ({ eigenvectors }, n) =>
  small(range(eigenvectors.length), column(eigenvectors, n), { x: "Lag" });

function againstNext({ eigenvectors }, n) {
  if (n + 1 === eigenvectors[0].length) return note("It is the last.");
  return small(column(eigenvectors, n + 1), column(eigenvectors, n), {
    x: `against ${n + 2}`,
    xaxis: { showticklabels: false, scaleanchor: "y" },
  });
}

function regrouping({ options, dataset_id }, takeTicked) {
  const field = listInput("groups", {
    rows: true,
    numeric: true,
    hint: "The other options stay as they are. Left empty, the groups are found automatically.",
  });
  const write = (groups) => (field.control.value = groups.map((own) => own.join(", ")).join("; "));
  write(options.groups ?? []);
  const add = () => {
    const earlier = field.read() ?? [];
    const group = takeTicked();
    if (!group.length) throw new Error("Tick the components of the group first.");
    write([...earlier, group]);
  };
  return h(
    "div.regrouping",
    row(button("Add the ticked as a group", add)),
    form({
      fields: [field],
      submit: "Run with these groups",
      action: ({ groups }, status) =>
        run("/v1/analyses/ssa", { ...options, dataset_id, groups }, status),
    }),
  );
}
