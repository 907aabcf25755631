import { get, path, post } from "./api.js";
import { button, fill, go, h, row } from "./dom.js";
import { words } from "./format.js";
import { submitter } from "./idempotency.js";

export const isUnfinished = (job) => job.status === "queued" || job.status === "running";
/** The result's path below /v1, which may itself stand below a proxy's prefix. */
export const addressOf = (job) =>
  job.result_url.match(/.*\/v1(\/(?:models|evaluations|analyses)\/.*)/)[1];
export const cancel = (job) => post(path`/v1/jobs/${job.id}/cancel`);

/** Shows a job's progress in `place` until it succeeds. Any other end is an error. */
async function follow(job, place) {
  const [bar, state] = [
    h("progress", { max: 1, ariaLabel: "Progress" }),
    h("span", { role: "status" }),
  ];
  fill(
    place,
    row(
      bar,
      state,
      button("Cancel", () => cancel(job)),
    ),
  );
  while (isUnfinished(job)) {
    if (!place.isConnected) throw new Error("The page was left. The job goes on.");
    bar.value = job.progress;
    state.textContent = `${words(job.status)}, ${Math.round(100 * job.progress)}%`;
    job = await get(path`/v1/jobs/${job.id}`, { wait: 0.4 });
  }
  if (job.status !== "succeeded") {
    const failure = new Error(job.error?.detail ?? `The job was ${job.status}.`);
    throw Object.assign(failure, { code: job.error?.code });
  }
  fill(place, []);
  return job;
}

// One for each form, which is known by the place of its progress.
const submitters = new WeakMap();

/** Submits jobs, and gives them once all have succeeded. A retry after an outage makes no more. */
export async function finish(url, requests, place) {
  if (!submitters.has(place)) submitters.set(place, submitter());
  const jobs = [];
  await submitters.get(place)([url, requests], async ({ "Idempotency-Key": key }) => {
    for (const [n, request] of requests.entries())
      jobs.push(await post(url, request, { "Idempotency-Key": `${key}-${n}` }));
    for (const [n, job] of jobs.entries()) jobs[n] = await follow(job, place);
  });
  return jobs;
}

/** Runs one job, and opens its result unless the page was left. */
export async function run(url, options, place) {
  const [job] = await finish(url, [options], place);
  if (place.isConnected) go(addressOf(job));
}
