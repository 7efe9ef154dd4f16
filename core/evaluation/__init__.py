"""Cross-validation, metrics, importance and robustness."""
