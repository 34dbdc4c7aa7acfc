"""The detector and its decisions."""
