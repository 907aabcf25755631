// What a version would have decided of the latest records.
import { badge, decisionBadge, reasonName } from "./decisions.js";
import { facts, h, note, notice, stacked } from "./dom.js";
import { count, moment, number } from "./format.js";
import { outcomeBadge } from "./outcomes.js";
import { table } from "./tables.js";

const CHANGES_A_PAGE = 5;

const COLUMNS = {
  Visit: (own) => stacked(own.subject ?? "Not named", moment(own.recorded_at, "short")),
  Was: ({ was, outcome }) => stacked(decisionBadge(was), outcomeBadge({ outcome })),
  "Would be": ({ would_be, reasons }) =>
    stacked(
      would_be === "refused" ? badge("bad", "Refused") : decisionBadge(would_be),
      reasons.map(reasonName).join("; "),
    ),
};

export const replayed = (replay) => [
  replay.warnings.map((text) => notice(h("b", "Warning. "), text)),
  trial(replay),
];

function trial({
  visits,
  changed,
  was,
  would_be,
  new_retakes,
  retake_reasons,
  confirmed_missed,
  changes,
}) {
  if (!visits) return note("There is no record to try it on.");
  const reasons = Object.entries(retake_reasons).map(
    ([reason, n]) => `${reasonName(reason)} (${number(n)})`,
  );
  const alarming = (n) => (n ? badge("bad", number(n)) : 0);
  // Those who would wrongly pass come first.
  const isMissed = (own) => own.outcome === "confirmed" && own.would_be === "member";
  return [
    h("h3", `Tried on the latest ${count(visits, "visit")}`),
    facts({
      "Changed decisions": number(changed),
      "Failed tests": `${number(was.non_member ?? 0)} → ${number(would_be.non_member ?? 0)}`,
      "New retakes": stacked(alarming(new_retakes), reasons.join("; ")),
      "Confirmed cases that would pass": alarming(confirmed_missed),
    }),
    changed > 0 &&
      table(
        COLUMNS,
        changes.toSorted((a, b) => isMissed(b) - isMissed(a)),
        "",
        CHANGES_A_PAGE,
      ),
    changed > changes.length && note(`The latest ${changes.length} changes are listed.`),
  ];
}
