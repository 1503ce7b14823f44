"""A run's capture, as tshark reads it with the run's keys."""

import os
import re
import subprocess

FIELDS = ("security", "src64", "dst64", "aux_sec.sec_level", "key_number", "fcs_ok")


def keys(out):
    return re.findall("[0-9a-f]{32}", (out / "wireshark/ieee802154_keys").read_text())


def fields(out, configuration, names):
    """Those of each frame."""
    wanted = [word for name in names for word in ("-e", name)]
    done = subprocess.run(
        ["tshark", "-r", out / "radio.pcap", "-T", "fields", *wanted],
        env={**os.environ, "WIRESHARK_CONFIG_DIR": str(configuration)},
        capture_output=True,
        text=True,
        check=True,
    )
    return [line.split("\t") for line in done.stdout.splitlines()]


def dissect(out, configuration):
    frames = fields(out, configuration, [*(f"wpan.{name}" for name in FIELDS), "frame.protocols"])
    return [dict(zip((*FIELDS, "protocols"), frame, strict=True)) for frame in frames]


def secured(frames):
    return [frame for frame in frames if frame["security"] in ("1", "True")]
