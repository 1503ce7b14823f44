"""`motekey gateway`, `send` and `status`."""
