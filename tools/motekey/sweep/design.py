"""What a sweep consists of: cells (a scenario, a variant, a loss), each run once for every seed."""

import hashlib
import pickle
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from motekey.baselines import IN_WORDS, MOTEKEY
from motekey.common import toolchain
from motekey.common.text import printable
from motekey.sim import plan, scenario

DEFAULT_DURATION_S = 1800.0  # enough for the settled current of a calm network
_MICAZ = "org.motekey.cooja.MicazMoteType"
_PACKAGE = Path(__file__).resolve().parents[1]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@cache
def simulator_digest() -> str:
    """Of the sources that turn a run's inputs into its figures. It is the same on any machine."""
    sources = [
        *sorted((toolchain.ROOT / "tools" / "mote").glob("*.[ch]")),
        *sorted((_PACKAGE / "emulator").glob("*.py")),
        *sorted((_PACKAGE / "sim").glob("*.py")),
        *sorted((_PACKAGE / "gateway").glob("*.py")),
        *sorted((_PACKAGE / "authority").glob("*.py")),
        *sorted((_PACKAGE / "revocation").glob("*.py")),
        *sorted((_PACKAGE / "formats").glob("*.py")),
        *(_PACKAGE / name for name in ("baselines.py", "elf.py", "suites.py")),
        *(_PACKAGE / name for name in ("common/text.py", "sweep/worker.py")),
    ]
    return _digest("".join(_digest(path.read_bytes()) for path in sources).encode())


@dataclass(frozen=True)
class Inputs:
    """All that a run needs but its seed. It refers to no file, so it can go to another machine."""

    scenario: scenario.Scenario  # each mote's firmware is a name in `images`
    options: plan.Options
    images: Mapping[str, bytes] = field(repr=False)  # named by their digests

    @cached_property
    def digest(self) -> str:
        # Taken from the whole repr, so that a field added to a scenario or the options counts too.
        return _digest(f"{simulator_digest()} {self!r}".encode())


@dataclass(frozen=True)
class Cell:
    scenario: str
    security: str
    suite: str  # empty in a baseline, as are the method and the credentials
    loss: float
    method: int | str | None  # as in summary.json
    credentials: str
    defines: tuple[str, ...]
    varied: tuple[str, ...]  # in words, what the sweep varies of the last three, and the room
    inputs: Inputs = field(compare=False, repr=False)

    @property
    def stack(self) -> str:
        """The suite, or the baseline in words."""
        return self.suite or IN_WORDS[self.security]

    @property
    def nodes(self) -> str:
        """What they run, in words."""
        return ", ".join((self.stack, *self.varied))

    @property
    def label(self) -> str:
        return f"{self.scenario}, {self.nodes}, loss {100 * self.loss:g}%"


@dataclass(frozen=True)
class Run:
    cell: Cell
    seed: int

    @property
    def key(self) -> str:
        """Two runs have the same key only if they must give the same result."""
        return f"{self.cell.inputs.digest[:32]}_{self.seed}"

    def packed(self) -> bytes:
        return pickle.dumps((self.cell.inputs, self.seed))


def _prebuilt(kind: scenario.MoteType, image: str) -> scenario.MoteType:
    return scenario.MoteType(_MICAZ, "MICAz", None, image, kind.suite, kind.credentials)


def _inputs(read: scenario.Scenario, options: plan.Options) -> Inputs:
    """Builds the firmware, and drops what has no bearing on a run, such as names."""
    prepared = plan.prepare(read, options)
    nodes = prepared.nodes
    duration_s = options.duration_s or (None if prepared.duration_ns else DEFAULT_DURATION_S)
    contents = {path: path.read_bytes() for path in {node.image.path for node in nodes}}
    names = {path: f"{_digest(data)}.elf" for path, data in contents.items()}
    motes = tuple(
        replace(mote, type=_prebuilt(mote.type, names[node.image.path]))
        for mote, node in zip(read.motes, nodes, strict=True)
    )
    return Inputs(
        replace(read, path=Path(), title="", seed=None, motes=motes),
        replace(prepared.options, app=None, defines=(), duration_s=duration_s),
        {names[path]: data for path, data in contents.items()},
    )


def methods(found: Iterable[Cell]) -> str:
    """In words: "method 0", or where suites differ, "method 0 in p256, method 3 in ted127"."""
    pairs = dict.fromkeys((cell.method, cell.suite) for cell in found if cell.suite)
    distinct = sorted({f"method {method}" for method, _ in pairs})
    if len(pairs) == len(distinct) * len({suite for _, suite in pairs}):
        return " and ".join(distinct)
    return ", ".join(f"method {method} in {suite}" for method, suite in pairs)


def _varied(options: plan.Options, variants: Sequence[plan.Options]) -> tuple[str, ...]:
    words = []
    alike = [other for other in variants if other.security == options.security == MOTEKEY]
    if any(other.method != options.method for other in alike):
        words.append(f"method {options.method}")
    if any(other.credentials != options.credentials for other in alike):
        words.append(options.credentials)
    words += [d for d in options.defines if any(d not in other.defines for other in variants)]
    if any(other.noise.name != options.noise.name for other in variants):
        words.append(f"noise {options.noise.name}")
    if any(other.drift_ppm != options.drift_ppm for other in variants):
        words.append(f"drift {options.drift_ppm:.12g} ppm")
    return tuple(words)


def cells(
    files: Sequence[Path], variants: Sequence[plan.Options], losses: Sequence[float]
) -> list[Cell]:
    """Checks and builds everything first. A scenario has its own loss by default."""
    scenarios = [scenario.read(path) for path in {path.resolve(): path for path in files}.values()]
    stems = Counter(read.path.stem for read in scenarios)
    found = []
    for read in scenarios:
        name = printable(read.path.stem if stems[read.path.stem] == 1 else str(read.path))
        for options in variants:
            inputs = _inputs(read, options)
            chosen = plan.keying_names(read, options)
            suite = chosen["suite"] or ""
            nodes = chosen["method"], chosen["credentials"] or "", tuple(options.defines)
            varied = _varied(options, variants)
            for lossy in [plan.with_loss(inputs.scenario, x) for x in losses] or [inputs.scenario]:
                loss = round(1 - lossy.medium.success_ratio_tx, 12)
                own = replace(inputs, scenario=lossy)
                found.append(Cell(name, options.security, suite, loss, *nodes, varied, own))
    return list(dict.fromkeys(found))
