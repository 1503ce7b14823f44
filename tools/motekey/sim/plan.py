"""Settles everything about a run before an engine starts it: images, keys, times."""

import os
import random
import re
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from motekey import baselines, build
from motekey.authority.core import Authority
from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.elf import Image
from motekey.emulator import Currents
from motekey.emulator.media import DirectedGraph
from motekey.emulator.room import DEFAULT_DRIFT_PPM, QUIET, Noise, Room
from motekey.formats import identity
from motekey.gateway.credentials import Credentials, Roster
from motekey.sim import (
    defines,
    gateway_plan,
    outsiders,
    patterns,
    revocations,
    schedule,
    sensors,
    type_settings,
)
from motekey.sim.buttons import Button, button_moves
from motekey.sim.record import SECOND
from motekey.sim.scenario import MAX_DURATION_S, MAX_SEED, MIN_SEED, Mote, MoteType, Scenario

# In a mote type's <commands>: a variable or another makefile, which could change the program.
_MAKE_SETTING = re.compile(r"(?<!\S)(?!TARGET=|BOARD=|WERROR=)(\w+(?=\+?=)|-f\b)")


@dataclass(frozen=True)
class Options:
    """What the command line adds to a scenario."""

    app: str | None = None
    security: str = baselines.MOTEKEY  # a baseline leaves the next three empty
    suite: str = ""  # if empty, each mote type's; a plan's options spell out what all share
    method: int | None = None  # the suite's default, which a plan's own options spell out
    credentials: str = ""  # as for the suite
    addresses: str | None = None  # by default the mote types'
    always_on: bool = False  # builds the firmware without low-power listening
    sent_pattern: str | None = None  # these two replace the patterns of collect and ping
    received_pattern: str | None = None
    sink: int | None = None  # by default node 1 for collect, and otherwise none
    duration_s: float | None = None
    seed: int | None = None
    engine: str = "builtin"
    reboots: Sequence[tuple[int, float]] = ()  # node, seconds
    revocations: Sequence[tuple[int, float]] = ()  # the same
    starts: Sequence[tuple[int, float]] = ()
    stops: Sequence[tuple[int, float]] = ()
    inputs: Sequence[tuple[int, float, str]] = ()  # node, seconds, a line without its ending
    presses: Sequence[tuple[int, float, float | None]] = ()  # node, from and to in seconds
    mains: Sequence[int] = ()
    defines: Sequence[str] = ()  # NAME=VALUE
    sensors: Path | None = None
    jams: Sequence[tuple[int, float, float | None]] = ()  # node, from and to in seconds
    floods: Sequence[tuple[int, float, float | None]] = ()
    replays: Sequence[tuple[int, float, float | None]] = ()
    currents: Currents = field(default_factory=Currents.load)
    loss: float | None = None  # replaces the medium's 1 - success_ratio_tx
    noise: Noise = QUIET
    drift_ppm: float = DEFAULT_DRIFT_PPM
    gateway: bool = False  # the next two imply it, and a plan's own options spell that out
    sends: Sequence[tuple[int, float, str]] = ()  # node, seconds, a command
    gateway_moves: Sequence[tuple[str, float]] = ()  # start, stop or reboot; seconds
    live: bool = False  # the gateway is the user's own process

    @property
    def keying(self) -> type_settings.Keying:
        return type_settings.Keying(self.suite, self.method, self.credentials)


@dataclass(frozen=True)
class Node:
    id: int
    position: tuple[float, float, float]
    program: str  # its name, for people
    image: Image
    start_ns: int  # when it is first switched on, unless a stop comes sooner
    eeprom: bytes = field(repr=False)


