"""A bridge to an MQTT broker, which docs/home-assistant.md describes. It needs paho-mqtt."""
