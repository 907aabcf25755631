"""A scikit-learn outlier detector."""
