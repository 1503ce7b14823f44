"""What a sweep varies: the nodes' security, suite, method, credentials and build, and the room."""

import itertools
import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from motekey.authority.simulation import CREDENTIALS
from motekey.baselines import MOTEKEY, SECURITIES
from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.emulator.room import DEFAULT_DRIFT_PPM, QUIET, Noise, Room
from motekey.sim import noise, plan

MAX_VARIANTS = 1000  # each may need a build


def words(values: Sequence[str]) -> list[str]:
    """Of an option that takes a list with commas, and may be repeated."""
    return list(dict.fromkeys(word.strip() for value in values for word in value.split(",")))


def _choices(option: str, values: Sequence[str], known: Collection[str]) -> list[str]:
    for word in (found := words(values)):
        if word not in known:
            raise MotekeyError(f"{option} takes {' or '.join(known)}, not '{excerpt(word)}'")
    return found


def _settings(defines: Sequence[str]) -> list[list[str]]:
    """For each name, NAME=VALUE with each of its values. A plan checks the rest."""
    lists: dict[str, list[str]] = {}
    for define in defines:
        name, equals, values = define.partition("=")
        if not equals:
            raise MotekeyError(
                f"--define takes NAME=VALUE,..., such as COLLECT_CONF_PERIOD=30,60,"
                f" not '{excerpt(define)}'"
            )
        lists.setdefault(name, []).append(values)
    return [[f"{name}={value}" for value in words(values)] for name, values in lists.items()]


def _ppm(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise MotekeyError(
            f"--drift takes numbers such as 0,20,40, not '{excerpt(word)}'"
        ) from None


def rooms(noises: Sequence[str], drifts: Sequence[str]) -> list[Room]:
    named: dict[str, Noise] = {}
    for found in map(noise.read, words(noises)):
        if named.setdefault(found.name, found) != found:
            raise MotekeyError(f"--noise has two files named {found.name}: rename one")
    ppms = dict.fromkeys(map(_ppm, words(drifts))) or [DEFAULT_DRIFT_PPM]
    return [Room(each, ppm) for each in named.values() or [QUIET] for ppm in ppms]


def combinations(
    common: plan.Options,
    securities: Sequence[str],
    suites: Sequence[str],
    methods: Sequence[str],
    credentials: Sequence[str],
    defines: Sequence[str],
    places: Sequence[Room],
) -> list[plan.Options]:
    """From the options as they were typed. One that was not given is left to the scenario.

    A baseline has no suite, method or credentials, so it comes once whatever those are.
    """
    if "" in words(suites):
        raise MotekeyError("--suite has an empty name")
    chosen = _choices("--security", securities, SECURITIES) or [MOTEKEY]
    if MOTEKEY not in chosen and (suites or methods or credentials):
        raise MotekeyError("--suite, --method and --credentials need motekey among --security")
    of_motekey = list(
        itertools.product(
            words(suites) or [""],
            _choices("--method", methods, ("0", "3")) or [""],
            _choices("--credentials", credentials, CREDENTIALS) or [""],
        )
    )
    stacks = [
        (security, *rest)
        for security in chosen
        for rest in (of_motekey if security == MOTEKEY else [("", "", "")])
    ]
    builds = _settings(defines)
    if (count := len(stacks) * len(places) * math.prod(map(len, builds))) > MAX_VARIANTS:
        raise MotekeyError(
            f"{count} combinations of security, suite, method, credentials, room and --define"
            f" are over the limit of {MAX_VARIANTS}"
        )
    return [
        replace(
            common,
            security=security,
            suite=suite,
            method=int(method) if method else None,
            credentials=kind,
            defines=settings,
            noise=room.noise,
            drift_ppm=room.drift_ppm,
        )
        for security, suite, method, kind in stacks
        for settings in itertools.product(*builds)
        for room in places
    ]
