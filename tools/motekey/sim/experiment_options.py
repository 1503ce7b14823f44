"""The options of `motekey sim` that say what happens during a run."""

import re
from collections.abc import Callable
from typing import Any

import click

from motekey.common import parameters
from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.sim import gateway_plan
from motekey.sim.plan import Options


def _repeated(
    option: str, name: str, form: str, example: str, parse: Callable[[str], object], meaning: str
) -> parameters.Decorator:
    """`parse` raises ValueError for a text that is not of that form."""

    def parsed(text: str) -> object:
        try:
            return parse(text)
        except ValueError:
            raise MotekeyError(
                f"{option} takes {form}, such as {example}, not '{excerpt(text)}'"
            ) from None

    return click.option(
        option,
        name,
        multiple=True,
        metavar=form,
        callback=lambda _context, _option, values: [parsed(value) for value in values],
        help=f"{meaning} May be repeated.",
    )


def _moment(text: str) -> tuple[int, float]:
    node, seconds = text.split("@")
    return int(node), float(seconds)


def _move(text: str) -> tuple[int | str, float]:
    """As a moment, but it may also be the gateway's."""
    who, seconds = text.split("@")
    return (who, float(seconds)) if who == gateway_plan.NAME else _moment(text)


def _input(text: str) -> tuple[int, float, str]:
    moment, line = text.split(":", 1)
    return *_moment(moment), line


def _span(text: str) -> tuple[int, float, float | None]:
    moment, *end = re.split(r"(?<=[0-9.])-", text, maxsplit=1)
    return *_moment(moment), float(end[0]) if end else None


def _outsider(kind: str, meaning: str) -> parameters.Decorator:
    return _repeated(f"--{kind}", f"{kind}s", "ID@FROM[-TO]", "5@60-120", _span, meaning)


def moments(option: str, name: str, meaning: str) -> parameters.Decorator:
    return _repeated(option, name, "ID@SECONDS", "5@60", _moment, meaning)


def moves(kind: str, meaning: str) -> parameters.Decorator:
    return _repeated(f"--{kind}", f"{kind}s", "ID@SECONDS", "5@60", _move, meaning)


def options_of(given: dict[str, Any]) -> Options:
    """From the command line's, where the gateway's starts, stops and reboots are among nodes'."""
    own = []
    for kind in gateway_plan.START, gateway_plan.STOP, gateway_plan.REBOOT:
        mixed = given.get(f"{kind}s", ())
        own += [(kind, seconds) for who, seconds in mixed if who == gateway_plan.NAME]
        given = given | {f"{kind}s": [move for move in mixed if move[0] != gateway_plan.NAME]}
    return Options(**given, gateway_moves=own)


experiments = parameters.combined(
    moves("start", "Switches a node, or `gateway`, on. If this comes first, it is off until then."),
    moves("stop", "Switches a node, or `gateway`, off."),
    _repeated(
        "--send",
        "sends",
        "ID@SECONDS:TEXT",
        "5@60:open",
        _input,
        "Has the gateway send a command. It implies --gateway.",
    ),
    _repeated(
        "--input", "inputs", "ID@SECONDS:TEXT", "5@60:hello", _input, "Types a line at a console."
    ),
    _repeated(
        "--press", "presses", "ID@FROM[-TO]", "5@60", _span, "Holds a button down, or clicks it."
    ),
    _repeated("--mains", "mains", "ID", "1", int, "Leaves a node out of the battery figures."),
    _repeated("--define", "defines", "NAME=VALUE", "", str, "A build setting."),
    click.option(
        "--sensors",
        type=parameters.PATH,
        metavar="FILE.csv",
        help="What the sensors read: time_s, node, and light, temperature_c or supply_v.",
    ),
    _outsider("jam", "An outsider beside a node jams its channel."),
    _outsider("flood", "An outsider beside a node sends it forged frames."),
    _outsider("replay", "An outsider beside a node repeats the frames that were sent to it."),
)
