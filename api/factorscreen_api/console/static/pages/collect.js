// Adding curves to a dataset, for a station too, which cannot list or read datasets.
import { path, post } from "../lib/api.js";
import { badge, decisionBadge, standing } from "../lib/decisions.js";
import { card, fill, h, heading, note, stacked, verdict, withCode } from "../lib/dom.js";
import { fileInput, input } from "../lib/fields.js";
import { count, NONE } from "../lib/format.js";
import { form } from "../lib/forms.js";
import { table } from "../lib/tables.js";

const EXAMPLE = `{"series": [{
  "subject": "s001", "onset": 0,
  "times": [-0.5, -0.48, …],
  "values": [5.9, 5.91, …]
}]}`;

const COLUMNS = {
  Subject: (own) => stacked(own.subject ?? "Not named", own.series_id ?? NONE),
  Answer: (own) =>
    own.decision === "added"
      ? badge("good", "Added")
      : stacked(decisionBadge(standing(own)), withCode(own.message)),
};

export default function collect(_, query) {
  const place = h("div");
  const id = input("id", {
    label: "Dataset's id",
    value: query.get("dataset") ?? sessionStorage.getItem("dataset"),
    hint: "As your analyst gave it.",
    required: true,
  });
  async function action({ id, file }, _, once) {
    fill(place, []);
    fill(place, answer(await post(path`/v1/datasets/${id}/series`, file, once)));
    sessionStorage.setItem("dataset", id);
  }
  const fields = [
    id,
    fileInput("file", { hint: "JSON, as shown below. A table or a device's export is not taken." }),
  ];
  return [
    heading("Collect", "Add curves of people who are known to be fit. Nobody is judged."),
    card(null, form({ fields, clears: ["file"], submit: "Add", action })),
    place,
    card(
      "What a station sends",
      note(
        withCode(
          "Its software posts this to `/v1/datasets/ID/series`, with its key and an `Idempotency-Key`. The file holds the same. Times are in seconds.",
        ),
      ),
      h("pre", h("code", EXAMPLE)),
    ),
  ];
}

function answer({ added, results }) {
  const retakes = results.filter(({ decision }) => decision === "retake");
  const title = `Added ${count(added, "curve")}`;
  const advice = retakes.some((own) => standing(own) === "station_fault")
    ? "check the station's set-up"
    : "record again";
  return [
    retakes.length
      ? verdict(
          "unsure",
          `${count(retakes.length, "retake")}: ${advice}`,
          `${title}. A retake is not added.`,
        )
      : verdict("good", title, "There is no retake."),
    card(null, table(COLUMNS, [...new Set([...retakes, ...results])])),
  ];
}
