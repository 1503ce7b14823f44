"""The commands, against a running gateway whose nodes are played behind a pty or a socket."""

import json
import os
import resource
import signal
import socket
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from dev import gateway_bench
from motekey.authority.folder import open_authority
from motekey.gateway import control, folder
from support.authority import done, refused, run
from support.gateway_field import Field, chain, served
from support.gateway_process import gateway, wait_for

PORT = Path("tty")


@pytest.fixture
def field(empty_folder, monkeypatch):
    """Its gateway's folder has too long a name for a socket's."""
    monkeypatch.setenv("MOTEKEY_GATEWAY", str(path := Path("a long name " * 12).absolute()))
    done("ca", "init")
    done("provision", 1, 2)
    done("provision", "--gateway")
    done("provision", 3, "--name", "Barn")
    authority = open_authority(Path("ca"))
    identities = {node: authority.identity(node) for node in (1, 2, 3)}
    made = Field(chain(2), identities, folder.read_credentials(path), hop_s=0)
    made.folder = path
    return made


def stored(field):
    with closing(sqlite3.connect(field.folder / "gateway.db")) as database:
        return database.execute("SELECT node, name, payload FROM messages ORDER BY id").fetchall()


def confirmed(node, payload):
    node.send(payload)
    wait_for(lambda: payload in node.confirmed)


def test_it_serves_through_a_port_that_comes_and_goes_and_its_own_crash(field):
    barn = field.nodes[3]
    with gateway("--port", PORT) as first:
        first.wait_for("No such file")
        with served(field, PORT):
            confirmed(barn, b"one")
            assert done("send", "Barn", "open") == "Arrived: node 3 has had the command.\n"
            assert "another gateway is running" in refused("gateway", "--port", "other")
            assert psutil.Process(first.process.pid).net_connections("inet") == []
            assert stat.S_IMODE((field.folder / "control.sock").stat().st_mode) == 0o600
        first.wait_for("is gone")
        with served(field, PORT):
            confirmed(barn, b"two")
            wait_for(lambda: len(first.messages) == 2)
            first.end(signal.SIGKILL)
            assert "no gateway is running" in refused("send", 3, "x")
            assert "not running" in done("status")
            with gateway("--port", PORT) as second:
                confirmed(barn, b"three")
                done("send", 3, "--hex", "00 ff")
                done("provision", 4, "--name", "Gate")
                assert "not sent: node 4 has not keyed" in refused("send", "Gate", "x")
                barn.takes_commands = False
                assert run("send", 3, "x").exit_code == 4
                said = json.loads(done("status", "--json"))
                assert second.end(signal.SIGTERM) == 0
    assert stored(field) == [(3, "Barn", text) for text in (b"one", b"two", b"three")]
    printed = [
        (each["id"], each["name"], each["payload"]) for each in first.messages + second.messages
    ]
    assert printed == [(1, "Barn", "6f6e65"), (2, "Barn", "74776f"), (3, "Barn", "7468726565")]
    assert barn.commands == [b"open", b"\0\xff"] and barn.handshakes == 1
    assert said["running"] and [row["parent"] for row in said["nodes"]] == [None, 1, 2, None]
    assert not (field.folder / "control.sock").exists()


def test_it_outlives_a_full_disk_a_closed_output_and_bad_callers(field):
    node, (reading, writing) = field.nodes[2], os.pipe()
    with served(field) as port, gateway("--port", port, stdout=writing) as running:
        os.close(reading), os.close(writing)
        confirmed(node, b"before")
        running.wait_for("standard output is closed")
        wait_for(lambda: all(each.keys and not each.queue for each in field.nodes.values()))

        limits = resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
        node.send(b"during")
        wait_for(lambda: node.unconfirmed >= 3)
        assert "not sent: the gateway cannot" in refused("send", 2, "x")
        assert running.said("Is the disk full?") == 1 and node.confirmed == [b"before"]
        resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, limits)
        confirmed(node, b"after")

        for junk in b"\xff\n", b"[1]\n", b'{"ask": "send"}\n', b"[" * 9000:
            with control.connect(field.folder) as channel:
                channel.sendall(junk)
        field.loses = lambda way, *_: way == "up"
        with control.connect(field.folder) as channel:
            control.write(channel, ask="send", node="2", payload="aa", given=control.clock())
            wait_for(lambda: node.commands)
            assert running.end(signal.SIGINT) == 0
            assert control.read(channel)["result"] == "not-confirmed"
    assert [payload for *_, payload in stored(field)] == [b"before", b"during", b"after"]


def test_it_uses_a_socket_and_stops_when_it_is_revoked(field):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        with gateway("--port", f"socket://127.0.0.1:{server.getsockname()[1]}") as running:
            server.accept()[0].close()
            with server.accept()[0] as channel:
                done("revoke", "--gateway")
                field.signed = open_authority(Path("ca")).revocations()
                while data := channel.recv(4096):
                    field.type(data)
                    channel.sendall(field.take())
            assert running.end() == 1 and running.said("certificate is revoked")
    assert "certificate is revoked" in refused("gateway", "--port", "absent")


@pytest.mark.long
def test_the_benchmark_runs(tmp_path):
    rows = gateway_bench.measure(tmp_path / "bench", count=50, seconds=2)
    assert [row["A full line, messages/s"] for row in rows] == ["51"] * 2
