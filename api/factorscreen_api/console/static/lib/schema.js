// Fields and rights read from /openapi.json, so that each is declared once, in the service.
import { get, session } from "./api.js";
import { checkboxes, fileInput, input, listInput, named, numberInput, select } from "./fields.js";
import { SIGNALS, words } from "./format.js";

const MOST_CHECKBOXES = 40;
const api = await get("/openapi.json");

/** Whether the caller's role may make this call. */
export const may = (method, url) => api.paths[url][method]["x-roles"].includes(session.caller.role);

/** The schema itself, past a reference and past "or null". */
function resolve(schema) {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return { ...api.components.schemas[$ref.split("/").pop()], ...own };
  return anyOf ? { ...resolve(anyOf.find((one) => one.type !== "null")), ...own } : schema;
}

const schemaOf = ({ content }) => resolve(Object.values(content)[0].schema);

/** What each kind of analysis is for, by its name. */
export const analysisKinds = Object.fromEntries(
  api.components.schemas.AnalysisKind.enum.map((kind) => [
    kind,
    api.paths[`/v1/analyses/${kind}`].post.description,
  ]),
);

/** The kinds of analysis whose results score new data. */
export const scoringKinds = api.components.schemas.ScoringKind.enum;

/** The names of the arrays in an analysis' result, as its CSV download takes them. */
export function arrayNames(kind, result) {
  const within = (schema, tree) =>
    Object.entries(schema.properties ?? {}).flatMap(([name, own]) => {
      if (tree && tree[name] == null) return [];
      if (own["x-axes"]) return [name];
      return within(resolve(own), tree?.[name]).map((inner) => `${name}.${inner}`);
    });
  return within(schemaOf(api.paths[`/v1/analyses/${kind}/{id}`].get.responses[200]), result);
}

/**
 * The fields of a POST's body, by name. `extras[name]` may give `choices`, `label` or `value`.
 * They start from `earlier`, the options of an earlier request, where it has a value for them.
 */
export function bodyFields(url, extras = {}, earlier = {}) {
  const { properties, required = [] } = schemaOf(api.paths[url].post.requestBody);
  const make = ([name, declared]) => {
    const schema = resolve(declared);
    const options = { hint: schema.description, value: schema.default, ...extras[name] };
    options.value = earlier[name] ?? options.value;
    return [name, fieldFor(name, schema, { required: required.includes(name), ...options })];
  };
  return Object.fromEntries(Object.entries(properties).map(make));
}

/** The options of a POST's body that were set to something other than their defaults. */
export function changedOptions(url, options) {
  const { properties } = schemaOf(api.paths[url].post.requestBody);
  const isChanged = ([name, value]) => value != null && value !== properties[name]?.default;
  return Object.fromEntries(Object.entries(options).filter(isChanged));
}

/** The values that a parameter of a GET takes. */
export const queryValues = (url, name) =>
  resolve(api.paths[url].get.parameters.find((own) => own.name === name).schema).enum;

function fieldFor(name, schema, { choices = choicesOf(schema), ...options }) {
  if (schema.format === "binary") return fileInput(name, options);
  if (schema.type === "array") {
    if (choices?.length && choices.length <= MOST_CHECKBOXES)
      return checkboxes(name, choices, options);
    const items = resolve(schema.items);
    const kinds = schema.items.anyOf ?? [items];
    return listInput(name, {
      ...options,
      rows: items.type === "array",
      numeric: kinds.every(({ type }) => type !== "string"),
    });
  }
  if (choices) {
    const blank = [undefined, options.blank ?? (options.required ? "Choose…" : "Not set")];
    return select(name, schema.default == null ? [blank, ...choices] : choices, options);
  }
  if (schema.type === "integer") return numberInput(name, options, { step: 1 });
  return schema.type === "number" ? numberInput(name, options) : input(name, options);
}

function choicesOf(schema) {
  if (schema.type === "array")
    return resolve(schema.items).enum && choicesOf(resolve(schema.items));
  if (schema.type === "boolean")
    return [
      [true, "Yes"],
      [false, "No"],
    ];
  return schema.enum?.map((value) => [value, SIGNALS[value]?.name ?? words(String(value))]);
}

/** What a dataset offers to the fields that name its parts. */
export function choicesIn(dataset) {
  const labels = Object.entries(dataset?.labels ?? {}).map(([label, n]) => [
    label,
    `${label} (${n})`,
  ]);
  return { labels: { choices: labels }, variables: { choices: named(dataset?.variables ?? []) } };
}
