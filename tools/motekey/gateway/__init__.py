"""The gateway: its folder, its database, and its end of docs/reference/gateway-protocol.md."""
