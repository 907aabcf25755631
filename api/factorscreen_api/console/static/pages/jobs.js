import { get, path } from "../lib/api.js";
import { datasetLinks } from "../lib/contents.js";
import { badge } from "../lib/decisions.js";
import { button, card, fill, h, heading, link, refusal, stacked, withCode } from "../lib/dom.js";
import { moment, number, words } from "../lib/format.js";
import { addressOf, cancel, isUnfinished } from "../lib/jobs.js";
import { kindName } from "../lib/kinds.js";
import { listedOptions } from "../lib/models.js";
import { pagedTable } from "../lib/tables.js";

const TONES = { succeeded: "good", failed: "bad" };

export default async function jobs() {
  const datasetLink = await datasetLinks();
  const columns = {
    Job: ({ kind, options }) => [
      h("div", [kindName(kind), options.name ?? options.model].filter(Boolean).join(" of ")),
      stacked(datasetLink(options.dataset_id), listedOptions(options)),
    ],
    State: (job) => stacked(state(job), moment(job.created_at)),
  };
  return [
    heading("Jobs", "Fits, evaluations and analyses. They go on when you leave the page."),
    card(null, await pagedTable(columns, "/v1/jobs", "There is none yet.")),
  ];
}

/** The cell keeps itself up to date for as long as it is on the page. */
function state(job) {
  const cell = h("div.row");
  const stop = button("Cancel", () => cancel(job));
  const summary = h("div.row");
  const show = (now) => {
    fill(summary, [badge(TONES[now.status] ?? "plain", words(now.status)), outcome(now)]);
    if (!isUnfinished(now)) return stop.remove();
    const update = () =>
      get(path`/v1/jobs/${job.id}`).then(show, (error) => fill(cell, refusal(error)));
    setTimeout(() => cell.isConnected && update(), 1000);
  };
  cell.append(summary, stop);
  show(job);
  return cell;
}

function outcome(job) {
  if (isUnfinished(job))
    return h("progress", { max: 1, value: job.progress, ariaLabel: "Progress" });
  if (!job.result_url) return job.error && h("span", withCode(job.error.detail));
  const seconds = (new Date(job.finished_at) - new Date(job.created_at)) / 1000;
  return [link(addressOf(job), "Result"), h("span.note", `after ${number(seconds, 2)} s`)];
}
