"""Command-line options of the commands that simulate."""

import click

from motekey import baselines, suites
from motekey.authority import simulation
from motekey.authority.options import addresses, method
from motekey.common.errors import MotekeyError
from motekey.common.parameters import PATH, combined
from motekey.emulator import Currents


def _unless_given(_context: click.Context, option: click.Parameter, value: str | None) -> str:
    """An empty string leaves the choice to the scenario."""
    if value == "":
        raise MotekeyError(f"--{option.name} is empty")
    return value or ""


app = click.option(
    "--app",
    metavar="NAME_OR_PATH",
    help="Makes every mote a MICAz that runs this: a name in apps/, a folder or a source file.",
)
traffic = combined(
    click.option(
        "--sent-pattern",
        metavar="REGEX",
        help="Finds the line that a node prints as it sends a packet. It has (?P<number>...).",
    ),
    click.option(
        "--received-pattern",
        metavar="REGEX",
        help="Finds the line for a packet that arrives. It has (?P<node>...) and (?P<number>...).",
    ),
    click.option(
        "--sink",
        type=int,
        metavar="ID",
        help="The node that packets are meant for. By default 1 for collect, and otherwise none.",
    ),
)
gateway = click.option(
    "--gateway", is_flag=True, help="Runs the gateway on node 1's console, in simulated time."
)
suite = click.option(
    "--suite",
    callback=_unless_given,
    metavar="NAME",
    help=f"The cipher suite: {suites.CHOICES}. By default the scenario's, or {suites.DEFAULT}.",
)
security = click.option(
    "--security",
    type=click.Choice(baselines.SECURITIES),
    default=baselines.MOTEKEY,
    help="motekey, or a baseline to compare it with: one key for the whole network, or none.",
)
credentials = click.option(
    "--credentials",
    type=click.Choice(simulation.CREDENTIALS),
    callback=_unless_given,
    help="certificate, or kid: each node holds its neighbours' keys beforehand."
    " By default the scenario's, or certificate.",
)
# What a single run and a sweep have in common.
common = combined(
    click.option(
        "--out",
        required=True,
        type=PATH,
        metavar="DIR",
        help="The folder for the results. Other files in it are left alone.",
    ),
    addresses,
    click.option(
        "--always-on", is_flag=True, help="Builds the application with a radio that never sleeps."
    ),
    click.option(
        "--duration", "duration_s", type=float, metavar="SECONDS", help="The simulated time."
    ),
    click.option(
        "--currents",
        type=PATH,
        metavar="FILE.toml",
        callback=lambda _context, _option, path: Currents.load(path),
        help="The currents and the battery. `motekey currents` writes the default file.",
    ),
)
run = combined(common, method, credentials)