@dataclass(frozen=True)
class Plan:
    scenario: Scenario
    options: Options
    seed: int
    duration_ns: int | None  # None: until the network settles
    nodes: Sequence[Node]
    neighbours: Mapping[int, Sequence[int]]  # the links; if nodes move, those at the end
    reboots: Sequence[tuple[int, int]]  # time, node; in order
    authority: Authority = field(repr=False, compare=False)
    lists: Sequence[revocations.Revocation] = ()  # in order
    switches: Sequence[schedule.Switch] = ()  # in order
    inputs: Sequence[schedule.Input] = ()  # in order
    levels: Sequence[sensors.Level] = ()  # in order
    attacks: Sequence[outsiders.Attack] = ()
    gateway_steps: Sequence[gateway_plan.Step] = ()  # in order
    gateway_identity: tuple[Credentials, Roster] | None = field(default=None, repr=False)
    revoked_earlier: Sequence[int] = ()  # by the user, in a live run's authority

    @property
    def has_gateway(self) -> bool:
        return self.options.gateway or self.options.live

    @property
    def mains(self) -> set[int]:
        """A gateway's sink has the PC's power, and its radio never sleeps."""
        return set(self.options.mains) | ({identity.SINK} if self.has_gateway else set())

    @property
    def currents(self) -> Currents:
        return self.options.currents

    @property
    def buttons(self) -> Sequence[Button]:
        return button_moves(self.options.presses)

    @property
    def is_baseline(self) -> bool:
        return self.options.security != baselines.MOTEKEY

    @property
    def addresses(self) -> str:
        return self.options.addresses or identity.MOTEKEY_ADDRESSES

    @property
    def room(self) -> Room:
        return Room(self.options.noise, self.options.drift_ppm)

    def running(self, time_ns: int) -> set[int]:
        """The nodes that are on at a time, once all that is due then has been done."""
        is_on = {node.id: node.start_ns <= time_ns for node in self.nodes}
        is_on.update((s.node, s.on) for s in self.switches if s.time_ns <= time_ns)
        return {node for node, on in is_on.items() if on}

    @property
    def stopped(self) -> set[int]:
        """The nodes that the run switches off for good."""
        return {node for node, on in {s.node: s.on for s in self.switches}.items() if not on}

    @property
    def last_change_ns(self) -> int:
        """The time of the last thing that is done to the network."""
        return max(
            (
                *(node.start_ns for node in self.nodes),
                *(time for time, _ in self.reboots),
                *(revocation.time_ns for revocation in self.lists),
                *(switch.time_ns for switch in self.switches),
                *(line.time_ns for line in self.inputs),
                *(step.time_ns for step in self.gateway_steps),
                *(move.time_ns for move in self.buttons),
                *(attack.to_ns or attack.from_ns for attack in self.attacks),
            )
        )


def _duration_ns(scenario: Scenario, options: Options) -> int | None:
    if options.live and options.duration_s is None:
        return None
    seconds = scenario.timeout_s if options.duration_s is None else options.duration_s
    if seconds is None:
        return None if scenario.round_s is None else round(scenario.round_s * SECOND)
    if not 0.001 <= seconds <= MAX_DURATION_S:
        source = "the script's TIMEOUT" if options.duration_s is None else "--duration"
        advice = "; give --duration" if options.duration_s is None else ""
        raise MotekeyError(
            f"{source} is {seconds:g} s; a run lasts from 0.001 to {MAX_DURATION_S} s (30 days)"
            + advice
        )
    return round(seconds * SECOND)


def _moments(
    option: str, given: Sequence[tuple[int, float]], scenario: Scenario, duration_ns: int | None
) -> list[tuple[int, int]]:
    ids = {mote.id for mote in scenario.motes}
    end_s = duration_ns / SECOND if duration_ns else MAX_DURATION_S
    for node, seconds in given:
        if node not in ids:
            raise MotekeyError(f"{option} {node}@{seconds:g}: the scenario has no mote {node}")
        if not 0 <= seconds < end_s:
            raise MotekeyError(f"{option} {node}@{seconds:g}: the run is from 0 to {end_s:.10g} s")
    return sorted({(round(seconds * SECOND), node) for node, seconds in given})


def _to_revoke(
    scenario: Scenario, options: Options, duration_ns: int | None
) -> list[tuple[int, int]]:
    wanted = _moments("--revoke", options.revocations, scenario, duration_ns)
    nodes, sink = [node for _, node in wanted], identity.SINK
    if wanted and options.credentials != "certificate":
        raise MotekeyError("--revoke needs certificates: a kid has no serial")
    if wanted and not options.suite:
        raise MotekeyError("--revoke needs one authority, and so one suite: give --suite")
    if wanted and (sink in nodes or all(mote.id != sink for mote in scenario.motes)):
        raise MotekeyError(f"--revoke delivers through mote {sink}, which must exist and stay")
    if twice := [node for node in nodes if nodes.count(node) > 1]:
        raise MotekeyError(f"--revoke names mote {twice[0]} more than once")
    return wanted


