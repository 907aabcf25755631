// From a file to a decision with the generated TypeScript client: scenario.js URL KEY COHORT SHIFT
import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { client } from "./client/client.gen.js";
import * as api from "./client/index.js";

const [baseUrl, auth, cohort, shift] = process.argv.slice(2);
client.setConfig({ baseUrl, auth });

const throwOnError = true;
const path = { name: "typescript" };
const asFile = (name: string) => new File([readFileSync(name, "utf8")], basename(name));

const { data: dataset } = await api.uploadDataset({
  body: { file: asFile(cohort), signal: "pupil_mm", header: true, onset: 0 },
  throwOnError,
});
const { data: queued } = await api.fitModel({
  body: { ...path, dataset_id: dataset.id, labels: ["healthy"] },
  throwOnError,
});
const { data: job } = await api.getJob({ path: { id: queued.id }, query: { wait: 170 }, throwOnError });
if (job.status !== "succeeded") throw new Error(job.error?.detail);
const { data: version } = await api.getVersion({ path: { ...path, version: 1 }, throwOnError });

const { data: page } = await api.listSeries({ path: { id: dataset.id }, query: { limit: 1 }, throwOnError });
const first = page.items[0].values ?? [];
const curves = [first, first.map((value) => value && value / 4), first.map(() => null)];
const body: api.ScreeningRequest = { series: curves.map((values) => ({ values })) };
const headers = { "Idempotency-Key": "typescript-1" };
const { data: answer } = await api.screen({ path, body, headers, throwOnError });
const { data: record } = await api.getScreening({ path: { id: answer.results[1].id }, throwOnError });
const { data: fromFile } = await api.screenFile({ path, body: { file: asFile(shift) }, throwOnError });
const { error } = await api.screen({ path: { name: "no such model" }, body });

// These lines compile only if the types are exact, and not `any`.
// @ts-expect-error
const noDecision: "pass" = record.decision;
// @ts-expect-error
const noCode: number | undefined = error?.code;
// @ts-expect-error
const noReason: api.KnownReason = "no_such_reason";

const seen = {
  series: dataset.series_count,
  subjects: version.report.subjects,
  decisions: answer.results.map((result): api.Decision => result.decision),
  known_reason: record.reasons.includes("chi2_f" satisfies api.KnownReason),
  later_reason: answer.results[2].reasons.includes("too_much_lost"),
  recorded: record.decision,
  from_file: fromFile.results.map((result) => result.decision),
  problem: [error?.status, error?.code],
};
console.log(JSON.stringify(seen));
