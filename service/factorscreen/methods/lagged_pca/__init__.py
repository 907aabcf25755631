"""PCA of the lagged cross-correlations of many series of many variables, and their clusters."""
