"""Boils a record down to the figures that the tables and the report show."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from motekey.sim import links, outsiders
from motekey.sim.air import Air
from motekey.sim.delivery import Delivery
from motekey.sim.gateway_results import Exchange
from motekey.sim.handshakes import Handshake, Link, Tracker, figures, link
from motekey.sim.parts import parts
from motekey.sim.plan import Plan, keying_names
from motekey.sim.power import Outline
from motekey.sim.record import (
    FULL,
    OK,
    OUTSIDER,
    RESUMED,
    REVOKED,
    SECOND,
    End,
    Event,
    Frame,
    Line,
    Parked,
    Reboot,
    Sample,
    Table,
    is_ready,
    parse_keyed,
    parse_loss,
    parse_mark,
    parse_refusal,
)
from motekey.sim.revocations import Spread
from motekey.sim.spread import spread
from motekey.sim.standing import Standing
from motekey.sim.steady import Steady, Unknown, Watch
from motekey.sim.strays import Strays
from motekey.sim.type_settings import cannot_key

SUMMARY_VERSION = 1
CAUSES = ("cpu_mj", "radio_tx_mj", "radio_rx_mj", "other_mj")
CPU_STATES = ("cpu_awake_mj", "cpu_idle_mj", "cpu_asleep_mj")
_OPENING_LINES = 200
_SECURITY_ENABLED = 0x08  # in the first byte of an IEEE 802.15.4 frame


def _by_cause(counts: Counter[tuple[int, str]]) -> dict[str, int]:
    return dict(sorted(Counter(cause for _, cause in counts.elements()).items()))


def _links(plan: Plan) -> set[Link]:
    return {link(a, b) for a, peers in plan.neighbours.items() for b in peers}


class Results:
    """Takes a run's events one by one, and keeps only totals, handshakes and packets."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.links = _links(plan)
        self.frames: Counter[int] = Counter()
        self.secured_frames = 0
        self.air = Air()
        self.outsider_frames = 0
        self.opening_lines: list[Line] = []
        self.reboots: list[tuple[int, int]] = []  # time, node
        self.end = End(0, {}, {})
        self.spread = Spread(plan.lists, plan.neighbours, plan.revoked_earlier)
        self.delivery = Delivery.of(plan)
        self.exchange = Exchange(self.spread)
        self.power = Outline()
        self.refusals: Counter[tuple[int, str]] = Counter()  # by the node that refused, and cause
        self.turned_away: Counter[tuple[int, str]] = Counter()  # by the node that was, and cause
        self._limits: dict[int, int] = {}  # of links, by node
        self._standing = Standing()
        self._ready: set[int] = set()  # the nodes that have got as far as listening
        self._strays = Strays(plan)
        self._tracker = Tracker()
        self._watch = Watch(plan)
        self._final: Steady | Unknown | None = None

    def follow(self, plan: Plan) -> None:
        """Takes the plan with one more action, which is due now."""
        self.plan = plan
        self._watch.follow(plan)

    def _add_frame(self, frame: Frame) -> None:
        self._strays.hear(frame)
        if frame.node == OUTSIDER:
            self.outsider_frames += 1
        else:
            self.frames[frame.node] += 1
            self.air.add(frame.data)
            self.secured_frames += bool(frame.data and frame.data[0] & _SECURITY_ENABLED)

    def add(self, event: Event) -> None:
        if isinstance(event, Frame):  # as nearly all are
            self._add_frame(event)
            return
        self.delivery.add(event)
        self.power.add(event)
        if self.plan.has_gateway:
            self.exchange.add(event)
        match event:
            case Line():
                if len(self.opening_lines) < _OPENING_LINES:
                    self.opening_lines.append(event)
                if is_ready(event.text):
                    self._ready.add(event.node)
                if event.meters and (mark := parse_mark(event.text)):
                    self._tracker.mark(event.time_ns, event.node, mark, event.meters)
                    self._watch.work(event.time_ns, event.node, mark)
                elif event.meters and (peer := parse_keyed(event.text)):
                    self._tracker.confirm(event.time_ns, event.node, peer, event.meters)
                    self._standing.confirm(event.time_ns, event.node, peer)
                elif loss := parse_loss(event.text):
                    self._standing.lose(event.node, *loss)
                    self._watch.loss(event.time_ns, event.node, *loss)
                    if loss[1] == REVOKED:
                        self.spread.link_ended(event.time_ns, event.node, loss[0])
                        if self.plan.options.live:  # where the user revokes
                            self.spread.revoked.add(loss[0])
                elif refusal := parse_refusal(event.text):
                    refused, cause = refusal
                    (self.refusals if refused else self.turned_away)[event.node, cause] += 1
                else:
                    self._strays.read(event)
                    self.spread.line(event.time_ns, event.node, event.text)
            case Reboot():
                if not event.stays_off:
                    self.reboots.append((event.time_ns, event.node))
                self._watch.reboot(event.node)
                self._standing.reboot(event.node)
                self._tracker.reboot(event.time_ns, event.node, event.meters)
            case Table(node, limit):
                self._limits[node] = limit
            case Parked(time_ns, node, meter):
                self._tracker.parked(time_ns, node, {node: meter})
            case Sample():
                self._watch.sample(event)
            case End():
                if self.plan.options.live:  # only now is it known where moving nodes end up
                    neighbours = self.plan.scenario.neighbours(event.time_ns / SECOND)
                    self.plan = replace(self.plan, neighbours=neighbours)
                    self.links = _links(self.plan)
                self.end = event
                self._tracker.finish(event.time_ns, event.meters)
                self._final = self.steady()

    @property
    def handshakes(self) -> list[Handshake]:
        return self._tracker.done

    @property
    def keyed(self) -> dict[Link, int]:
        """The links that have a key, and since when."""
        return self._standing.keyed

    @property
    def resting(self) -> dict[Link, int]:
        """The links that were evicted and can be resumed, and when each was first keyed."""
        gone = self.spread.revoked | self.plan.stopped
        return {pair: t for pair, t in self._standing.resting.items() if gone.isdisjoint(pair)}

    @property
    def usable(self) -> dict[Link, int]:
        """Both of those."""
        return self.keyed | self.resting

    @property
    def full_tables(self) -> set[int]:
        return self._standing.full(self._limits)

    def _keyless(self) -> set[Link]:
        gone = self.spread.revoked | self.plan.stopped
        keyless = set() if self.plan.is_baseline else self.links - self.usable.keys()
        return set(filter(gone.isdisjoint, keyless))

    @property
    def spared(self) -> set[Link]:
        """The links that rightly go without a key, since the table of one end is full."""
        full = self.full_tables
        return {pair for pair in self._keyless() if not full.isdisjoint(pair)} if full else set()

    @property
    def unkeyed(self) -> list[Link]:
        """The links that should have a key and lack it: none of a node that is revoked or off."""
        return sorted(self._keyless() - self.spared)

    @property
    def latencies_s(self) -> list[float]:
        good = (h for h in self.handshakes if h.outcome == OK and h.kind == FULL)
        return [h.latency_ns / SECOND for h in good]

    def steady(self) -> Steady | Unknown:
        """What the run so far says of the settled network's currents."""
        return self._final or self._watch.estimate(
            self.links - self.spared, self.usable, self.handshakes
        )

    def steady_ua(self) -> Mapping[int, float]:
        found = self.steady()
        return found.microamps if isinstance(found, Steady) else {}

    def battery_days(self) -> dict[int, float]:
        lasts = self.plan.currents.battery_days
        return {n: days for n, ua in self.steady_ua().items() if (days := lasts(ua)) is not None}

    @property
    def carrying(self) -> set[Link]:
        """The pairs that can pass data. A key proves that, unless its nodes may have moved."""
        if self.plan.is_baseline:  # it needs no key, so the medium decides
            able = self._ready & self.plan.running(self.end.time_ns)
            is_deaf = links.loses_everything(self.plan.scenario.medium)
            return set() if is_deaf else set(filter(able.issuperset, self.links))
        return self.links & self.usable.keys() if self.plan.scenario.round_s else set(self.usable)

    def parts(self) -> list[list[int]]:
        """Of the nodes that run at the end."""
        return parts(self.plan.running(self.end.time_ns), self.carrying)

    def cut_off(self) -> list[int] | None:
        """The running nodes that cannot reach the sink. None if the application has no sink."""
        if (sink := self.delivery.sink) is None:
            return None
        return sorted(node for part in self.parts() if sink not in part for node in part)

    def nodes(self) -> list[dict[str, Any]]:
        """One row a node, in the columns of nodes.csv."""
        keyed = Counter(node for pair in self.links & self.keyed.keys() for node in pair)
        microamps, days = self.steady_ua(), self.battery_days()
        part_of = {node: place for place, part in enumerate(self.parts(), 1) for node in part}
        sink = self.delivery.sink
        reaches = {} if sink is None else {n: p == part_of.get(sink) for n, p in part_of.items()}
        refusals = Counter(node for node, _ in self.refusals.elements())
        turned_away = Counter(node for node, _ in self.turned_away.elements())
        resting = Counter(node for pair in self.links & self.resting.keys() for node in pair)
        unkeyed = Counter(node for pair in self.unkeyed for node in pair)
        return [
            {
                "node": node,
                **{cause: getattr(meter, cause) for cause in CAUSES},
                "total_mj": meter.total_mj,
                "peak_ram_bytes": self.end.peak_ram_bytes[node],
                "awake_cycles": meter.awake_cycles,
                "neighbours": len(self.plan.neighbours[node]),
                "links_keyed": None if self.plan.is_baseline else keyed[node],
                "frames_sent": self.frames[node],
                "estimated_battery_days": days.get(node),
                "steady_ua": microamps.get(node),
                **{state: getattr(meter, state) for state in CPU_STATES},
                **self.delivery.columns(node),
                "part": part_of.get(node),
                "reaches_sink": int(reaches[node]) if node in reaches else None,
                "refusals": refusals[node],
                "turned_away": turned_away[node],
                "links_resting": None if self.plan.is_baseline else resting[node],
                "links_unkeyed": None if self.plan.is_baseline else unkeyed[node],
            }
            for node, meter in sorted(self.end.meters.items())
        ]

    def summary(self) -> dict[str, Any]:
        """The content of summary.json. Nothing in it depends on the host or the date."""
        plan, meters = self.plan, self.end.meters.values()
        found = self.steady()
        found_parts = self.parts()
        all_keyed_s = None
        if self.keyed and not self.unkeyed:
            all_keyed_s = round(max(self.usable.values()) / SECOND, 6)
        return {
            "version": SUMMARY_VERSION,
            "title": plan.scenario.title,
            "engine": plan.options.engine,
            "security": plan.options.security,
            **keying_names(plan.scenario, plan.options),
            "addresses": plan.addresses,
            "seed": plan.seed,
            "noise": plan.options.noise.name,
            "drift_ppm": plan.options.drift_ppm,
            "not_modelled": list(plan.scenario.not_modelled),
            "duration_s": self.end.time_ns / SECOND,
            "nodes": len(meters),
            "links": len(self.links),
            "links_keyed": None if plan.is_baseline else len(self.links & self.keyed.keys()),
            "links_resting": len(self.links & self.resting.keys()),
            "links_spared": len(self.spared),
            "full_tables": sorted(self.full_tables),
            "unkeyed_links": self.unkeyed,
            "cannot_key": cannot_key(plan.scenario, plan.options.keying, sorted(self._keyless())),
            "all_keyed_s": all_keyed_s,
            "delivery": self.delivery.summary(self.end.time_ns, plan.running(self.end.time_ns)),
            "gateway": self.exchange.summary(plan, self.end.time_ns),
            "components": len(found_parts),
            "parts": found_parts,
            "sink": self.delivery.sink,
            "cannot_reach_sink": self.cut_off(),
            "unknown_destinations": self._strays.summary(),
            "refusals": _by_cause(self.refusals),
            "turned_away": _by_cause(self.turned_away),
            **figures(self.handshakes, FULL),
            "resumed": figures(self.handshakes, RESUMED),
            "energy": {
                cause: round(sum(getattr(meter, cause) for meter in meters), 6)
                for cause in (*CAUSES, "total_mj", *CPU_STATES)
            },
            "volts": plan.currents.volts,
            "battery_mah": plan.currents.battery_mah,
            "steady_ua": spread(list(self.steady_ua().values())),
            "steady_window_s": [found.from_s, found.to_s] if isinstance(found, Steady) else None,
            "steady_unknown": asdict(found) if isinstance(found, Unknown) else None,
            "estimated_battery_days": spread(list(self.battery_days().values())),
            "peak_ram_bytes": max(self.end.peak_ram_bytes.values()),
            "frames": self.frames.total(),
            "secured_frames": self.secured_frames,
            "air": None if plan.is_baseline else self.air.summary(self.end.time_ns),
            "reboots": [{"node": node, "time_s": time / SECOND} for time, node in self.reboots],
            "switches": [
                {"node": s.node, "time_s": s.time_ns / SECOND, "on": s.on} for s in plan.switches
            ],
            "outsiders": outsiders.describe(plan.attacks),
            "outsider_frames": self.outsider_frames,
            "mains": sorted(plan.mains),
            "defines": sorted(set(plan.options.defines)),
            "revocations": self.spread.summary(),
        }
