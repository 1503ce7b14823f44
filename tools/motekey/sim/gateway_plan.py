"""--gateway, --send and --live: what the gateway is to do in a run, and whether it can."""

from collections.abc import Sequence
from dataclasses import dataclass

from motekey.common.errors import MotekeyError
from motekey.elf import Image
from motekey.gateway.outcomes import MAX_PAYLOAD
from motekey.sim.record import SECOND

NAME = "gateway"  # in place of a node's id
START, STOP, REBOOT, SEND = "start", "stop", "reboot", "send"

_SINKS_ANSWER = b"down sink="  # unlike a symbol, a stripped image has it too


@dataclass(frozen=True)
class Step:
    time_ns: int
    kind: str
    node: int = 0  # these two are a command's
    payload: bytes = b""

    def __str__(self) -> str:
        return f"--{self.kind} {self.node or NAME}@{self.time_ns / SECOND:.10g}"


def is_in(image: Image) -> bool:
    """Whether the image's application uses mk_gateway.h."""
    return _SINKS_ANSWER in image.flash


def starts_late(ordered: Sequence[Step]) -> bool:
    return next((step.kind for step in ordered if step.kind in (START, STOP)), STOP) == START


def steps(
    moves: Sequence[tuple[str, float]], sends: Sequence[tuple[int, float, str]], end_s: float
) -> list[Step]:
    """In order of time. At one instant, commands come last, as they were given."""
    for kind, seconds in moves:
        if not 0 <= seconds < end_s:
            raise MotekeyError(f"--{kind} {NAME}@{seconds:g}: the run is from 0 to {end_s:.10g} s")
    found = [Step(round(seconds * SECOND), kind) for kind, seconds in moves]
    for node, seconds, text in sends:
        # Bytes of the command line that are not UTF-8 are sent as they came.
        payload = text.encode(errors="surrogateescape")
        found.append(Step(round(seconds * SECOND), SEND, node, payload))
    found.sort(key=lambda step: step.time_ns)
    is_on, moved_ns = not starts_late(found), -1
    for step in found:
        if len(step.payload) > MAX_PAYLOAD:
            size = len(step.payload)
            raise MotekeyError(f"{step}: a command has at most {MAX_PAYLOAD} bytes, not {size}")
        if step.kind != SEND and step.time_ns == moved_ns:
            raise MotekeyError(f"{step}: the gateway is also started, stopped or rebooted then")
        if is_on == (step.kind == START):
            raise MotekeyError(f"{step}: the gateway is {'on' if is_on else 'off'} then")
        if step.kind != SEND:
            is_on, moved_ns = step.kind != STOP, step.time_ns
    return found
