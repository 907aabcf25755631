// A decision always has a sign and words as well as its colour.
import { path, session } from "./api.js";
import { h, link, SIGNS, stacked } from "./dom.js";
import { count, fixed, words } from "./format.js";
import { personLink } from "./visits.js";

export const DECISIONS = {
  member: { tone: "good", name: "Member", headline: "Pass: a member of the class" },
  non_member: { tone: "bad", name: "Non-member", headline: "No pass: not a member of the class" },
  retake: {
    tone: "unsure",
    name: "Retake",
    headline: "Retake: repeat the test. This is not a pass",
  },
};

// Retakes that no new recording at that station will mend.
const STATION_FAULTS = [
  "times_backwards",
  "wrong_value_unit",
  "wrong_time_unit",
  "rate_too_low",
  "station_fault",
];

/** The decisions as an operator acts on them. */
export const STANDINGS = {
  ...DECISIONS,
  station_fault: {
    tone: "faulty",
    name: "Station fault",
    headline: "Station fault: repeating the test will not help. This is not a pass",
  },
};

/** The key in `STANDINGS` of a result, or of a visit with its `curves`. */
export function standing(result) {
  const isAtFault = ({ reasons }) => reasons.some((reason) => STATION_FAULTS.includes(reason));
  return (result.curves ?? [result]).every(isAtFault) ? "station_fault" : result.decision;
}

export const badge = (tone, text) =>
  h(
    `span.badge.${tone}`,
    SIGNS[tone] && h("span", { ariaHidden: "true" }, `${SIGNS[tone]} `),
    text,
  );

export const decisionBadge = (decision) =>
  badge(STANDINGS[decision].tone, STANDINGS[decision].name);

const REASONS = {
  "sign:weak": "Weak reflex",
  "sign:slow": "Slow reflex",
  "sign:small": "Small pupil",
  "sign:wide": "Wide pupil",
  chi2_pattern: "Traits together",
  chi2_u: "Shape, χ²_u",
  chi2_f: "Level and size, χ²_f",
  station_fault: "The station is at fault",
};

/** The name of a limit, or of a fault that calls for a retake. */
export const reasonName = (reason) =>
  REASONS[reason] ??
  (reason.startsWith("ratio:") ? `Likeness to ${reason.slice(6)}` : words(reason));

/** The names of `limits`, with those that tell a medic most first. */
export function limitsInOrder(limits) {
  const rank = (name) => ["chi2_pattern", "chi2_u", "chi2_f"].indexOf(name);
  return Object.keys(limits).sort((a, b) => rank(a) - rank(b));
}

/** The case that was open when this result was given. */
export const openCase = ({ open_case }) =>
  open_case && [
    "This person had ",
    link(path`/screenings/${open_case}`, "an open case"),
    session.caller.role === "station" ? ", which only its own station can read." : ".",
  ];

function why({ decision, message, curves }) {
  if (decision !== "retake") return message;
  return [...new Set(curves.flatMap((curve) => curve.reasons))].map(reasonName).join("; ");
}

function what({ visit, series_id, curves }) {
  if (curves.length === 1) return series_id;
  return `${visit ?? "One visit"}, ${count(curves.length, "curve")}`;
}

/** The columns that every list of visits has. */
export const VISIT_COLUMNS = {
  Subject: (visit) => stacked(personLink(visit), what(visit)),
  Decision: (visit) =>
    h(
      "div.decision",
      stacked(link(path`/screenings/${visit.id}`, decisionBadge(standing(visit))), [
        why(visit),
        " ",
        openCase(visit),
      ]),
    ),
  // Not the p-value, which is the same for all visits beyond the cohort.
  "#Score": (visit) => fixed(visit.score),
};
