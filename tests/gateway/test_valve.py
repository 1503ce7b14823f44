"""The commands, against emulated MICAz nodes that run apps/valve."""

import json
import signal
from pathlib import Path

import pytest

from motekey.authority.folder import editing
from support.authority import done, refused
from support.firmware import Bench
from support.gateway_process import gateway, wait_for
from support.sink import InNetwork, console_port


@pytest.mark.long
def test_readings_commands_and_a_revocation_through_the_running_gateway():
    done("ca", "init")
    done("provision", 1, 2, 3)
    done("provision", "--gateway")
    with editing(Path("ca")) as authority:
        bench = Bench("valve", {node: authority.image(node) for node in (1, 2, 3)})
    with console_port(InNetwork(bench.network, 1)) as port, gateway("--port", port) as running:
        wait_for(lambda: {message["node"] for message in running.messages} == {1, 2, 3})
        done("send", 3, "open")
        wait_for(lambda: any("valve=open" in message["text"] for message in running.messages))

        done("revoke", 3)
        said = done("deliver")
        assert "The sink has list 1" in said and "2 of 2 nodes have reported" in said
        assert "node 3 is revoked" in refused("send", 3, "close")
        rows = json.loads(done("status", "--json"))["nodes"]
        assert [(row["list"], row["revoked"]) for row in rows] == [
            (1, False),
            (1, False),
            (0, True),
        ]
        assert all(2000 < row["battery_mv"] < 3500 for row in rows)

        done("revoke", "--gateway")
        assert "The gateway is revoked" in done("deliver", "--port", port)
        assert running.end() == 1
        done("provision", "--gateway", "--reissue")
        with gateway("--port", port) as second:
            second.wait_for("node 2 is keyed")
            done("send", 2, "open")
            assert second.end(signal.SIGTERM) == 0
        print("".join(running.notes + second.notes))
