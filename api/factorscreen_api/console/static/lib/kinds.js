import { words } from "./format.js";

const NAMES = {
  pca: "Principal components",
  factor: "Factor analysis",
  "lagged-pca": "Lagged PCA",
  ssa: "Singular spectrum analysis",
  orbit: "Orbit analysis",
  factorization: "Structured factorisation",
};

/** The name of a kind of analysis or job. */
export const kindName = (kind) => NAMES[kind] ?? words(kind);