def _scheduled(
    scenario: Scenario, options: Options, duration_ns: int | None
) -> tuple[list[schedule.Switch], list[schedule.Input]]:
    switches = schedule.switches(
        _moments("--start", options.starts, scenario, duration_ns),
        _moments("--stop", options.stops, scenario, duration_ns),
    )
    typed = [(node, seconds) for node, seconds, _ in options.inputs]
    pressed = [(node, seconds) for node, seconds, _ in options.presses]
    for option, given in ("--reboot", options.reboots), ("--input", typed), ("--press", pressed):
        schedule.refuse_while_off(option, _moments(option, given, scenario, duration_ns), switches)
    button_moves(options.presses)  # checks them
    if unknown := sorted(set(options.mains) - {mote.id for mote in scenario.motes}):
        raise MotekeyError(f"--mains {unknown[0]}: the scenario has no mote {unknown[0]}")
    return switches, schedule.inputs(options.inputs)


def _check_gateway(scenario: Scenario, options: Options) -> None:
    option = "--live" if options.live else "--gateway"
    if options.live and (options.gateway or options.revocations):
        raise MotekeyError(
            "--live leaves the sink's port to `motekey gateway`: use that, `send` and `deliver`"
            " in place of --gateway, --send, --revoke and gateway@SECONDS"
        )
    if options.live and (options.sent_pattern or options.received_pattern):
        raise MotekeyError("--live measures no delivery: give the patterns to a run with --gateway")
    if options.security != baselines.MOTEKEY:
        raise MotekeyError(f"{option} needs --security motekey: a baseline has no certificates")
    if options.credentials != "certificate":
        raise MotekeyError(f"{option} needs certificates: the gateway knows no node by a kid")
    if not options.suite:
        raise MotekeyError(f"{option} needs one authority, and so one suite: give --suite")
    if all(mote.id != identity.SINK for mote in scenario.motes):
        raise MotekeyError(
            f"{option} needs mote {identity.SINK}, the sink, which the scenario lacks"
        )


def _gateway_steps(
    scenario: Scenario, options: Options, duration_ns: int | None
) -> list[gateway_plan.Step]:
    _moments(
        "--send", [(node, seconds) for node, seconds, _ in options.sends], scenario, duration_ns
    )
    end_s = duration_ns / SECOND if duration_ns else MAX_DURATION_S
    return gateway_plan.steps(options.gateway_moves, options.sends, end_s)


def rescheduled(plan: Plan, options: Options) -> Plan:
    """The plan with the starts, stops, inputs and commands of `options`.

    Nothing may start late by them.
    """
    switches, inputs = _scheduled(plan.scenario, options, plan.duration_ns)
    steps = _gateway_steps(plan.scenario, options, plan.duration_ns)
    return replace(plan, options=options, switches=switches, inputs=inputs, gateway_steps=steps)


def _attacks(
    scenario: Scenario, options: Options, duration_ns: int | None
) -> list[outsiders.Attack]:
    end_s = duration_ns / SECOND if duration_ns else MAX_DURATION_S
    given = {
        outsiders.JAM: options.jams,
        outsiders.FLOOD: options.floods,
        outsiders.REPLAY: options.replays,
    }
    found = []
    for kind, spans in given.items():
        for node, from_s, to_s in spans:
            if options.engine != "builtin":
                raise MotekeyError(f"--{kind} needs --engine builtin: Cooja has no outsiders")
            if isinstance(scenario.medium, DirectedGraph):
                raise MotekeyError(f"--{kind} needs a medium of distances, not a directed graph")
            ((from_ns, _),) = _moments(f"--{kind}", [(node, from_s)], scenario, duration_ns)
            if to_s is not None and not from_s < to_s <= end_s:
                raise MotekeyError(
                    f"--{kind} {node}@{from_s:g}-{to_s:g}:"
                    f" it must end after it begins, and by {end_s:.10g} s"
                )
            # One that ends with the run leaves the network as settled as it was.
            to_ns = None if to_s is None or to_s == end_s else round(to_s * SECOND)
            found.append(outsiders.Attack(kind, node, from_ns, to_ns))
    return list(dict.fromkeys(found))


def _settings(options: Options) -> tuple[str, ...]:
    return defines.checked(options.defines, build.features(options.credentials, options.always_on))


def _check_defines(scenario: Scenario, options: Options) -> None:
    built = (mote.type.app or _has_source(scenario, mote.type) for mote in scenario.motes)
    if options.defines and options.app is None and not any(built):
        raise MotekeyError("--define would change nothing: no mote's image is built; give --app")


