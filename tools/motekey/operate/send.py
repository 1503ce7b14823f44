"""`motekey send`."""

import os
import sys
from pathlib import Path

import click

from motekey.common.errors import MotekeyError
from motekey.common.terminal import attended, say
from motekey.common.text import excerpt
from motekey.gateway import control
from motekey.gateway import folder as gateways
from motekey.gateway.outcomes import LIFE_S, MAX_PAYLOAD, Outcome, Result

_STATUS = {Result.ARRIVED: 0, Result.NOT_CONFIRMED: 3, Result.TAKES_NO_COMMANDS: 4}
_LONGEST_NAME = 400
_GRACE_S = 15


def _payload(text: str, is_hex: bool) -> bytes:
    try:
        payload = bytes.fromhex(text) if is_hex else os.fsencode(text)
    except ValueError:
        raise MotekeyError(f"'{excerpt(text)}' is not bytes in hex, such as 01ff") from None
    if len(payload) > MAX_PAYLOAD:
        raise MotekeyError(
            f"a command has at most {MAX_PAYLOAD} bytes, and this has {len(payload)}"
        )
    return payload


def _ask(path: Path, node: str, payload: bytes) -> Outcome:
    given = control.clock()
    if not (channel := control.connect(path)):
        gateways.check(path)
        raise MotekeyError(
            f"no gateway is running on {path}: start `motekey gateway` on that folder"
        )
    with channel:
        channel.settimeout(LIFE_S + _GRACE_S)
        try:
            control.write(channel, ask="send", node=node, payload=payload.hex(), given=given)
            answer = control.read(channel)
        except (OSError, ValueError, KeyboardInterrupt):
            detail = "the gateway gave no answer, so it is unknown whether it is carried out"
            return Outcome(Result.NOT_CONFIRMED, detail)
    if "error" in answer:
        raise MotekeyError(answer["error"])
    return Outcome(Result(answer["result"]), answer["detail"])


@click.command()
@click.argument("node")
@click.argument("text")
@click.option("--hex", "is_hex", is_flag=True, help="TEXT is bytes in hex.")
@gateways.option
def send(node: str, text: str, is_hex: bool, folder: Path) -> None:
    """Send a node a command through the running gateway, and wait to hear whether it arrived.

    NODE is a number or a name. The exit status is 0 if it arrived, 1 if it was not sent, 3 if it
    was not confirmed within a minute, and 4 if the node takes no commands.
    """
    with attended():
        outcome = _ask(folder, node[:_LONGEST_NAME], _payload(text, is_hex))
        words = outcome.result.replace("-", " ")
        if outcome.result == Result.NOT_SENT:
            raise MotekeyError(f"{words}: {outcome.detail}")
    say(f"{words.capitalize()}: {outcome.detail}.", stderr=outcome.result != Result.ARRIVED)
    sys.exit(_STATUS[outcome.result])
