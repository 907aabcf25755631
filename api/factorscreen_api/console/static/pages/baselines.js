import { bundle, recorded } from "../charts/shapes.js";
import { all, get, path, put, remove } from "../lib/api.js";
import { hasLabel } from "../lib/contents.js";
import {
  ask,
  button,
  card,
  dangerButton,
  fill,
  h,
  note,
  notice,
  refusal,
  row,
} from "../lib/dom.js";
import { input, named, select } from "../lib/fields.js";
import { axesOf, count, moment } from "../lib/format.js";
import { datasetChoice, form, withDataset } from "../lib/forms.js";
import { modelHeading } from "../lib/models.js";
import { may } from "../lib/schema.js";
import { pagedTable } from "../lib/tables.js";

const ROUTE = "/v1/models/{name}/baselines/{subject}";
const personUrl = (name, subject) => path`/v1/models/${name}/baselines/${subject}`;
const urlOf = ({ name, version }, subject) => `${personUrl(name, subject)}?version=${version}`;

export default async function baselines([name]) {
  const model = await get(path`/v1/models/${name}`);
  const versions = await all(path`/v1/models/${name}/versions`);
  const users = versions.filter(({ options }) => options.baseline_label);
  // Or else the newest that uses them, so that people can be enrolled before it is activated.
  const chosen = users.find((own) => own.version === model.active_version) ?? users[0];
  const top = modelHeading(
    model,
    "Baselines",
    "Each person's own usual curve, from which the change is screened.",
  );
  if (!chosen) {
    return [
      top,
      card(null, note("No version uses personal baselines. Fit one with a baseline label.")),
    ];
  }
  const version = await get(path`/v1/models/${name}/versions/${chosen.version}`);
  const { signal, options } = version;
  const [subject, list] = [input("subject", { required: true }), h("div")];
  const relist = async () => fill(list, await enrolledTable(version, subject.control));
  await relist();
  return [
    top,
    version.version !== model.active_version &&
      notice(`The active version uses no baselines. These are for version ${version.version}.`),
    may("put", ROUTE) &&
      card(
        "Enrol from a dataset",
        withDataset(await datasetChoice({ id: options.dataset_id, signal }), (dataset) =>
          enrolForm(version, dataset, relist),
        ),
      ),
    card("Look up a person", lookUpForm(version, subject, relist)),
    card("People who have a baseline", list),
  ];
}

/** A name is looked up by way of the form's field `control`. */
function enrolledTable({ name, version }, control) {
  function lookUp(subject) {
    control.value = subject;
    control.form.requestSubmit();
    control.scrollIntoView({ block: "center" });
  }
  const columns = {
    Subject: ({ subject }) => button(subject, () => lookUp(subject), "link"),
    "#Curves": (own) => own.curves,
    Enrolled: (own) => moment(own.created_at, "short"),
  };
  return pagedTable(columns, path`/v1/models/${name}/baselines`, "Nobody is enrolled.", {
    query: { version },
  });
}

function enrolForm(version, dataset, relist) {
  const labels = named(Object.keys(dataset.labels));
  const usual = version.options.baseline_label;
  // No other label is preselected, since it may be that of impaired people.
  const blank = hasLabel(dataset, usual) ? [] : [[undefined, "Choose…"]];
  return form({
    fields: [
      select("label", labels.length ? [...blank, ...labels] : [[null, "No label"]], {
        label: "Curves labelled",
        value: usual,
        required: true,
        hint: `The model's baselines are labelled ${usual}.`,
      }),
      input("subject", {
        label: "Only this subject",
        hint: "Left empty, everyone with such curves.",
      }),
    ],
    submit: "Enrol",
    async action({ label, subject }, status) {
      const series = await all(path`/v1/datasets/${dataset.id}/series`);
      const chosen = series.filter(
        (own) => own.subject && own.label === label && own.subject === (subject ?? own.subject),
      );
      const people = Map.groupBy(chosen, (own) => own.subject);
      if (!people.size) throw new Error("The dataset has no such curve that names its subject.");
      const question = `Enrol ${count(people.size, "person", "people")}?`;
      if (await ask(question, "This replaces any baseline that they have.", "Enrol", "")) {
        await enrol(version, dataset, people, status);
        await relist();
      }
    },
  });
}

/** One person's refusal does not stop the others. */
async function enrol(version, { signal, protocol, variables }, people, status) {
  const tally = h("p", { role: "status" });
  fill(status, tally);
  let enrolled = 0;
  for (const [subject, series] of people) {
    await put(urlOf(version, subject), { series, signal, protocol, variables }).then(
      () => enrolled++,
      (error) => status.append(refusal({ message: `${subject}: ${error.message}` })),
    );
    tally.textContent = `Enrolled ${enrolled} of ${people.size}.`;
  }
}

function lookUpForm(version, field, relist) {
  return form({
    fields: [field],
    submit: "Look up",
    async action({ subject }, status) {
      const { series, created_at } = await get(urlOf(version, subject));
      const withdraw = () =>
        remove(personUrl(version.name, subject))
          .then(() => fill(status, note("Withdrawn.")))
          .then(relist);
      fill(status, [
        bundle(
          series.map(() => ""),
          (n) => recorded(series[n], 0),
          axesOf(version.signal, version.variables[0]),
        ),
        row(
          note(`${count(series.length, "curve")}, enrolled ${moment(created_at)}.`),
          may("delete", ROUTE) &&
            dangerButton(
              "Withdraw",
              "Withdraw this baseline?",
              `${subject} cannot pass until enrolled again.`,
              withdraw,
            ),
        ),
      ]);
    },
  });
}
