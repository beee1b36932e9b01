"""Readers, writers and outside programs."""
