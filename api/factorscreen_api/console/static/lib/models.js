// What the pages of one model share.
import { download, get, path, put } from "./api.js";
import { ask, button, h, heading, link, refresh, refusal, tabs } from "./dom.js";
import { optionsLine } from "./format.js";
import { replayed } from "./replays.js";
import { may } from "./schema.js";

export function modelHeading(model, current, subtitle, ...actions) {
  const base = path`/models/${model.name}`;
  const addresses = {
    Model: base,
    Performance: `${base}/performance`,
    People: `${base}/people`,
    Versions: `${base}/versions`,
    Drift: `${base}/drift`,
    Baselines: `${base}/baselines`,
  };
  return [heading(model.name, subtitle, actions), tabs("This model", addresses, current)];
}

/** A request's options for a list, without those that it has in other columns. */
export function listedOptions(options, hidden = []) {
  const signs = options.signs?.length === 0 ? "none" : options.signs;
  return optionsLine({ ...options, signs }, ["dataset_id", "name", "model", ...hidden]);
}

export const versionLink = (name, version, text = `Version\u00a0${version}`) =>
  may("get", "/v1/models/{name}/versions/{version}")
    ? link(path`/models/${name}/versions/${version}`, text)
    : text;

/** The fit form, starting from this version's options, and its dataset unless another is given. */
export const refitAddress = (name, version, dataset = "") =>
  path`/fit?name=${name}&version=${version}&dataset=${dataset}`;

export function activateButton(model, version) {
  if (!may("put", "/v1/models/{name}/active")) return null;
  const consequence =
    `Every station that screens with ${model.name} gets its answers from version ${version} ` +
    `at once. You can go back to version ${model.active_version} later.`;
  return button("Activate", async () => {
    // A replay that fails must not stand in the way of going back to an earlier version.
    const replay = await get(path`/v1/models/${model.name}/versions/${version}/replay`).then(
      replayed,
      refusal,
    );
    // Or a long dialog would open at its first button, below the warnings.
    const content = [h("p.opening", { tabIndex: -1, autofocus: true }, consequence), replay];
    if (!(await ask(`Activate version ${version}?`, content, "Activate", ""))) return;
    await put(path`/v1/models/${model.name}/active`, { version });
    refresh();
  });
}

export const exportButton = (name, version) =>
  button("Export", () =>
    download(path`/v1/models/${name}/versions/${version}/export`, `${name}-v${version}.json`),
  );
