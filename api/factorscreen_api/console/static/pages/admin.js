import { path, post, remove, session } from "../lib/api.js";
import { badge } from "../lib/decisions.js";
import { ask, card, dangerButton, facts, fill, h, heading, note, notice } from "../lib/dom.js";
import { input } from "../lib/fields.js";
import { moment, NONE, words } from "../lib/format.js";
import { form } from "../lib/forms.js";
import { versionLink } from "../lib/models.js";
import { bodyFields } from "../lib/schema.js";
import { pagedTable } from "../lib/tables.js";

export default async function admin() {
  const list = h("div");
  await showKeys(list);
  return [
    heading("Admin", "Keys, and the erasure of a person's data."),
    card("Keys", list),
    card("Make a key", keyForm(list)),
    card("Erase a subject", erasureForm()),
  ];
}

async function showKeys(list) {
  const revoke = ({ id, name }) =>
    dangerButton(
      "Revoke",
      `Revoke ${name}?`,
      id === session.caller.key_id
        ? "You are signed in with this key, and will be signed out."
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
      fill(status, notice("Copy the key now. It is shown this once: ", h("code.secret", key)));
      await showKeys(list);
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

function erased({ subject, curves, baseline_curves, screenings, result_ids, models }) {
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
