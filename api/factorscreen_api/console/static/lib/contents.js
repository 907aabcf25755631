import { facts, h, withCode } from "./dom.js";
import { count, number, some } from "./format.js";

/** What was read from a file, with the reader's notes. */
export function contents(read) {
  const { min_samples: least, max_samples: most, source } = read;
  return [
    facts({
      Series: number(read.series_count),
      Subjects: read.subject_count > 0 && number(read.subject_count),
      "Samples a series": least === most ? number(most) : `${number(least)} to ${number(most)}`,
      Times: read.time_range?.map((time) => +time.toPrecision(6)).join(" to "),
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
