"""A wake-word service for Home Assistant's voice pipeline, which docs/home-assistant.md describes."""
