// Times that are dates. A dataset and a result say in `date_unit` what their times count.

const DAY = 86_400_000;

const UNITS = {
  years: { milliseconds: fromYears, length: "2024-07".length, hoverformat: "%b %Y" },
  days: { milliseconds: (days) => days * DAY, length: "2024-07-01".length },
  seconds: { milliseconds: (seconds) => seconds * 1000, length: "2024-07-01 12:00:00".length },
};

/** Every month is a twelfth of its year. */
function fromYears(years) {
  const months = +(12 * (years - 1970)).toFixed(6);
  return Date.UTC(1970, Math.floor(months)) + (months - Math.floor(months)) * 28 * DAY;
}

/** As text in UTC, since Plotly would read a number on the browser's clock. */
export function asDate(time, unit) {
  if (time === null) return null;
  const date = new Date(Math.round(UNITS[unit].milliseconds(time)));
  return date.toISOString().slice(0, -1).replace("T", " ");
}

/** A time as people read it, whether it is a date or not. */
export const timeText = (time, unit) =>
  unit ? asDate(time, unit).slice(0, UNITS[unit].length) : String(+time.toPrecision(12));

/** The options of `plot` for a chart over the times of a result or a dataset. */
export const timeAxis = ({ date_unit: unit }, title = "Time") =>
  unit
    ? {
        x: unit === "seconds" ? "Date and time (UTC)" : "Date",
        xaxis: { type: "date", hoverformat: UNITS[unit].hoverformat },
        dateUnit: unit,
      }
    : { x: title };
