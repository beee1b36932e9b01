"""Trained models: their files, and the ones that ship."""
