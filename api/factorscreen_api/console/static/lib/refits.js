// The ways from one version to the next.
import { GREY, plot, RED } from "../charts/plot.js";
import { line, recorded } from "../charts/shapes.js";
import { get, path, post } from "./api.js";
import { reasonName } from "./decisions.js";
import { ask, button, card, go, h, note, row, warnings } from "./dom.js";
import { select } from "./fields.js";
import { axesOf, count, NONE } from "./format.js";
import { form, switchable } from "./forms.js";
import { run } from "./jobs.js";
import { bodyFields, may } from "./schema.js";
import { table } from "./tables.js";

const RECALIBRATIONS = "/v1/models/{name}/versions/{version}/recalibrations";
const CURVES_BEHIND = 60;

const COLUMNS = {
  "#No.": (curve) => curve.number,
  Curve: (curve) => curve.series_id ?? NONE,
  Subject: (curve) => curve.subject ?? NONE,
};

export function suspectsCard(version, refit) {
  const { suspects, excluded, excluded_count } = version.report;
  const hasDataset = refit.dataset === "unchanged" || refit.dataset === "changed";
  const canRefit = suspects.length > 0 && hasDataset && may("post", "/v1/models");
  return card(
    "Suspect cohort curves",
    suspects.length > 0 && [
      warnings(refit.warnings),
      note("They look like artefacts, and still count in the calibration."),
    ],
    canRefit ? refittable(version, refit) : table(COLUMNS, suspects, "None is named."),
    excluded_count > 0 && [
      h("h3", `${count(excluded_count, "curve")} left out as retakes`),
      table({ ...COLUMNS, Why: (curve) => curve.reasons.map(reasonName).join("; ") }, excluded, ""),
    ],
  );
}

function refittable(version, { options }) {
  const { suspects } = version.report;
  const box = ({ number }) =>
    h("input", { type: "checkbox", ariaLabel: `Leave out no. ${number}` });
  const boxes = new Map(suspects.map((curve) => [curve, box(curve)]));
  const status = h("div.status");
  async function refit(curves) {
    if (!curves.length) throw new Error("Tick the curves to leave out.");
    const exclude = [...(options.exclude ?? []), ...curves.map(({ number }) => number)];
    await run("/v1/models", { ...options, exclude }, status).finally(() =>
      status.replaceChildren(),
    );
  }
  async function look(curve) {
    const chart = await amongOthers(version, curve.number);
    if (await ask(`Curve no. ${curve.number}`, chart, "Tick to leave out", ""))
      boxes.get(curve).checked = true;
  }
  const columns = {
    "Leave out": (curve) => boxes.get(curve),
    ...COLUMNS,
    Curve: (curve) => button(curve.series_id ?? `No. ${curve.number}`, () => look(curve), "link"),
  };
  return [
    table(columns, suspects),
    note(
      "Click a curve to see it. Leave out faulty recordings only. Without its unusual healthy people, a model gives more false alarms than it promises.",
    ),
    row(
      button("Fit again without the suspects", () => refit(suspects)),
      button("Fit again without those ticked", () =>
        refit(suspects.filter((curve) => boxes.get(curve).checked)),
      ),
    ),
    status,
  ];
}

/** A series of the version's dataset as it was recorded, over its neighbours of the same label. */
async function amongOthers({ options, signal, variables }, number) {
  const url = path`/v1/datasets/${options.dataset_id}`;
  const from = (cursor, limit) => get(`${url}/series`, { cursor, limit });
  const [
    dataset,
    {
      items: [own],
    },
    { items: near },
  ] = await Promise.all([
    get(url),
    from(number - 1, 1),
    from(Math.max(number - CURVES_BEHIND / 2, 0), CURVES_BEHIND),
  ]);
  const others = near.filter(({ label }) => label === own.label);
  const chart = (place) => {
    const trace = (series, name, style, more) => {
      const { x, y } = recorded(series, dataset.variables.indexOf(variables[place]));
      return line(x, y, name, style, more);
    };
    const behind = (series, n) =>
      trace(series, "Others", { color: GREY, width: 1 }, { opacity: 0.4, showlegend: n === 0 });
    const suspect = trace(own, "This curve", { color: RED, width: 2.5 });
    return plot([...others.map(behind), suspect], axesOf(signal, variables[place]));
  };
  const choice = select(
    "variable",
    variables.map((name, n) => [n, name]),
  );
  return switchable([choice], chart);
}

export function rateCard({ name, version, options }) {
  if (options.rule === "published" || !may("post", RECALIBRATIONS)) return null;
  const false_alarm_rate = { value: options.false_alarm_rate, hint: "A share: 0.02 is 2%." };
  return card(
    "Another false-alarm rate",
    note(
      "This adds a version with no refit, which waits until you activate it. A lower rate also detects fewer.",
    ),
    form({
      fields: Object.values(bodyFields(RECALIBRATIONS, { false_alarm_rate })),
      submit: "Add the version",
      async action(values) {
        const added = await post(
          path`/v1/models/${name}/versions/${version}/recalibrations`,
          values,
        );
        go(path`/models/${name}/versions/${added.version}`);
      },
    }),
  );
}
