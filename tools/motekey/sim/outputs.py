"""Writes the files of a run. Those that grow with its length go to disk as it runs."""

import csv
import json
import struct
from collections.abc import Iterable, Sequence
from pathlib import Path

from motekey.common import writing
from motekey.common.text import as_cell
from motekey.sim import power, report
from motekey.sim.record import (
    SECOND,
    BroadcastKey,
    Event,
    Frame,
    Line,
    LinkKey,
    SharedKey,
    format_seconds,
)
from motekey.sim.results import Results

REPORT = "report.html"
FILES = (
    "nodes.csv",
    "handshakes.csv",
    "power.csv",
    "serial.log",
    "radio.pcap",
    "wireshark/ieee802154_keys",
    "wireshark/disabled_protos",
    REPORT,
    "summary.json",
)
_HANDSHAKE_COLUMNS = (
    "initiator",
    "responder",
    "outcome",
    "start_s",
    "latency_s",
    "initiator_mj",
    "responder_mj",
    "initiator_cycles",
    "responder_cycles",
    "kind",
)
# Magic for microseconds, version 2.4, UTC, no accuracy, longest frame, IEEE 802.15.4 with its FCS.
_PCAP_HEADER = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 127, 195)
_PCAP_RECORD = struct.Struct("<IIII")
# These would claim our payloads, and show them as malformed.
_OTHER_PROTOCOLS = ("6lowpan", "lwm", "zbee_nwk", "zbee_nwk_gp")
# The application's frames, and the link's own. Wireshark tries a key only under its index.
_PAIRWISE_INDICES = (0, 255)
_SHARED_INDICES = (0, 1, 2)  # a baseline's unicast frames, broadcasts and hellos


def _key_row(key: bytes, index: int) -> str:
    return f'"{key.hex()}","{index}","No hash"\n'


def _stream(folder: Path, events: Iterable[Event], results: Results) -> None:
    written: set[bytes] = set()
    broadcasting: set[tuple[int, bytes]] = set()  # a reading may fall between a key and its index
    steps = power.Steps()
    with (
        writing.text_stream(folder / "serial.log") as log,
        writing.binary_stream(folder / "radio.pcap") as capture,
        writing.text_stream(folder / "wireshark/ieee802154_keys") as keys,
        writing.text_stream(folder / "power.csv") as trace,
    ):
        trace.write("from_s,to_s,node,power_mw\n")
        capture.write(_PCAP_HEADER)
        for event in events:
            results.add(event)
            if isinstance(event, Frame):
                seconds, microseconds = divmod(event.time_ns // 1000, 1_000_000)
                size = len(event.data)
                capture.write(_PCAP_RECORD.pack(seconds, microseconds, size, size) + event.data)
                continue
            if step := steps.after(event):
                times = f"{format_seconds(step.from_ns)},{format_seconds(step.to_ns)}"
                trace.writelines(f"{times},{n},{mw:.6f}\n" for n, mw in step.milliwatts.items())
            match event:
                case Line():
                    log.write(event.logged() + "\n")
                case LinkKey(key=key) if key not in written:
                    written.add(key)
                    keys.writelines(_key_row(key, index) for index in _PAIRWISE_INDICES)
                case SharedKey(key) if key not in written:
                    written.add(key)
                    keys.writelines(_key_row(key, index) for index in _SHARED_INDICES)
                case BroadcastKey(index, key) if (index, key) not in broadcasting:
                    broadcasting.add((index, key))
                    keys.write(_key_row(key, index))


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with writing.text_stream(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        for row in rows:
            writer.writerow(f"{value:.6f}" if isinstance(value, float) else value for value in row)


def _handshake_rows(results: Results) -> Iterable[Sequence[object]]:
    for h in results.handshakes:
        first, second = h.initiator_cost, h.responder_cost
        times = format_seconds(h.start_ns), h.latency_ns / SECOND
        costs = first.mj, second.mj, first.cycles, second.cycles
        yield h.initiator, h.responder, as_cell(h.outcome), *times, *costs, h.kind


def handshakes(results: Results) -> list[dict[str, object]]:
    """The rows of handshakes.csv, with numbers as numbers."""
    return [
        dict(zip(_HANDSHAKE_COLUMNS, row, strict=True))
        | {"outcome": h.outcome, "start_s": h.start_ns / SECOND}
        for h, row in zip(results.handshakes, _handshake_rows(results), strict=True)
    ]


def write(folder: Path, events: Iterable[Event], results: Results) -> None:
    """Run `events` to their end through `results`, and write all of FILES."""
    _stream(folder, events, results)
    writing.write(folder / "wireshark/disabled_protos", "\n".join(_OTHER_PROTOCOLS) + "\n")
    nodes = results.nodes()
    write_csv(folder / "nodes.csv", nodes[0], (row.values() for row in nodes))
    write_csv(folder / "handshakes.csv", _HANDSHAKE_COLUMNS, _handshake_rows(results))
    writing.write(folder / "summary.json", json.dumps(results.summary(), indent=2) + "\n")
    writing.write(folder / REPORT, report.render(results))
