"""One run from start to finish: the engine, when to stop it, and its files."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path

from motekey.common.errors import MotekeyError
from motekey.common.staging import staged
from motekey.common.text import excerpt
from motekey.sim import builtin, cooja, gateway_outputs, outputs
from motekey.sim.gateway import SimulatedGateway
from motekey.sim.plan import Plan
from motekey.sim.port import Holder
from motekey.sim.record import SECOND, Event
from motekey.sim.recorder import Host, record
from motekey.sim.results import Results
from motekey.sim.scenario import MAX_DURATION_S

# An engine hosts the motes of a plan for as long as its context lasts.
Engine = Callable[[Plan], AbstractContextManager[Host]]

ENGINES: dict[str, Engine] = {"builtin": builtin.start, "cooja": cooja.start}
LINGER_S = 30  # once all is keyed, for the application's traffic to show
PATIENCE_S = 300  # without a new link


def engine(name: str) -> Engine:
    """The engine of that name, if what it needs is installed."""
    if name not in ENGINES:
        raise MotekeyError(
            f"the engine {excerpt(name)} is not in this release: use {', '.join(ENGINES)}"
        )
    if name == "cooja":
        cooja.check()
    return ENGINES[name]


class Goal:
    """What a run with no duration waits for, besides its keys."""

    def see(self, event: Event) -> None:
        """Called with each event of the run."""

    def reached(self, quiet_ns: int) -> bool:
        """Asked while every link has a key; the last was keyed `quiet_ns` ago."""
        return quiet_ns >= LINGER_S * SECOND

    def prolongs(self, results: Results) -> bool:
        """Asked when the run would otherwise end."""
        return False

    def is_abandoned(self) -> bool:
        """Asked each second. It ends any run."""
        return False


def _settled(results: Results, goal: Goal, now_ns: int) -> bool:
    changes = results.plan.last_change_ns, results.spread.changed_ns, *results.usable.values()
    quiet_ns = now_ns - max((*changes, *results.exchange.keyed.values()))
    if quiet_ns <= 0:
        return False
    is_done = not results.unkeyed and results.spread.is_complete and goal.reached(quiet_ns)
    if is_done and results.exchange.is_complete(results.plan, now_ns):
        return True
    return quiet_ns >= PATIENCE_S * SECOND


def simulate(
    plan: Plan,
    out: Path | None,
    goal: Goal | None = None,
    progress: Callable[[Results, int], None] | None = None,
    holder: Holder | None = None,
) -> Results:
    """Run `plan` and put its files in `out`, if any. `progress` is told each simulated second.

    `holder` has the sink's port, in a live run.
    """
    results = Results(plan)
    wanted = goal or Goal()

    def carry_on(now_ns: int) -> bool:
        if progress:
            progress(results, now_ns)
        if now_ns and wanted.is_abandoned():
            return False
        if plan.duration_ns is not None or plan.options.live:
            return True
        return not _settled(results, wanted, now_ns) or wanted.prolongs(results)

    def events(host: Host, holder: Holder | None) -> Iterator[Event]:
        limit_ns = plan.duration_ns or MAX_DURATION_S * SECOND
        for event in record(host, plan, limit_ns, carry_on, holder):
            wanted.see(event)
            yield event

    start = engine(plan.options.engine)
    with ExitStack() as stack:
        folder = gateway = None
        if out is not None:
            names = (*outputs.FILES, *(gateway_outputs.FILES if plan.options.gateway else ()))
            folder = stack.enter_context(staged(out, names))
        if plan.options.gateway:
            home = (
                stack.enter_context(gateway_outputs.kept(folder, out)) if folder and out else None
            )
            gateway = stack.enter_context(closing(SimulatedGateway(plan, home)))
        happenings = events(stack.enter_context(start(plan)), gateway or holder)
        if folder is None:
            for event in happenings:
                results.add(event)
        else:
            if gateway:
                happenings = gateway_outputs.written(folder, happenings, gateway)
            outputs.write(folder, happenings, results)
    return results
