"""Runs a scenario from Python, and acts on it midway. See docs/guide/python.md.

The names in __all__, and the public methods of Simulation, are the only ones in this package that
stay the same from one release to the next.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from motekey import baselines
from motekey.common.errors import MotekeyError
from motekey.emulator.room import DEFAULT_DRIFT_PPM
from motekey.sim import builtin, gateway_plan, outputs, plan, scenario
from motekey.sim.buttons import CLICK_S
from motekey.sim.gateway import SimulatedGateway
from motekey.sim.noise import read as read_noise
from motekey.sim.record import SECOND, Event, Line
from motekey.sim.recorder import Recording
from motekey.sim.results import Results
from motekey.sim.schedule import Input, Switch

__all__ = ["MotekeyError", "Simulation"]


class Simulation:
    """A network on the built-in engine. Its time passes only in `run_until`.

    The arguments are those of `motekey sim`. A call that is refused changes nothing.
    """

    def __init__(
        self,
        file: str | PathLike[str],
        *,
        app: str | None = None,
        seed: int | None = None,
        security: str = baselines.MOTEKEY,
        suite: str = "",
        addresses: str | None = None,
        defines: Mapping[str, int | str] | None = None,
        sent_pattern: str | None = None,
        received_pattern: str | None = None,
        sink: int | None = None,
        noise: str | PathLike[str] = "quiet",
        drift: float = DEFAULT_DRIFT_PPM,
        gateway: bool = False,
    ) -> None:
        options = plan.Options(
            app=app,
            seed=seed,
            security=security,
            suite=suite,
            addresses=addresses,
            defines=[f"{name}={value}" for name, value in (defines or {}).items()],
            sent_pattern=sent_pattern,
            received_pattern=received_pattern,
            sink=sink,
            noise=read_noise(noise if isinstance(noise, str) else Path(noise)),
            drift_ppm=float(drift),
            gateway=gateway,
            duration_s=scenario.MAX_DURATION_S,
        )
        read = scenario.read(Path(file))
        if read.round_s:
            raise MotekeyError(f"{file}: its motes move, which only `motekey sim` follows")
        self._results = Results(plan.prepare(read, options))
        host = builtin.Network(self._results.plan)
        self._gateway = SimulatedGateway(self._results.plan, None) if gateway else None
        self._recording: Recording | None = Recording(host, self._results.plan, self._gateway)
        self._console: list[dict[str, Any]] = []

    def run_until(self, seconds: float) -> list[dict[str, Any]]:
        """Runs to that time, and gives the lines that the nodes printed on the way."""
        recording = self._live()
        now_s, most_s = recording.now_ns / SECOND, scenario.MAX_DURATION_S
        if not now_s <= seconds <= most_s:
            raise MotekeyError(f"cannot run until {seconds} s: give from {now_s:.10g} to {most_s}")
        before = len(self._console)
        self._take(recording.until(round(seconds * SECOND)))
        return self._console[before:]

    def stop(self, node: int | Literal["gateway"]) -> None:
        """Switches a node off. It keeps its EEPROM, and the gateway its database."""
        if node == "gateway":
            self._move_gateway(gateway_plan.STOP)
        else:
            self._switch(node, on=False)

    def start(self, node: int | Literal["gateway"]) -> None:
        """Switches on a node that was stopped, or the gateway."""
        if node == "gateway":
            self._move_gateway(gateway_plan.START)
        else:
            self._switch(node, on=True)

    def send(self, node: int, text: str) -> None:
        """Has the gateway send a command."""
        old, now_s = self._results.plan.options, self._live().now_ns / SECOND
        self._direct_gateway(replace(old, sends=[*old.sends, (node, now_s, text)]))

    def messages(self) -> list[dict[str, Any]]:
        """Those that the gateway has stored so far."""
        return list(self._own_gateway().messages())

    def connect(self, node: int) -> None:
        """Connects a node's console ahead of the first line, which otherwise does it."""
        recording, known = self._live(), self._results.plan
        if node not in known.neighbours:
            raise MotekeyError(f"the scenario has no mote {node!r}")
        self._take(recording.act(known, Input(recording.now_ns, node, b"")))

    def press(self, node: int, seconds: float = CLICK_S) -> None:
        """Holds a node's button down, from now on and for that long."""
        recording, old = self._live(), self._results.plan
        self._expect(node, on=True)
        now_s = recording.now_ns / SECOND
        presses = [*old.options.presses, (node, now_s, now_s + seconds)]
        new = plan.rescheduled(old, replace(old.options, presses=presses))
        self._results.follow(new)
        down, up = [move for move in new.buttons if move.node == node][-2:]
        recording.later(up)
        self._take(recording.act(new, down))

    def input(self, node: int, text: str) -> None:
        """Types a line at a node's console."""
        recording, old = self._live(), self._results.plan
        self._expect(node, on=True)
        typed = [*old.options.inputs, (node, recording.now_ns / SECOND, text)]
        new = plan.rescheduled(old, replace(old.options, inputs=typed))
        self._results.follow(new)
        self._take(recording.act(new, new.inputs[-1]))

    def finish(self) -> dict[str, Any]:
        """Ends the run. Gives `summary`, and the rows of `nodes`, `handshakes` and `console`."""
        recording = self._live()
        if not recording.now_ns:
            raise MotekeyError("no time has passed: call run_until first")
        self._take(recording.end())
        self._recording = None
        return {
            "summary": self._results.summary(),
            "nodes": self._results.nodes(),
            "handshakes": outputs.handshakes(self._results),
            "console": self._console,
        }

    def _live(self) -> Recording:
        if self._recording is None:
            raise MotekeyError("this simulation has ended")
        return self._recording

    def _take(self, events: Iterable[Event]) -> None:
        # A crash or an interruption leaves a step half done, and so ends the run.
        recording, self._recording = self._recording, None
        for event in events:
            self._results.add(event)
            if isinstance(event, Line):
                row = {"time_s": event.time_ns / SECOND, "node": event.node, "text": event.text}
                self._console.append(row)
        self._recording = recording

    def _own_gateway(self) -> SimulatedGateway:
        if self._gateway is None:
            raise MotekeyError("this simulation has no gateway: give gateway=True")
        return self._gateway

    def _move_gateway(self, kind: str) -> None:
        old, move = self._results.plan.options, (kind, self._live().now_ns / SECOND)
        self._own_gateway()
        is_on = not old.gateway_moves or old.gateway_moves[-1][0] == gateway_plan.START
        if is_on == (kind == gateway_plan.START):
            raise MotekeyError(f"the gateway is {'on' if is_on else 'off'}")
        self._direct_gateway(replace(old, gateway_moves=[*old.gateway_moves, move]))

    def _direct_gateway(self, options: plan.Options) -> None:
        gateway, new = self._own_gateway(), plan.rescheduled(self._results.plan, options)
        (step,) = Counter(new.gateway_steps) - Counter(self._results.plan.gateway_steps)
        self._results.follow(new)
        gateway.later(step)

    def _expect(self, node: int, on: bool) -> None:
        if node not in self._results.plan.neighbours:
            raise MotekeyError(f"the scenario has no mote {node!r}")
        if (node in self._results.plan.running(self._live().now_ns)) != on:
            raise MotekeyError(f"mote {node} is {'off' if on else 'on'}")

    def _switch(self, node: int, on: bool) -> None:
        recording, old = self._live(), self._results.plan
        if on and node in old.neighbours and node not in old.stopped:
            raise MotekeyError(f"mote {node} was not stopped")
        self._expect(node, on=not on)
        moment = node, recording.now_ns / SECOND
        if on:
            options = replace(old.options, starts=[*old.options.starts, moment])
        else:
            options = replace(old.options, stops=[*old.options.stops, moment])
        new = plan.rescheduled(old, options)
        self._results.follow(new)
        self._take(recording.act(new, Switch(recording.now_ns, node, on)))
