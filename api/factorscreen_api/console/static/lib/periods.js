// Spans of whole days, on this computer's clock.
import { input } from "./fields.js";

export const dayInput = (name, options) => input(name, options, { type: "date" });

export const dayFields = ({ from, to } = {}) => [
  { ...dayInput("from", { value: from }), sentAs: "since" },
  { ...dayInput("to", { value: to }), sentAs: "until" },
];

/** The start of a day, or of one `later`. */
export function midnight(day, later = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  return date.toISOString();
}

/** The values of `dayFields` as the API takes them. Both days are included. */
export const period = ({ from, to }) => ({
  since: from && midnight(from),
  until: to && midnight(to, 1),
});
