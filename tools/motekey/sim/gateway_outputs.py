"""The files that --gateway adds to a run's results."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from motekey.common import writing
from motekey.common.errors import MotekeyError
from motekey.common.text import printable
from motekey.gateway.folder import SIMULATED, check_stopped
from motekey.sim.gateway import SimulatedGateway
from motekey.sim.record import Event, Notice, format_seconds

MESSAGES, LOG = FILES = "messages.jsonl", "gateway.log"
FOLDER = "gateway"


def _check_replaceable(folder: Path) -> None:
    """`motekey gateway` keeps a real network's messages under the same name."""
    if os.path.lexists(folder) and (folder.is_symlink() or not (folder / SIMULATED).is_file()):
        raise MotekeyError(
            f"{folder} is not a simulation's, and would be replaced: give another --out"
        )
    check_stopped(folder)


@contextmanager
def kept(scratch: Path, out: Path) -> Iterator[Path]:
    """Gives the place for the gateway's folder. On success, that replaces the one in `out`."""
    made, final = scratch / FOLDER, out / FOLDER
    _check_replaceable(final)
    yield made
    writing.write(
        made / SIMULATED, "The next `motekey sim --gateway` replaces this whole folder.\n"
    )
    _check_replaceable(final)
    if final.exists():
        final.rename(scratch / "earlier")
    made.rename(final)


def written(scratch: Path, events: Iterable[Event], gateway: SimulatedGateway) -> Iterator[Event]:
    """Passes the events on, and has written FILES when they end."""
    with writing.text_stream(scratch / LOG) as log:
        for event in events:
            if type(event) is Notice:
                log.write(f"{format_seconds(event.time_ns)}\t{printable(event.text)}\n")
            yield event
    with writing.text_stream(scratch / MESSAGES) as lines:
        lines.writelines(json.dumps(message) + "\n" for message in gateway.messages())
