"""The layouts in which predictions are written."""