def _built(app: str | Path, options: Options) -> tuple[str, Image]:
    image = build.firmware(
        app,
        options.suite,
        _settings(options),
        security=options.security,
        from_scenario=options.app is None,
    )
    return excerpt(build.name_of(app)), Image(image)


def _from_source(scenario: Scenario, kind: MoteType, options: Options) -> tuple[str, Image]:
    """Cooja's <source>. Its <commands> are never run."""
    if settings := _MAKE_SETTING.findall(kind.commands):
        raise MotekeyError(
            f"its <commands> set {excerpt(', '.join(settings))}, but are not run:"
            " move that to the makefile or to --define"
        )
    program = _built(scenario.locate(kind.source or "").absolute(), options)
    if not kind.is_micaz:
        was = excerpt(kind.java_class.rpartition(".")[2])
        build.warn(f"warning: mote type '{kind.name}' is a {was}, and runs here as a MICAz")
    return program


def _has_source(scenario: Scenario, kind: MoteType) -> bool:
    """Whether the type is built from its <source>. A MICAz's <app> or <firmware> comes first."""
    if not kind.source or (kind.is_micaz and (kind.app or kind.firmware)):
        return False
    with suppress(MotekeyError):
        return kind.is_micaz or os.path.isfile(scenario.locate(kind.source))
    return False


def _program(scenario: Scenario, kind: MoteType, options: Options) -> tuple[str, Image]:
    where = f"{scenario.path}: mote type '{kind.name}'"
    advice = "--app collect would run that application on every mote"
    has_source = _has_source(scenario, kind)
    if not kind.is_micaz and not has_source:
        lost = f", and its source {excerpt(kind.source)} is not here" if kind.source else ""
        raise MotekeyError(f"{where} is not a MICAz but {excerpt(kind.java_class)}{lost}; {advice}")
    if kind.app and kind.firmware:
        raise MotekeyError(f"{where} has both <app> and <firmware>; keep one")
    try:
        if has_source:
            return _from_source(scenario, kind, options)
        if kind.app:
            # A name means apps/NAME; anything else is found from the scenario, not from here.
            is_name = kind.app in build.names()
            return _built(kind.app if is_name else scenario.locate(kind.app).resolve(), options)
        if not kind.firmware:
            raise MotekeyError(f"no image: it needs <app> or <firmware>; {advice}")
        path = scenario.locate(kind.firmware)
        if not path.is_file():
            raise MotekeyError(f"the firmware image {path} is missing")
        image = Image(path)
        if (security := baselines.security_of(image)) != options.security:
            raise MotekeyError(
                f"its image was not built for --security {options.security}:"
                f" give --security {security}, or --app to build another"
            )
        return excerpt(path.name), image
    except MotekeyError as error:
        raise MotekeyError(f"{where}: {error}") from None


def _start_ns(scenario: Scenario, seed: int, mote: Mote) -> int:
    """Each node has its own draw, so adding a mote does not move the others."""
    if mote.start_ns is not None:
        return mote.start_ns
    return int(
        random.Random(f"start {seed} {mote.id}").random() * scenario.max_start_delay_s * SECOND
    )


def with_loss(scenario: Scenario, loss: float) -> Scenario:
    """The scenario in which that share of frames reaches nobody, whatever the distance."""
    if not 0 <= loss <= 1:
        raise MotekeyError(f"--loss is a share from 0 to 1, such as 0.2, not {loss:g}")
    if isinstance(scenario.medium, DirectedGraph):
        if loss:
            raise MotekeyError("--loss does not apply to a directed graph: set each edge's <ratio>")
        return scenario
    return replace(scenario, medium=replace(scenario.medium, success_ratio_tx=round(1 - loss, 12)))


def _check_baseline(options: Options) -> None:
    if options.security not in baselines.SECURITIES:
        known = ", ".join(baselines.SECURITIES)
        raise MotekeyError(f"the security '{excerpt(options.security)}' is unknown: use {known}")
    for option, is_given in {
        "--suite": options.suite,
        "--method": options.method is not None,
        "--credentials": options.credentials,
        "--revoke": options.revocations,
    }.items():
        if is_given:
            raise MotekeyError(
                f"{option} needs --security motekey: a baseline has no handshakes or certificates"
            )


def _spelt_out(scenario: Scenario, options: Options) -> Options:
    """With the suite, the method and the credentials, as far as all the motes share them."""
    if options.security != baselines.MOTEKEY:
        _check_baseline(options)
        return options
    return replace(options, **type_settings.shared(scenario, options.keying)._asdict())


