"""The commands, against a running gateway whose nodes are played behind a pty or a socket."""

import fcntl
import hmac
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


def test_an_output_that_nobody_reads_holds_up_no_message_and_then_catches_up(field):
    reading, writing = os.pipe()
    size = fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    count = size // 100
    with served(field) as port, gateway("--port", port, stdout=writing), open(reading) as lines:
        os.close(writing)
        for number in range(count):
            field.nodes[2].send(b"%d" % number)
        confirmed(field.nodes[2], b"last")
        texts = [json.loads(lines.readline())["text"] for _ in range(count + 1)]
    assert texts == [*map(str, range(count)), "last"]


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


class Revocations:
    """Gives a field's sink the rest of the serial protocol, as docs/reference/formats.md has it."""

    def __init__(self, field):
        self.field, self.other, field._answer = field, field._answer, self
        self.own, self.bundle, self.admission_key = field.nodes[1].own, b"", None

    def mac(self, data):
        return hmac.digest(self.own.private_key, data, "sha256")[:16]

    def __call__(self, offset, data):
        field = self.field
        if offset == 0xFFFF:
            proof = self.mac(b"\2" + data + field.signed[:40])
            field.say(f"sink address={self.own.address.hex()} proof={proof.hex()}")
        elif offset == 0xFFFE:
            field.say(f"neighbour rank={data[0]} asked=0")
        elif offset < 0x8000:
            self.bundle = whole = self.bundle[:offset] + data
            if len(whole) == 120 + 2 * whole[1]:
                field.signed, mask = whole[:104] + whole[120:], self.mac(b"\1" + whole[:40])
                self.admission_key = bytes(map(int.__xor__, whole[104:120], mask))
                field.nodes[1].list = int.from_bytes(whole[2:4])
                field.nodes[1].report()
            number = int.from_bytes(field.signed[2:4])
            field.say(f"delivery status=0 next={len(whole)} number={number} mark=00000000")
        else:
            self.other(offset, data)


def test_deliver_goes_through_the_running_gateway_and_names_who_lacks_the_list(field):
    sink = Revocations(field)
    done("provision", 4)
    done("revoke", 3)
    assert "give --port" in refused("deliver")
    with served(field, PORT), gateway("--port", PORT) as running:
        wait_for(lambda: all(each.keys and not each.queue for each in field.nodes.values()))
        assert "--folder" in refused("deliver", "--port", PORT, "--folder", "elsewhere")
        done("deliver", "--port", PORT.resolve(), "--wait", 0)
        wait_for(lambda: not field.nodes[1].queue and running.said("list 1 is in force"))
        assert done("deliver", "--wait", 0).splitlines()[1:] == [
            "1 of 3 nodes have reported that they have it.",
            "Still lacking it: 2. `motekey status` follows them.",
            "Not keyed with the gateway, and so unknown: 4.",
        ]
        assert "0 behind" in done("status") and "is revoked" in refused("send", "Barn", "x")
        field.nodes[3].send(b"refused")
        running.wait_for("node 3: it is revoked")
        confirmed(field.nodes[2], b"taken")
    assert sink.admission_key == open_authority(Path("ca")).admission_key()[1]
    assert sink.admission_key not in sink.bundle and stored(field) == [(2, "", b"taken")]


@pytest.mark.long
def test_the_benchmark_runs(tmp_path):
    rows = gateway_bench.measure(tmp_path / "bench", count=50, seconds=2)
    assert [row["A full line, messages/s"] for row in rows] == ["51"] * 2
