"""`motekey sim`, `motekey demo` and `motekey currents`."""

from pathlib import Path
from typing import Any

import click

from motekey.common import parameters, terminal
from motekey.common.staging import write_new
from motekey.emulator.energy import DEFAULT_TABLE
from motekey.emulator.room import DEFAULT_DRIFT_PPM
from motekey.sim import display, live, noise, plan, run, scenario
from motekey.sim import options as shared
from motekey.sim.demo import SCENARIO, Readings
from motekey.sim.experiment_options import experiments, moments, moves, options_of
from motekey.sim.results import Results

_run_options = parameters.combined(
    shared.run,
    shared.suite,
    click.option(
        "--loss",
        type=float,
        metavar="SHARE",
        help="Replaces the scenario's share of frames that nobody receives, from 0 to 1.",
    ),
    click.option(
        "--noise",
        default="quiet",
        metavar="quiet|none|FILE",
        callback=lambda _context, _option, given: noise.read(given),
        help="The noise on the air. A file has one dBm value a line, for 1 ms each, and repeats."
        " By default quiet.",
    ),
    click.option(
        "--drift",
        "drift_ppm",
        default=DEFAULT_DRIFT_PPM,
        metavar="PPM",
        help=f"Each crystal is off by up to this much. By default {DEFAULT_DRIFT_PPM:g}.",
    ),
    click.option(
        "--seed",
        type=int,
        metavar="N",
        help="Replaces the scenario's seed. The same seed gives the same files.",
    ),
    click.option(
        "--engine",
        default="builtin",
        metavar="NAME",
        help=f"What hosts the motes: {', '.join(run.ENGINES)}.",
    ),
    moves("reboot", "Cuts the power of a node, or of `gateway`, for an instant."),
)


def _simulate(path: Path, out: Path, options: plan.Options, goal: run.Goal) -> Results:
    with terminal.attended():
        run.engine(options.engine)
        prepared = plan.prepare(scenario.read(path), options)
        if options.live:
            results = live.simulate(prepared, out)
        else:
            with display.progress(prepared) as progress:
                results = run.simulate(prepared, out, goal, progress)
    display.conclude(results, out)
    return results


@click.command()
@click.argument("file", type=parameters.PATH, metavar="FILE.csc")
@shared.app
@shared.security
@shared.traffic
@_run_options
@shared.gateway
@click.option(
    "--live",
    is_flag=True,
    help="Runs at the pace of the clock until Ctrl-C, and offers node 1's port to"
    " `motekey gateway`.",
)
@experiments
@moments("--revoke", "revocations", "Revokes a node, through the serial port of node 1.")
def sim(file: Path, out: Path, **options: Any) -> None:
    """Simulate a Cooja scenario on emulated MICAz nodes.

    Without --duration, the run lasts for the TIMEOUT of the scenario's script. Without either, it
    ends 30 s after the last link is keyed, or after 300 s in which no link was.
    """
    _simulate(file, out, options_of(options), run.Goal())


@click.command()
@_run_options
def demo(out: Path, **options: Any) -> None:
    """Simulate a 3x3 grid that keys itself and collects readings.

    It runs until all 12 links have a key and readings have reached node 1, and fails otherwise.
    It then goes on until it can estimate the battery's life.
    """
    readings = Readings()
    results = _simulate(SCENARIO, out, options_of(options), readings)
    readings.check(results)


@click.command()
@parameters.new_file_options("FILE.toml")
def currents(out: Path, force: bool) -> None:
    """Write the default currents and battery, to edit and give to --currents."""
    write_new(out, DEFAULT_TABLE.read_text(encoding="utf-8"), force)
    terminal.say(f"Edit {out}, and give it to sim, demo or sweep with --currents.")
