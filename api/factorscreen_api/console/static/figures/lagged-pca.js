import {
  circle,
  componentNames,
  loadings,
  placeChoice,
  planeChoice,
} from "../charts/components.js";
import { bundle, column, columnLines, heatmap, scree, wholeTicks } from "../charts/shapes.js";
import { card, grid, h, note } from "../lib/dom.js";
import { select } from "../lib/fields.js";
import { fixed, number, some } from "../lib/format.js";
import { switchable } from "../lib/forms.js";
import { table } from "../lib/tables.js";

const CIRCLES = { pearson: "Pearson circle", moran: "Moran circle", loadings: "Loadings circle" };

export default function figures(result) {
  const { variables, scan } = result;
  const names = componentNames(result.explained);
  const byCluster = result.clusters.map((cluster) => `Cluster ${cluster}`);
  const byLabel = result.labels.some(Boolean)
    ? [[result.labels.map((own) => own ?? "No label"), "Label"]]
    : [];
  const grouping = select("group_by", [[byCluster, "Cluster"], ...byLabel]);
  const switches = [...planeChoice(names), placeChoice("Third", names, 2), grouping];
  return [
    switchable(switches, (across, up, third, groups) => [
      paths(result, names, [across, up, third], groups),
      names.length > 1 &&
        h(
          "div.grid.thirds",
          Object.entries(CIRCLES).map(([key, title]) =>
            card(title, circle(result.correlations[key], variables, names, across, up)),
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
    clusters(result),
  ];
}

function paths({ scores, series, times }, names, [across, up, third], groups) {
  const draw = (components, options) =>
    bundle(
      groups,
      (n) => {
        const [x, y, z] = components.map((own) => (own === null ? times : column(scores[n], own)));
        return { x, y, z, hovertext: series[n] };
      },
      options,
    );
  const overTime = (own) =>
    card(`PC${own + 1} over time`, draw([null, own], { x: "Time", y: names[own] }));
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
  const members = Map.groupBy(numbers.keys(), (place) => numbers[place]);
  const columns = {
    Cluster: ([cluster]) => cluster,
    "#Size": ([, places]) => number(places.length),
    Labels: ([, places]) =>
      some([...new Set(places.map((place) => labels[place]))].filter(Boolean)),
    Series: ([, places]) => some(places.map((place) => series[place])),
  };
  return card(
    "Clusters",
    table(columns, [...members]),
    silhouette !== null && note(`Silhouette: ${fixed(silhouette)}.`),
  );
}
