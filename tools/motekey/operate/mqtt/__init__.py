"""The bridge to an MQTT broker. docs/reference/mqtt.md has its topics and its promises."""
