"""Measures `motekey gateway` with a crowd of nodes, and rewrites the table of a Markdown page.

The table lies between `<!-- gateway -->` and `<!-- end -->`.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import tty
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import click

from dev.gateway_crowd import RECEIPT, Node, Sink
from motekey.authority import simulation
from motekey.common import toolchain
from motekey.common.errors import MotekeyError
from motekey.common.staging import write_new
from motekey.gateway import folder, ports, status
from motekey.gateway.credentials import Credentials, Roster
from motekey.gateway.outcomes import MAX_PAYLOAD

_TABLE = re.compile(r"(<!-- gateway -->\n).*?(<!-- end -->)", re.DOTALL)
_LINE_BYTES_A_SECOND = ports.BAUD / 10
_MOST_MB = 200
_LATE_S = 6  # a node sends again after about this long
_AT_ONCE = 64  # messages under way, when the port has no speed
_LOST_S = 30

Row = dict[str, str]


@contextmanager
def _running(path: Path, port: str, slower_ms: int) -> Iterator[int]:
    """Gives the process's id. Its output is in the folder."""
    command = [sys.executable, "-m", "motekey", "gateway", "--port", port, "--folder", str(path)]
    shim = toolchain.program("host", [Path(__file__).with_name("slow_disk.c")], ["-shared"])
    environment = {**os.environ, "LD_PRELOAD": str(shim), "SLOW_DISK_MS": str(slower_ms)}
    with (
        (path / "out").open("ab") as out,
        (path / "notes").open("ab") as notes,
        subprocess.Popen(command, stdout=out, stderr=notes, env=environment) as process,
    ):
        try:
            yield process.pid
        finally:
            process.terminate()


def _key(sink: Sink, nodes: dict[int, Node]) -> None:
    """All knock at once."""
    talks = {number: node.keying() for number, node in nodes.items()}

    def send(number: int, bodies: list[bytes]) -> None:
        for body in bodies:
            sink.print(nodes[number].line(body))

    def deliver(number: int, body: bytes) -> None:
        try:
            send(number, talks[number].send(body))
        except StopIteration:
            del talks[number]

    for number, talk in talks.items():
        send(number, next(talk))
    while talks:
        sink.turn(deliver)


def _load(sink: Sink, lines: list[tuple[int, bytes]], each_s: float) -> tuple[float, float]:
    """Confirmed messages a second, and the longest wait. With no pace, as fast as they go."""
    unsent, start = deque(lines), time.monotonic()
    sent_at: dict[int, float] = {}  # by node, oldest first
    waits = [0.0]

    def deliver(number: int, _body: bytes) -> None:
        waits.append(time.monotonic() - sent_at.pop(number))

    while unsent or sent_at:
        now, due = time.monotonic(), start + (len(lines) - len(unsent)) * each_s
        if now - next(iter(sent_at.values()), now) > _LOST_S:
            raise MotekeyError("a message was never confirmed")
        if not unsent or unsent[0][0] in sent_at or (not each_s and len(sent_at) >= _AT_ONCE):
            sink.turn(deliver, now + 1)
        elif now < due:
            sink.turn(deliver, due)
        else:
            number, line = unsent.popleft()
            sent_at[number] = now
            sink.print(line)
    return len(lines) / (time.monotonic() - start), max(waits)


def _measure(sink: Sink, nodes: dict[int, Node], seconds: float, pid: int) -> tuple[Row, int]:
    """Also gives how many messages were confirmed. Each node is heard, in both ways."""
    payload = bytes(range(MAX_PAYLOAD))
    lines = [(number, node.message(payload)) for _ in range(2) for number, node in nodes.items()]
    sink.bytes_a_second = float("inf")
    most, _ = _load(sink, lines, 0)

    sink.bytes_a_second = _LINE_BYTES_A_SECOND
    line_bytes = sum(len(line) for _, line in lines) / len(lines) + len(RECEIPT)
    full = _LINE_BYTES_A_SECOND / line_bytes
    senders = islice(cycle(nodes.values()), round(seconds * full))
    paced = [(node.number, node.message(payload)) for node in senders]
    _, longest = _load(sink, paced, 1 / full)

    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert peak is not None
    megabytes = int(peak[1]) * 1024 / 1e6
    row = {
        "A full line, messages/s": f"{full:.0f}",
        "Longest wait on it, s": f"{longest:.2f}",
        "With no limit, messages/s": f"{most:,.0f}",
        "Peak memory, MB": f"{megabytes:.0f}",
    }
    if most < full or longest > _LATE_S or megabytes >= _MOST_MB:
        raise MotekeyError(f"the gateway does not keep up in {_MOST_MB} MB: {row}")
    return row, len(lines) + len(paced)


def measure(path: Path, count: int, seconds: float) -> list[Row]:
    authority = simulation.authority(range(1, count + 1), seed=1)
    authority.provision_gateway()
    credentials = Credentials.of(authority)
    folder.create(path, credentials, Roster.of(authority.ledger))
    nodes = {number: Node(number, authority, credentials) for number in range(1, count + 1)}
    rows: list[Row] = []
    confirmed = 0
    for disk, slower_ms in ("As it is", 0), ("20 ms more for each fsync", 20):
        near, far = os.openpty()
        tty.setraw(far)
        with open(near), open(far), _running(path, os.ttyname(far), slower_ms) as pid:
            sink = Sink(near)
            while not sink.is_greeted:
                sink.turn(lambda _number, _body: None)
            if not rows:
                start = time.monotonic()
                _key(sink, nodes)
                click.echo(f"Keyed {count} nodes in {time.monotonic() - start:.0f} s.", err=True)
            row, more = _measure(sink, nodes, seconds, pid)
        rows.append({"Disk": disk, **row})
        confirmed += more
    with status.reading(path) as (store, _):
        stored = len(store.messages(limit=2 * confirmed))
    if not confirmed == stored == (printed := (path / "out").read_bytes().count(b"\n")):
        raise MotekeyError(f"of {confirmed} messages, {stored} were stored and {printed} printed")
    return rows


@click.command()
@click.argument("page", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--nodes", type=click.IntRange(1, 60000), default=2000, show_default=True)
@click.option(
    "--seconds", type=click.IntRange(1), default=30, help="On a full line, for each disk."
)
def main(page: Path | None, nodes: int, seconds: int) -> None:
    """The gateway's folder is in the build folder, and so on a real disk."""
    toolchain.directory().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="gateway-", dir=toolchain.directory()) as scratch:
        rows = measure(Path(scratch), nodes, seconds)
    lines = [list(rows[0]), ["---", *["--:"] * (len(rows[0]) - 1)], *(r.values() for r in rows)]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    click.echo(table, nl=False)
    if page:
        write_new(page, _TABLE.sub(lambda m: m[1] + table + m[2], page.read_text()), replace=True)


if __name__ == "__main__":
    main()
