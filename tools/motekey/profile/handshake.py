"""Profiles both nodes of a handshake, over the time that `motekey sim` charges to it."""

from collections.abc import Mapping
from dataclasses import dataclass

from motekey.common import toolchain
from motekey.common.errors import MotekeyError
from motekey.emulator import Network, Node, Room
from motekey.emulator.profile import Cost
from motekey.sim import plan, scenario
from motekey.sim.record import OK, SECOND, parse_mark
from motekey.sim.run import PATIENCE_S

SCENARIO = toolchain.ROOT / "cooja_sims" / "pair.csc"


@dataclass(frozen=True)
class Party:
    role: str
    cycles: int  # awake, by the meter
    costs: list[Cost]


class _Watch:
    """A node's profile and its meter, which run and pause together."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._profile = node.start_profile()
        self._profile.record(False)
        self._since: int | None = None
        self._cycles = 0

    def record(self, on: bool) -> None:
        now = self._node.meter.awake_cycles
        if self._since is not None:
            self._cycles += now - self._since
        self._since = now if on else None
        self._profile.record(on)

    def finish(self, role: str) -> Party:
        self.record(False)
        return Party(role, self._cycles, self._profile.costs())


def _follow(network: Network, watches: Mapping[int, _Watch]) -> list[Party]:
    roles: dict[int, str] = {}
    ended = set()
    for line in network.lines(PATIENCE_S):
        mark = parse_mark(line.data.decode(errors="replace"))
        if mark is None:
            continue
        if mark.peer is None:
            if not roles:  # work done ahead
                watches[line.node].record(mark.starts)
        elif mark.starts:
            if not roles:
                roles = {line.node: "initiator", mark.peer: "responder"}
                for watch in watches.values():
                    watch.record(True)
        elif mark.outcome != OK:
            raise MotekeyError(f"the handshake failed on node {line.node}: {mark.outcome}")
        else:
            ended.add(line.node)
            if ended == roles.keys():
                return [watches[node].finish(role) for node, role in roles.items()]
    raise MotekeyError(f"the two nodes made no key in {PATIENCE_S} simulated seconds")


def profile(options: plan.Options) -> list[Party]:
    """The initiator and the responder of the scenario's first handshake."""
    run = plan.prepare(scenario.read(SCENARIO), options)
    # Without drift, the meter's time is the processor's own count of cycles.
    network = Network(run.scenario.medium, run.seed % 2**64, room=Room(drift_ppm=0))
    for node in run.nodes:
        network.add(node.id, node.image.path, node.position, node.eeprom, node.start_ns / SECOND)
    return _follow(network, {number: _Watch(node) for number, node in network.nodes.items()})
