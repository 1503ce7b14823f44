"""The `motekey` command line. Each subcommand lives in its own module."""

import atexit
import gc
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from motekey.common import loading, writing
from motekey.common.errors import MotekeyError

# Name -> "module:attribute". Imported on use, so that one command does not pay for the others.
COMMANDS: dict[str, str] = {
    "bench": "motekey.bench.command:bench",
    "ca": "motekey.ca.command:ca",
    "classic": "motekey.classic.command:command",
    "contiki": "motekey.contiki.command:contiki",
    "cooja": "motekey.cooja.command:cooja",
    "currents": "motekey.sim.command:currents",
    "deliver": "motekey.deliver.command:deliver",
    "demo": "motekey.sim.command:demo",
    "firmware": "motekey.firmware.command:firmware",
    "flash": "motekey.flash.command:flash",
    "gateway": "motekey.operate.command:gateway",
    "image": "motekey.ca.image_command:image",
    "list": "motekey.ca.command:listing",
    "profile": "motekey.profile.command:profile",
    "provision": "motekey.ca.command:provision",
    "report": "motekey.report.command:report",
    "revoke": "motekey.ca.command:revoke",
    "scenario": "motekey.scenario.command:command",
    "send": "motekey.operate.send:send",
    "sim": "motekey.sim.command:sim",
    "status": "motekey.operate.status:status",
    "sweep": "motekey.sweep.command:sweep",
}


@contextmanager
def _in_one_line() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.filename == writing.STANDARD_OUTPUT:
            # Python would try again as it exits, and add a complaint of its own.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        where = f"{error.filename}: " if error.filename else ""
        raise MotekeyError(f"{where}{error.strerror or error}") from error


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, attribute = COMMANDS[cmd_name].split(":")
        with loading.uncollected():
            command: click.Command = getattr(importlib.import_module(module), attribute)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        writing.name_standard_output()
        with _in_one_line():  # --help and --version print from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _in_one_line():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="motekey")
def main() -> None:
    """Build, simulate and measure sensor networks that key themselves."""
    # matplotlib's numpy would start a thread on each core, which spins and is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # spares a last search for garbage
