"""Measuring a set-up: cross-validation of clips, scoring of streams, and plots."""
