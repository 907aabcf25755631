import { timeText } from "../charts/dates.js";
import { all, path } from "./api.js";
import { facts, h, link, withCode } from "./dom.js";
import { count, number, some } from "./format.js";
import { may } from "./schema.js";

/** Gives the function that makes a link to a dataset, by its name, for a role that may read it. */
export async function datasetLinks() {
  if (!may("get", "/v1/datasets")) return () => null;
  const names = new Map((await all("/v1/datasets")).map(({ id, name }) => [id, name]));
  return (id) =>
    id && (names.has(id) ? link(path`/datasets/${id}`, names.get(id)) : "A deleted dataset");
}

/** Whether a dataset has curves of this label. */
export const hasLabel = (dataset, label) => Object.hasOwn(dataset.labels, label);

/** What was read from a file, with the reader's notes. */
export function contents(read) {
  const { min_samples: least, max_samples: most, source } = read;
  return [
    facts({
      Series: number(read.series_count),
      Subjects: read.subject_count > 0 && number(read.subject_count),
      "Samples a series": least === most ? number(most) : `${number(least)} to ${number(most)}`,
      Times: read.time_range?.map((time) => timeText(time, read.date_unit)).join(" to "),
      "Samples per unit of time": read.sample_rate && number(read.sample_rate),
      Gaps: read.missing_samples
        ? `${count(read.missing_samples, "sample")} in ${count(read.series_with_gaps, "series", "series")}`
        : "None",
      "Read as": source && `${source.format}, ${source.layout}`,
      Variables: some(read.variables),
      Labels: some(Object.entries(read.labels).map(([label, n]) => `${label} (${n})`)),
    }),
    source?.notes.length > 0 && [
      h("h3", "The reader's notes"),
      h(
        "ul",
        source.notes.map((text) => h("li", withCode(text))),
      ),
    ],
  ];
}

// What the two forms that upload a file share.
export const LAYOUT = "Layout, if the file is misread";
export const FILE_FIELDS = {
  file: { hint: "CSV, TSV, xlsx, Parquet, .npy, or a NeurOptics or Pupil Labs export." },
  signal: { blank: "As the device's file says" },
};
