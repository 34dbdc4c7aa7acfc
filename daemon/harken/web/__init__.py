"""A page for a daemon that has no screen, which docs/web.md describes."""
