// The API's errors name its own fields. A form shows them under the labels that the person sees.
import { words } from "./format.js";

// As in "body.time_range[1]: Input should…", at the start of a sentence.
const PLACE = /(?<=^|\. )(?:body|query|path)\.(\w+)([\w.[\]]*): /g;
// As in "Leave out `onset`" and "give `header=false`".
const MENTION = /`(\w+)(?:=([^`]+))?`/g;
const ANSWERS = { true: "Yes", false: "No" };

const labelOf = ({ node }) => node.querySelector("label, legend")?.textContent;

/** The `message` in the words of the form, and the fields that it names. */
export function blame(message, fields) {
  const named = new Set();
  function label(name) {
    const field = fields.find((own) => (own.sentAs ?? own.name) === name && labelOf(own));
    if (field) named.add(field);
    return field && labelOf(field);
  }
  const text = message
    .replace(PLACE, (_, name, within) => {
      const entry = within.match(/^\[(\d+)\]/);
      return `${label(name) ?? words(name)}${entry ? `, entry ${+entry[1] + 1}` : ""}: `;
    })
    .replace(MENTION, (whole, name, value) => {
      if (!label(name)) return whole;
      return `“${label(name)}${value ? `: ${ANSWERS[value] ?? words(value)}` : ""}”`;
    });
  return { message: text, named: [...named] };
}
