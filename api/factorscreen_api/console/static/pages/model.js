import { acceptance } from "../charts/acceptance.js";
import { plot } from "../charts/plot.js";
import { band, columnLines, rocCurves, scree } from "../charts/shapes.js";
import { range } from "../charts/thin.js";
import { get, path } from "../lib/api.js";
import { datasetLinks } from "../lib/contents.js";
import { badge, limitsInOrder, reasonName } from "../lib/decisions.js";
import {
  card,
  facts,
  grid,
  h,
  linkButton,
  note,
  notice,
  stacked,
  tiles,
  warnings,
  withCode,
} from "../lib/dom.js";
import { select } from "../lib/fields.js";
import {
  axesOf,
  count,
  fixed,
  interval,
  moment,
  number,
  optionsLine,
  percent,
  SIGNALS,
} from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { activateButton, exportButton, modelHeading, refitAddress } from "../lib/models.js";
import { rateCard, suspectsCard } from "../lib/refits.js";
import { may } from "../lib/schema.js";
import { rate, table } from "../lib/tables.js";

export default async function model([name, chosen]) {
  const own = await get(path`/v1/models/${name}`);
  const url = path`/v1/models/${name}/versions/${chosen ?? own.active_version}`;
  const [version, refit, datasetLink] = await Promise.all([
    get(url),
    get(`${url}/refit`),
    datasetLinks(),
  ]);
  const { report } = version;
  const isActive = version.version === own.active_version;
  return [
    modelHeading(
      own,
      "Model",
      [
        isActive ? badge("good", "Active") : badge("plain", "Not active"),
        ` Version ${version.version} · ${SIGNALS[version.signal].name} · ${moment(version.created_at)}`,
      ],
      isActive
        ? may("post", "/v1/models/{name}/screenings/upload") &&
            linkButton(path`/screen?model=${name}`, "Screen a file", "primary")
        : activateButton(own, version.version),
      may("post", "/v1/models") && linkButton(refitAddress(name, version.version), "Refit"),
      exportButton(name, version.version),
    ),
    version.protocol && notice(h("b", "Protocol. "), version.protocol),
    warnings(report.warnings),
    headlines(version),
    report.holdout && holdout(report.holdout),
    grid(judging(version), settings(version, refit, datasetLink)),
    switchable(
      [
        select(
          "variable",
          version.variables.map((text, n) => [n, text]),
        ),
      ],
      (n) => curves(version, n),
    ),
    report.alternatives.length > 0 && alternatives(report.alternatives),
    grid(
      card(
        "Scree",
        scree(report.eigenvalues, report.factors, {
          caption: "Filled points are the model's factors.",
        }),
      ),
      card(
        version.options.rule === "published" ? "Acceptance plot" : "Limits for gross curves",
        acceptance(report.held_out, version.limits),
      ),
    ),
    suspectsCard(version, refit),
    rateCard(version),
  ];
}

function headlines({ report, options }) {
  const [expected, published] = [report.false_alarm_rate, report.published_rule_rejects];
  return tiles(
    ["False alarms to expect", percent(expected.estimate), `95% interval: ${interval(expected)}`],
    ["Subjects", number(report.subjects), `with ${count(report.curves, "curve")}`],
    [
      "Variance explained",
      percent(report.variance_explained),
      `by ${count(report.factors, "factor")}`,
    ],
    options.rule !== "published" && [
      "The paper's rule would reject",
      percent(published?.estimate),
      published
        ? "of the same held-out curves"
        : "It cannot be used: the correlation matrix is singular.",
    ],
  );
}

function holdout({ subjects, curves, false_alarm_rate, sensitivity, retake_rate }) {
  return card(
    "On people kept out of the fit",
    facts({
      Subjects: stacked(number(subjects), `with ${count(curves, "curve")}`),
      "False alarms": rate(false_alarm_rate),
      "Other labels detected": sensitivity && rate(sensitivity),
      Retakes: percent(retake_rate),
    }),
  );
}

function judging({ options, report }) {
  const against = options.baseline_label ? "their own baseline" : "the class";
  return card(
    "How a person is judged",
    facts({
      History:
        report.personal === "history"
          ? "On: against their own accepted visits, and a stranger against the class"
          : `Off: against ${against}`,
      "Returning subjects":
        report.returning_subjects > 0 &&
        `${number(report.returning_subjects)} of ${number(report.subjects)}`,
      Signs: report.signs.map((sign) => reasonName(`sign:${sign}`)).join(", ") || "None",
    }),
    report.history_advice && note(withCode(report.history_advice)),
  );
}

function curves(version, variable) {
  const { times, options, report } = version;
  const part = (points) => points.slice(variable * times.length, (variable + 1) * times.length);
  const axes = axesOf(version.signal, version.variables[variable]);
  const y = options.baseline_label ? "Change from the person's baseline" : axes.y;
  const factors = range(report.factors, 1).map((n) => `Factor ${n}`);
  return grid(
    card(
      "Mean and band",
      plot(band(times, part(version.means), part(version.lower), part(version.upper), "Mean"), {
        ...axes,
        y,
        caption: "The band shows the cohort's spread at each time. It decides nothing.",
      }),
    ),
    card(
      "Loadings",
      columnLines(times, part(version.loadings), factors, { ...axes, y: "Loading" }),
    ),
  );
}

function alternatives(classes) {
  const columns = {
    Class: (own) => own.label,
    "#Subjects": (own) => own.subjects,
    "#Detected": (own) => rate(own.sensitivity),
    "#AUC": (own) => rate(own.roc.auc, fixed),
  };
  return grid(
    card(
      "ROC of the alternatives",
      rocCurves(classes.map(({ label, roc }) => ({ name: label, roc }))),
    ),
    card(
      "Alternatives",
      table(columns, classes),
      note("On held-out subjects, with 95% intervals."),
      classes.some((own) => !own.sensitivity) &&
        note("Detection is not measured after a change of rate. Evaluate this version for it."),
    ),
  );
}

function settings({ limits, options, report }, refit, datasetLink) {
  const unused =
    options.rule === "published" ? ["false_alarm_rate"] : ["confidence_u", "confidence_f"];
  return card(
    "Limits and options",
    facts({
      Dataset: datasetLink(options.dataset_id),
      ...Object.fromEntries(
        limitsInOrder(limits).map((name) => [reasonName(name), number(limits[name])]),
      ),
    }),
    refit.dataset !== "deleted" && refit.warnings.map((text) => note(text)),
    note(optionsLine(options, ["dataset_id", "name", ...unused])),
    report.left_out_times.length > 0 &&
      note(`The cohort does not vary at ${count(report.left_out_times.length, "time")}.`),
  );
}
