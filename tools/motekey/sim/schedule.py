"""--start, --stop and --input: what is done to nodes during a run, and whether it can be."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from motekey.common.errors import MotekeyError
from motekey.sim.record import SECOND

Moment = tuple[int, int]  # time, node

_CONSOLE_QUEUE = 4096  # bytes that can wait for a mote's UART
BYTE_NS = 10 * SECOND / 115200


@dataclass(frozen=True, order=True)
class Switch:
    time_ns: int
    node: int
    on: bool


@dataclass(frozen=True)
class Input:
    time_ns: int
    node: int
    data: bytes  # with its line ending


def _refusal(option: str, time_ns: int, node: int, cause: str) -> MotekeyError:
    return MotekeyError(f"{option} {node}@{time_ns / SECOND:.10g}: {cause}")


def switches(starts: Iterable[Moment], stops: Iterable[Moment]) -> list[Switch]:
    """In order of time. Each node's must take turns."""
    found = sorted([*(Switch(*at, True) for at in starts), *(Switch(*at, False) for at in stops)])
    latest: dict[int, Switch] = {}
    for switch in found:
        last, latest[switch.node] = latest.get(switch.node), switch
        if last is None:
            continue
        if last.time_ns == switch.time_ns:
            cause = f"mote {switch.node} is also stopped then; --reboot cuts power for an instant"
        elif last.on == switch.on:
            state = "on" if last.on else "off"
            cause = f"mote {switch.node} is already {state}, since {last.time_ns / SECOND:.10g} s"
        else:
            continue
        raise _refusal("--start" if switch.on else "--stop", switch.time_ns, switch.node, cause)
    return found


def late_starts(ordered: Sequence[Switch]) -> dict[int, int]:
    """The nodes whose first switch is a start, and its time."""
    first = {switch.node: switch for switch in reversed(ordered)}
    return {node: switch.time_ns for node, switch in first.items() if switch.on}


def refuse_while_off(option: str, moments: Iterable[Moment], ordered: Sequence[Switch]) -> None:
    late = late_starts(ordered)
    for time_ns, node in moments:
        past = [s.on for s in ordered if s.node == node and s.time_ns <= time_ns]
        if not (past[-1] if past else node not in late):
            raise _refusal(option, time_ns, node, f"mote {node} is off then")


def inputs(given: Iterable[tuple[int, float, str]]) -> list[Input]:
    """In order of time, and otherwise as given. `given` holds nodes, seconds and texts."""
    # Bytes of the command line that are not UTF-8 are typed as they came.
    lines = (
        Input(round(seconds * SECOND), node, text.encode(errors="surrogateescape") + b"\n")
        for node, seconds, text in given
    )
    found = sorted(lines, key=lambda line: line.time_ns)
    busy_until_ns: dict[int, float] = {}
    for line in found:
        begins_ns = max(line.time_ns, busy_until_ns.get(line.node, 0))
        busy_until_ns[line.node] = begins_ns + len(line.data) * BYTE_NS
        if (begins_ns - line.time_ns) / BYTE_NS + len(line.data) > _CONSOLE_QUEUE:
            cause = f"more than {_CONSOLE_QUEUE} bytes would wait for the console; spread them out"
            raise _refusal("--input", line.time_ns, line.node, cause)
    return found
