// A decision always has a sign and words as well as its colour.
import { path } from "./api.js";
import { h, link, stacked } from "./dom.js";
import { NONE, number, words } from "./format.js";

export const DECISIONS = {
  member: { tone: "good", name: "Member", headline: "Pass: a member of the class" },
  non_member: { tone: "bad", name: "Non-member", headline: "No pass: not a member of the class" },
  retake: {
    tone: "unsure",
    name: "Retake",
    headline: "Retake: repeat the test. This is not a pass",
  },
};
export const SIGNS = { good: "✓", bad: "✕", unsure: "↻", plain: "" };

export const badge = (tone, text) =>
  h(
    `span.badge.${tone}`,
    SIGNS[tone] && h("span", { ariaHidden: "true" }, `${SIGNS[tone]} `),
    text,
  );

export const decisionBadge = (decision) =>
  badge(DECISIONS[decision].tone, DECISIONS[decision].name);

const LIMITS = {
  chi2_u: "Shape, χ²_u",
  chi2_f: "Level and size, χ²_f",
  chi2_pattern: "Traits together",
};

/** The name of a limit, or of a fault that calls for a retake. */
export const reasonName = (reason) =>
  LIMITS[reason] ??
  (reason.startsWith("ratio:") ? `Likeness to ${reason.slice(6)}` : words(reason));

/** The columns that every list of screenings has. */
export const RESULT_COLUMNS = {
  "Subject and curve": (result) => stacked(result.subject ?? NONE, result.series_id),
  Decision: (result) =>
    stacked(
      link(path`/screenings/${result.id}`, decisionBadge(result.decision)),
      result.reasons.map(reasonName).join("; "),
    ),
  "#p": (result) => number(result.p_value, 2),
};