def keying_names(scenario: Scenario, options: Options) -> dict[str, Any]:
    """The suite, the method and the credentials, as results name them. None in a baseline."""
    if options.security != baselines.MOTEKEY:
        return dict.fromkeys(type_settings.Keying._fields)
    return type_settings.named(scenario, options.keying)


def _of_type(kind: MoteType, options: Options) -> Options:
    if options.security == baselines.MOTEKEY:
        options = replace(options, **type_settings.of(kind, options.keying)._asdict())
    return replace(options, always_on=options.always_on or kind.always_on)


def prepare(scenario: Scenario, options: Options) -> Plan:
    """Check the options against the scenario, build what it runs, and provision its nodes."""
    scheme = type_settings.addresses(scenario, options.addresses)
    options = replace(_spelt_out(scenario, options), addresses=scheme)
    if options.sends or options.gateway_moves:
        options = replace(options, gateway=True)
    if options.gateway or options.live:
        _check_gateway(scenario, options)
    if not MIN_SEED <= (options.seed or 0) <= MAX_SEED:
        raise MotekeyError(f"--seed must be from {MIN_SEED} to {MAX_SEED}")
    patterns.given(options.sent_pattern, options.received_pattern)
    if options.sink not in (None, *(mote.id for mote in scenario.motes)):
        raise MotekeyError(f"--sink {options.sink}: the scenario has no such mote")
    Room(options.noise, options.drift_ppm)  # checks the drift
    if options.loss is not None:
        scenario = with_loss(scenario, options.loss)
    duration_ns = _duration_ns(scenario, options)
    reboots = _moments("--reboot", options.reboots, scenario, duration_ns)
    to_revoke = _to_revoke(scenario, options, duration_ns)
    switches, inputs = _scheduled(scenario, options, duration_ns)
    attacks = _attacks(scenario, options, duration_ns)
    steps = _gateway_steps(scenario, options, duration_ns)
    ids = {mote.id for mote in scenario.motes}
    levels = sensors.read(options.sensors, ids) if options.sensors else []
    kinds = {
        kind: _of_type(kind, options) for kind in dict.fromkeys(m.type for m in scenario.motes)
    }
    for own in kinds.values():
        _settings(own)
    _check_defines(scenario, options)
    if options.app == "":
        raise MotekeyError("no application: --app is empty")
    if options.app is None:
        programs = {kind: _program(scenario, kind, own) for kind, own in kinds.items()}
    else:
        programs = {kind: _built(options.app, own) for kind, own in kinds.items()}
    if options.gateway or options.live:
        name, image = next(programs[m.type] for m in scenario.motes if m.id == identity.SINK)
        if not gateway_plan.is_in(image):
            raise MotekeyError(
                f"the sink runs {name}, which does not use mk_gateway.h, so a gateway would hear"
                " nothing: try --app valve"
            )

    seed = scenario.seed if options.seed is None else options.seed
    if seed is None:
        seed = secrets.randbits(31)
    neighbours = scenario.neighbours((duration_ns or 0) / SECOND)
    # A baseline's nodes are provisioned too, for their addresses and the key that they all share.
    keyings = {
        mote.id: kinds[mote.type].keying
        if options.security == baselines.MOTEKEY
        else type_settings.DEFAULT
        for mote in scenario.motes
    }
    authority, eeproms = type_settings.provision(scenario, keyings, neighbours, seed, scheme)
    for mote in scenario.motes:
        variables = identity.eemem_of(programs[mote.type][1])
        eeproms[mote.id] = mote.eeprom or eeproms[mote.id][: identity.STORE_BYTES] + variables
    nodes = [
        Node(m.id, m.position, *programs[m.type], _start_ns(scenario, seed, m), eeproms[m.id])
        for m in scenario.motes
    ]
    late = schedule.late_starts(switches)
    nodes = [replace(node, start_ns=late.get(node.id, node.start_ns)) for node in nodes]
    gateway_identity = None
    if options.gateway or options.live:
        authority.provision_gateway()
        gateway_identity = Credentials.of(authority), Roster.of(authority.ledger)
    lists = revocations.sign(authority, to_revoke)  # after the images, which must not hold them
    plan = Plan(scenario, options, seed, duration_ns, nodes, neighbours, reboots, authority, lists)
    plan = replace(plan, switches=switches, inputs=inputs, levels=levels, attacks=attacks)
    return replace(plan, gateway_steps=steps, gateway_identity=gateway_identity)
