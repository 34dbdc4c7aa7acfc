"""The speed benchmark. Each part yields rows: what was measured, and the figure."""
