"""Cross-validation, metrics and their tables."""
