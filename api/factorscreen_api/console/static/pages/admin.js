import { adminHeading } from "../lib/admin.js";
import { path, post, remove, session } from "../lib/api.js";
import { badge } from "../lib/decisions.js";
import { ask, card, dangerButton, facts, fill, h, note, notice, secret } from "../lib/dom.js";
import { input } from "../lib/fields.js";
import { count, moment, NONE, words } from "../lib/format.js";
import { form } from "../lib/forms.js";
import { versionLink } from "../lib/models.js";
import { dayInput, midnight } from "../lib/periods.js";
import { bodyFields } from "../lib/schema.js";
import { pagedTable } from "../lib/tables.js";

export default async function admin() {
  const list = h("div");
  await showKeys(list);
  return [
    adminHeading("Keys and data", "Who may call the service, and what it keeps."),
    card("Keys", list),
    card("Make a key", keyForm(list)),
    card("Erase a subject", erasureForm()),
    card("Delete old records", deletionForm()),
  ];
}

async function showKeys(list) {
  const revoke = ({ id, name }) =>
    dangerButton(
      "Revoke",
      `Revoke ${name}?`,
      id === session.caller.key_id
        ? "You are signed in with this key, and will be signed out. The last admin key cannot be revoked."
        : "It stops working within a second.",
      () => remove(path`/v1/keys/${id}`).then(() => showKeys(list)),
    );
  const columns = {
    Name: (key) => key.name,
    Role: (key) => words(key.role),
    Station: (key) => key.station ?? NONE,
    Made: (key) => moment(key.created_at, "short"),
    "#State": (key) => (key.revoked_at ? badge("plain", "Revoked") : revoke(key)),
  };
  fill(list, await pagedTable(columns, "/v1/keys", "None has been made yet."));
}

function keyForm(list) {
  return form({
    fields: Object.values(bodyFields("/v1/keys")),
    submit: "Make the key",
    async action(request, status) {
      const { key } = await post("/v1/keys", request);
      status.closest("form").reset();
      fill(status, secret("key", key));
      await showKeys(list);
    },
  });
}

function deletionForm() {
  return form({
    fields: [
      {
        ...dayInput("before", {
          label: "Recorded before",
          required: true,
          hint: "That day's own records stay.",
        }),
        sentAs: "until",
      },
      input("model", { hint: "Left empty, the records of every model." }),
    ],
    submit: "Delete…",
    async action({ before, model }, status) {
      const until = midnight(before);
      const consequence =
        `The records of ${model ?? "every model"} from before ${moment(until, "short")} are deleted, ` +
        "open cases included, and leave people's histories. This cannot be undone.";
      if (!(await ask("Delete old records?", consequence, "Delete for good"))) return;
      const { deleted } = await (await remove("/v1/screenings", { until, model })).json();
      fill(status, h("p", { role: "status" }, `Deleted ${count(deleted, "record")}.`));
    },
  });
}

function erasureForm() {
  const consequence =
    "Their curves, baselines and screening records are erased, with the analyses and evaluations of their datasets. This cannot be undone.";
  return form({
    fields: [input("subject", { required: true, hint: "Exactly as it stands in the records." })],
    submit: "Erase…",
    async action({ subject }, status) {
      if (!(await ask(`Erase ${subject}?`, consequence, "Erase for good"))) return;
      fill(status, erased(await (await remove(path`/v1/subjects/${subject}`)).json()));
    },
  });
}

function erased({ subject, found, curves, baseline_curves, screenings, result_ids, models }) {
  if (!found) {
    return notice(
      h("b", "Nobody of that name. "),
      `Nothing is stored under “${subject}”, so nothing was erased. Check the spelling and the capitals.`,
    );
  }
  return [
    h("h3", `Erased of ${subject}`),
    facts({
      Curves: curves,
      "Baseline curves": baseline_curves,
      Screenings: screenings,
      Results: result_ids.length,
    }),
    models.length > 0 && [
      note(
        "These versions were fitted on the subject. Fit them again to be rid of that share in their numbers.",
      ),
      h(
        "ul",
        models.map(({ name, version }) =>
          h("li", versionLink(name, version, `${name}, version ${version}`)),
        ),
      ),
    ],
  ];
}
