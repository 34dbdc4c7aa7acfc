"""The speed benchmark. Each part yields rows: what was measured, the figure, and any target."""
