import { loadingTable } from "../charts/component-tables.js";
import {
  circle,
  classesOf,
  componentNames,
  inTurns,
  loadings,
  placeChoice,
  planeChoice,
} from "../charts/components.js";
import { timeAxis } from "../charts/dates.js";
import {
  bundle,
  column,
  columnLines,
  heatmap,
  partOf,
  scree,
  wholeTicks,
} from "../charts/shapes.js";
import { pick, spread } from "../charts/thin.js";
import { card, grid, h, note } from "../lib/dom.js";
import { select } from "../lib/fields.js";
import { fixed, number, some } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { table } from "../lib/tables.js";

const MOST_PATHS = 250;
const MOST_PATHS_IN_3D = 60;
const CIRCLES = { pearson: "Pearson circle", moran: "Moran circle", loadings: "Loadings circle" };

export default function figures(result) {
  const { variables, scan } = result;
  const names = componentNames(result.explained);
  const byCluster = result.clusters.map((cluster) => `Cluster ${cluster}`);
  const byLabel = result.labels.some(Boolean) ? [[classesOf(result.labels), "Label"]] : [];
  const grouping = select("group_by", [[byCluster, "Cluster"], ...byLabel]);
  const switches = [...planeChoice(names), placeChoice("Third", names, 2), grouping];
  return [
    switchable(switches, (across, up, third, groups) => [
      paths(result, names, [across, up, third], groups),
      names.length > 1 &&
        h(
          "div.grid.thirds",
          Object.entries(CIRCLES).map(([key, title]) =>
            card(title, circle(result.correlations[key], { variables }, names, across, up)),
          ),
        ),
    ]),
    grid(
      card("Scree", scree(result.scree, names.length)),
      card("Eigenvectors", loadings(result.eigenvectors, { variables }, names)),
    ),
    grid(
      card(
        `Correlations at lag ${result.options.lag}`,
        heatmap(result.matrix, variables, variables, { reach: 1 }),
      ),
      scan &&
        card(
          "Eigenvalues by lag",
          columnLines(
            scan.lags,
            scan.eigenvalues,
            names.slice(0, 5).map((_, n) => `PC${n + 1}`),
            {
              x: "Lag",
              y: "Eigenvalue",
              xaxis: wholeTicks(scan.lags.length),
            },
          ),
        ),
    ),
    card("Table of eigenvectors", loadingTable(result.eigenvectors, { variables }, names)),
    clusters(result),
  ];
}

/** Some series of every group, with the groups in one order, since that gives them their colours. */
function sample(groups, most) {
  const members = [...Map.groupBy(groups.keys(), (place) => groups[place]).values()];
  const share = (own) => Math.ceil((own.length * most) / groups.length);
  return inTurns(members.map((own) => pick(own, spread(own.length, share(own))))).slice(0, most);
}

function paths(result, names, [across, up, third], groups) {
  const { scores, series, times } = result;
  const draw = (components, options) => {
    const places = sample(groups, options.scene ? MOST_PATHS_IN_3D : MOST_PATHS);
    const remark = partOf(places.length, groups.length, "series, some of each group");
    const curveAt = (n) => {
      const rows = scores[places[n]];
      const [x, y, z] = components.map((own) => (own === null ? times : column(rows, own)));
      return { x, y, z, hovertext: series[places[n]] };
    };
    const caption = `${options.caption ?? ""} ${remark}`;
    return bundle(pick(groups, places), curveAt, { ...options, caption });
  };
  const clock = timeAxis(result, result.options.resample ? "Sample, after resampling" : "Time");
  const overTime = (own) =>
    card(`PC${own + 1} over time`, draw([null, own], { ...clock, y: names[own] }));
  if (names.length === 1) return overTime(0);
  const space = names.length > 2 ? [across, up, third] : [across, up, null];
  const [xaxis, yaxis, zaxis] = space.map((own) => ({
    title: { text: own === null ? "Time" : `PC${own + 1}` },
  }));
  const scene = {
    xaxis,
    yaxis,
    zaxis,
    aspectmode: "cube",
    camera: { eye: { x: 1.5, y: 1.5, z: 0.9 }, center: { z: -0.2 } },
  };
  return [
    grid(overTime(across), overTime(up)),
    grid(
      card(
        "Component series in 2D",
        draw([across, up], { x: names[across], y: names[up], height: 440 }),
      ),
      card(
        "Component series in 3D",
        draw(space, { scene, height: 440, caption: "Drag to turn it." }),
      ),
    ),
  ];
}

function clusters({ clusters: numbers, series, labels, silhouette }) {
  const members = [...Map.groupBy(numbers.keys(), (place) => numbers[place])];
  const columns = {
    Cluster: ([cluster]) => cluster,
    "#Size": ([, places]) => number(places.length),
    Series: ([, places]) => some(pick(series, places), 6),
  };
  return [
    labels.some(Boolean) && card("Labels by cluster", counts(members, numbers, classesOf(labels))),
    card(
      "Clusters",
      table(columns, members),
      silhouette !== null && note(`Silhouette: ${fixed(silhouette)}.`),
    ),
  ];
}

/** How many series of each label each cluster holds. */
function counts(members, numbers, classes) {
  const inCluster = ([cluster]) => [
    `#Cluster ${cluster}`,
    ([, places]) => number(places.filter((place) => numbers[place] === cluster).length),
  ];
  const columns = {
    Label: ([label]) => label,
    ...Object.fromEntries(members.map(inCluster)),
    "#All": ([, places]) => number(places.length),
  };
  return h("div.matrix", table(columns, [...Map.groupBy(classes.keys(), (n) => classes[n])]));
}
