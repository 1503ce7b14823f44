"""--live: a run at the pace of the clock, whose sink's port is left to the user's own gateway."""

import os
import shlex
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from motekey.authority import folder as authority_folder
from motekey.authority.core import Authority, Request
from motekey.common import files, staging
from motekey.common.errors import MotekeyError
from motekey.common.terminal import say
from motekey.formats import identity
from motekey.gateway import folder as gateway_folder
from motekey.gateway.credentials import Credentials, Roster
from motekey.sim import live_port, outputs, run
from motekey.sim.gateway_results import is_keyed
from motekey.sim.plan import Plan
from motekey.sim.record import SECOND, Event, Line
from motekey.sim.results import Results

FOLDER = "live"
_CA, _GATEWAY, _PORT = "ca", "gateway", "port"
_ENDINGS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_OURS = "[INFO: motekey   ] "


def _check_same(kept: Path, wanted: Authority) -> None:
    network = authority_folder.read_network(kept)
    if not network.simulated:
        raise MotekeyError(f"{kept} is a real authority, not a simulation's: give another --out")
    if network != wanted.network:
        raise MotekeyError(
            f"{kept} is of a run with --suite {network.suite} --method {network.method}"
            f" --addresses {network.addresses}: give those, or another --out"
        )


def provisioned(plan: Plan, home: Path) -> Plan:
    """With the EEPROMs that the folder's authority would flash today.

    So each has a seed that no earlier run had, and the gateway has never seen its boot ids.
    """
    if not (home / _CA / authority_folder.KEY).exists():
        authority_folder.save_new(home / _CA, plan.authority)
    _check_same(home / _CA, plan.authority)
    with authority_folder.editing(home / _CA) as authority:
        known = authority.ledger.nodes()
        authority.provision([Request(node.id) for node in plan.nodes if node.id not in known])
        valid = {entry.node for entry in authority.ledger.valid()}
        # A revoked node is still out there, with an identity whose key the authority has wiped.
        stores = {
            node.id: authority.image(node.id)
            if node.id in valid
            else authority.image_of(plan.authority.identity(node.id))
            for node in plan.nodes
        }
        credentials = Credentials.of(authority)
    gateway_folder.create(home / _GATEWAY, credentials, Roster.of(authority.ledger))
    cut = identity.STORE_BYTES
    nodes = [replace(n, eeprom=stores[n.id][:cut] + n.eeprom[cut:]) for n in plan.nodes]
    return replace(plan, nodes=nodes, revoked_earlier=sorted(stores.keys() - valid))


class _Attended(run.Goal):
    """Shows what the applications print, until the user ends the run."""

    def __init__(self) -> None:
        self._is_ended = False

    def see(self, event: Event) -> None:
        if isinstance(event, Line) and (not event.text.startswith(_OURS) or is_keyed(event.text)):
            say(f"{event.time_ns / SECOND:.1f} s, node {event.node}: {event.text}")

    def is_abandoned(self) -> bool:
        return self._is_ended

    @contextmanager
    def ended_by_signals(self) -> Iterator[None]:
        """The first ends the run in good order. A second does what it would have."""
        before = {number: signal.getsignal(number) for number in _ENDINGS}

        def restore() -> None:
            for number, handler in before.items():
                signal.signal(number, handler)

        def end(*_: object) -> None:
            self._is_ended = True
            restore()

        for number in _ENDINGS:
            if number != signal.SIGHUP or before[number] != signal.SIG_IGN:  # as under nohup
                signal.signal(number, end)
        try:
            yield
        finally:
            restore()


def _invite(home: Path) -> None:
    ca, folder, port = (shlex.quote(os.fspath(home / name)) for name in (_CA, _GATEWAY, _PORT))
    say("The network runs at the pace of the clock. Ctrl-C ends it, and writes its results.")
    say("In another terminal, from this folder, start its gateway:")
    say(f"    motekey gateway --folder {folder} --port {port}")
    say(f"Give `send`, `status` and `deliver` that --folder, and `revoke` and `deliver` --ca {ca}.")


def simulate(plan: Plan, out: Path) -> Results:
    if own := [mote.id for mote in plan.scenario.motes if mote.eeprom]:
        raise MotekeyError(
            f"--live gives each mote a new EEPROM, or its messages would pass for an earlier run's,"
            f" but mote {own[0]} has its own: take its <eeprom> out of the scenario"
        )
    home, goal = out / FOLDER, _Attended()
    staging.check(out, outputs.FILES)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(home, f"another live simulation is running in {out}"):
        plan = provisioned(plan, home)
        with (
            live_port.opened(home / _PORT, partial(say, stderr=True)) as port,
            goal.ended_by_signals(),
        ):
            _invite(home)
            return run.simulate(plan, out, goal, holder=port)
