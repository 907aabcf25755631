// Labelled fields. Each is {name, node, read}, and `read` gives undefined for one left empty.
// One that the API knows by another name has that as `sentAs`.
import { h, withCode } from "./dom.js";
import { words } from "./format.js";

let made = 0;

function field(name, control, read, { label = words(name), hint, required = false } = {}) {
  Object.assign(control, { id: `field-${++made}`, required });
  if (hint) control.setAttribute("aria-describedby", `hint-${made}`);
  const node = h(
    "div.field",
    h("label", { htmlFor: control.id }, label),
    control,
    hint && h("small", { id: `hint-${made}` }, withCode(hint)),
  );
  return { name, node, control, read };
}

export function input(name, options = {}, properties = {}) {
  const control = h("input", { autocomplete: "off", value: options.value ?? "", ...properties });
  return field(name, control, () => control.value.trim() || undefined, options);
}

export function textArea(name, options) {
  const control = h("textarea", { value: options.value ?? "" });
  return field(name, control, () => control.value.trim() || undefined, options);
}

export function numberInput(name, options, properties) {
  const own = input(name, options, { type: "number", step: "any", ...properties });
  return { ...own, read: () => (own.control.value ? own.control.valueAsNumber : undefined) };
}

export function fileInput(name, options) {
  const control = h("input", { type: "file" });
  return field(name, control, () => control.files[0], { required: true, ...options });
}

/** `choices` are [value, text] pairs, and a value may be of any type. */
export function select(name, choices, options = {}) {
  const option = ([value, text]) => h("option", { selected: value === options.value }, text);
  const control = h("select", choices.map(option));
  // The browser takes an option with an empty value for no answer to a required field.
  if (choices.length && choices[0][0] === undefined) control.options[0].value = "";
  return field(name, control, () => choices[control.selectedIndex]?.[0], options);
}

export function checkboxes(name, choices, { label = words(name), hint, value } = {}) {
  const boxes = choices.map(([own]) =>
    h("input", { type: "checkbox", checked: value?.includes(own) }),
  );
  const node = h(
    "fieldset.field",
    h("legend", label),
    h(
      "div.choices",
      choices.map(([, text], place) => h("label", boxes[place], text)),
    ),
    hint && h("small", withCode(hint)),
  );
  const chosen = () => {
    const ticked = choices.filter((_, place) => boxes[place].checked).map(([own]) => own);
    // The order of a list can matter, so the starting value keeps its own.
    return [...new Set([...(value ?? []).filter((own) => ticked.includes(own)), ...ticked])];
  };
  return { name, node, read: () => (chosen().length ? chosen() : undefined) };
}

/** A typed list, or with `rows` a list of lists. JSON is taken too, for names with commas. */
export function listInput(name, { numeric, rows, value, ...options }) {
  const placeholder = rows ? "1, 2; 3, 4" : numeric ? "1, 2.5" : "first, second";
  const control = rows
    ? h("textarea", { rows: 1, placeholder: `as in ${placeholder}` })
    : h("input", { autocomplete: "off", placeholder: `as in ${placeholder}` });
  const fail = (fault) => {
    throw new Error(`${options.label ?? words(name)}: ${fault}. Write it as in ${placeholder}.`);
  };
  const split = (text, mark) =>
    text
      .split(mark)
      .map((part) => part.trim())
      .filter(Boolean);
  const toNumber = (text) => (Number.isFinite(+text) ? +text : fail(`“${text}” is not a number`));
  const items = (text) => (numeric ? split(text, /[\s,]/).map(toNumber) : split(text, ","));
  const parsed = (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return fail("this is not valid JSON");
    }
  };
  const read = () => {
    const text = control.value.trim();
    if (!text) return undefined;
    if (text.startsWith("[")) return parsed(text);
    return rows ? split(text, /[;\n]/).map(items) : items(text);
  };
  control.value = listText(value ?? [], numeric);
  return field(name, control, read, options);
}

/** A list as one would type it: in JSON only where plain text would be read as another list. */
function listText(list, numeric) {
  const isPlain = (item) =>
    numeric || (typeof item === "string" && item === item.trim() && !/^\[|[,;]/.test(item));
  if (!list.flat().every(isPlain)) return JSON.stringify(list);
  return Array.isArray(list[0]) ? list.map((row) => row.join(", ")).join("; ") : list.join(", ");
}

export const named = (values) => values.map((value) => [value, String(value)]);
