"""`motekey gateway --mqtt`, between nodes played in Python and Debian's mosquitto."""

import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, closing

import pytest

from motekey.gateway import folder
from motekey.gateway.store import Store
from support.broker import PASSWORD, Dashboard, Mosquitto, certify
from support.gateway_field import Field, Rig, served, star
from support.processes import PATIENCE_S, Running

CONNECTED = "MQTT: connected to localhost"


class Farm:
    def __init__(self, path, stack):
        self.stack, self.folder = stack, path / "gateway"
        self.broker = Mosquitto(path)
        stack.callback(self.broker.stop)
        self.dashboard = stack.enter_context(closing(Dashboard(self.broker)))
        rig = Rig(star(2))
        folder.create(self.folder, rig.credentials, rig.roster)
        identities = {node: rig.authority.identity(node) for node in (2, 3)}
        field = Field(star(2), identities, rig.credentials, hop_s=0)
        self.nodes, self.field = field.nodes, field
        self.port = stack.enter_context(served(field))

    def start(self, *flags, **environment):
        words = "gateway", "--folder", self.folder, "--port", self.port
        command = [sys.executable, "-m", "motekey", *words, *(flags or self.broker.flags())]
        gateway = Running(command, env=os.environ | environment)
        self.stack.callback(gateway.stop)
        gateway.expect(" is open", anywhere=True)
        return gateway

    def ready(self, **settings):
        """With the broker, the dashboard, and a gateway that has heard node 2."""
        self.broker.start(**settings)
        self.dashboard.connect()
        self.nodes[2].send(b"hello")
        gateway = self.start()
        assert self.dashboard.next("message")[1]["text"] == "hello"
        return gateway

    def store(self, count):
        with closing(Store(self.folder / folder.DATABASE, durable=False)) as store:
            for n in range(count):
                store.add_message(1.8e9, 2 + n % 2, "#/+", b"%d" % n, 1, n, bytes(8), n)
            store.commit()

    def outcome(self, *command, **how):
        self.dashboard.command(*command, **how)
        _, said = self.dashboard.next("outcome")
        return said.get("reason", said["result"])

    def texts(self, count):
        """Of so many different messages. A repeat must be the same in all."""
        found = {}
        while len(found) < count:
            topic, message = self.dashboard.next("message")
            assert topic == f"farm/north/{message['node']}/message"
            assert found.setdefault(message["id"], message) == message
        return [found[key]["text"] for key in sorted(found)]


@pytest.fixture
def farm(tmp_path):
    with ExitStack() as stack:
        yield Farm(tmp_path, stack)


def publish_again_and_again(broker, command_id):
    """As a client at QoS 1 that never sees the confirmation, in the bytes of MQTT 5.0."""

    def counted(data):
        return len(data).to_bytes(2) + data

    def packet(kind, body):
        return bytes([kind, len(body)]) + body

    names = b"".join(map(counted, (b"flaky", b"dashboard", PASSWORD.encode())))
    properties = b"\x09" + counted(command_id) if command_id else b""
    head = counted(b"farm/north/2/command") + b"\0\1" + bytes([len(properties)])
    for kind in 0x32, 0x3A:  # the second has DUP
        with socket.create_connection(("127.0.0.1", broker.plain_port), PATIENCE_S) as link:
            link.sendall(packet(0x10, counted(b"MQTT") + b"\5\xc2\0\0\0" + names))
            assert link.recv(100)[3] == 0
            link.sendall(packet(kind, head + properties + b"flaky"))
            assert link.recv(100)[0] == 0x40


def test_a_command_is_carried_out_once_or_refused_with_a_reason(farm):
    dashboard, gateway = farm.dashboard, farm.ready()
    dashboard.await_presence(b"online")
    dashboard.command(2, b"\0\xffopen", command_id=b"first")
    topic, said = dashboard.next("outcome")
    assert (topic, said["result"], said["id"]) == ("farm/north/2/outcome", "arrived", "first")
    assert farm.outcome(2, b"x" * 40, qos=0) == "arrived"
    assert farm.outcome(2, b"x" * 41) == farm.outcome(2, b"x" * 16_000) == "too-long"
    assert farm.outcome(2, b"x", command_id=b"i" * 129) == "too-long"
    for name in "barn", "0", "02", "65536", "٢", "", "9" * 5000:
        assert farm.outcome(name, b"open") == "topic"
    assert farm.outcome(9, b"open") == "not-sent"
    for _ in range(30):  # which the broker drops, and must not count as under way
        sent = dashboard.command(2, b"x" * 17_000)
    sent.wait_for_publish(PATIENCE_S)

    for command_id, results in (b"", ["needs-id"] * 2), (b"7", ["arrived", "repeated"]):
        publish_again_and_again(farm.broker, command_id)
        told = [dashboard.next("outcome")[1] for _ in results]
        assert sorted(said.get("reason", said["result"]) for said in told) == results
    assert farm.outcome(2, b"kept", retain=True) == "retained"

    gateway.stop(signal.SIGKILL)
    dashboard.await_presence(b"offline")
    dashboard.command(2, b"while away").wait_for_publish(PATIENCE_S)
    again = farm.start()
    assert dashboard.next("outcome")[1]["reason"] == "retained"
    dashboard.command(2, b"", retain=True)  # clears it, and is no command
    assert farm.outcome(2, b"flaky", qos=1, command_id=b"7") == "repeated"
    assert farm.outcome(2, b"last") == "arrived"
    assert farm.nodes[2].commands == [b"\0\xffopen", b"x" * 40, b"flaky", b"last"]
    assert again.stop() == 0
    dashboard.await_presence(b"offline")
    assert "a retained command is never carried out" in again.said
    assert PASSWORD not in gateway.said + again.said


def test_a_flood_for_one_node_is_refused_and_holds_up_no_other(farm):
    farm.nodes[3].send(b"here")
    farm.nodes[2].send(b"here")
    farm.broker.start()
    farm.dashboard.connect()
    gateway = farm.start()
    farm.texts(2)
    farm.field.loses = lambda way, node, body: node == 3
    for _ in range(300):
        farm.dashboard.command(3, b"open", qos=0)
    assert [farm.dashboard.next("outcome")[1]["reason"] for _ in range(296)] == ["flood"] * 296
    assert farm.outcome(2, b"open") == "arrived"
    assert gateway.stop() == 0
    results = [farm.dashboard.next("outcome")[1]["result"] for _ in range(4)]
    assert results == ["not-confirmed", "not-sent", "not-sent", "not-sent"]
    assert gateway.said.count("too many commands") == 2 and "294 more" in gateway.said


def test_no_message_is_missed_while_either_is_away(farm):
    farm.broker.start()
    farm.dashboard.connect().close()
    farm.broker.stop()
    farm.store(3000)
    gateway = farm.start()
    gateway.expect("cannot be reached: Connection refused")
    farm.nodes[2].send(b"no broker yet")
    gateway.expect('"no broker yet"')

    farm.broker.start()
    farm.dashboard.connect()
    early = farm.texts(1)
    gateway.stop(signal.SIGKILL)  # amid the backlog
    gateway = farm.start()
    found = set(early)
    while len(found) < 3001:
        found.add(farm.dashboard.next("message")[1]["text"])
    assert found == {*map(str, range(3000)), "no broker yet"}

    farm.dashboard.close()
    farm.broker.stop()
    gateway.expect("has closed the connection")
    farm.nodes[3].send(b"broker away")
    gateway.expect('"broker away"')
    farm.broker.start()
    farm.dashboard.connect()
    while farm.dashboard.next("message")[1]["text"] != "broker away":
        pass
    assert gateway.stop() == 0

    farm.store(1)
    farm.start()
    assert farm.dashboard.next("message")[1]["id"] == 3003  # and none from before a clean end


@pytest.mark.long
def test_a_message_that_the_broker_refuses_is_kept(farm):
    farm.store(100)
    farm.broker.start("pattern read #\npattern write farm/north/2/#")
    farm.dashboard.connect()
    gateway = farm.start()
    gateway.expect(r"refuses a message of node 3 \(Not authorized\)")
    assert gateway.stop() == 0
    (farm.broker.folder / "rules").write_text("pattern readwrite #\n")
    farm.broker.process.process.send_signal(signal.SIGHUP)
    farm.broker.process.expect("Reloading config")
    farm.start()
    assert farm.texts(100) == [str(n) for n in range(100)]


def test_a_broker_that_is_not_trusted_or_refuses_us_is_named_and_outlived(farm, tmp_path):
    broker = farm.broker.start()
    url = f"mqtts://gateway@localhost:{broker.port}"
    trust = "--mqtt-ca-file", broker.ca_file
    troubles = {
        "cannot be trusted .self": ("--mqtt", url, "--mqtt-ca-file", certify(tmp_path / "x.pem")),
        "cannot be trusted .IP address mismatch": broker.flags("127.0.0.1"),
        "refuses the connection .Not authorized.: check .* with a space": ("--mqtt", url, *trust),
    }
    for number, (words, flags) in enumerate(troubles.items()):
        gateway = farm.start(*flags, MOTEKEY_MQTT_PASSWORD="wrong secret ")
        gateway.expect(words)
        farm.nodes[2].send(b"still %d" % number)
        gateway.expect(f'"still {number}"', anywhere=True)
        assert gateway.stop() == 0
        assert gateway.said.count("MQTT:") == 1 and "wrong secret" not in gateway.said
    assert "New client connected" not in broker.process.said


@pytest.mark.long
def test_other_mistakes_are_named(farm):
    broker = farm.broker.start()
    for url, words in {
        f"mqtts://gateway@localhost:{broker.port}": "cannot be trusted",  # by the system's roots
        f"mqtt://gateway@localhost:{broker.port}": "whether it wants mqtts://",
        f"mqtts://gateway@localhost:{broker.plain_port}": "check the port",
        f"mqtt://gateway@localhost:{broker.plain_port}": CONNECTED,
    }.items():
        gateway = farm.start("--mqtt", url, MOTEKEY_MQTT_PASSWORD=PASSWORD)
        assert words in gateway.expect("MQTT: .*")[0]
        assert gateway.stop() == 0


@pytest.mark.long
def test_a_command_that_waited_for_a_suspended_gateway_is_dropped(farm):
    gateway = farm.ready()
    gateway.process.send_signal(signal.SIGSTOP)
    farm.dashboard.command(2, b"stale", qos=0).wait_for_publish(PATIENCE_S)
    time.sleep(11)
    gateway.process.send_signal(signal.SIGCONT)
    gateway.expect("commands that waited are dropped")
    gateway.expect(CONNECTED)
    assert farm.outcome(2, b"fresh") == "arrived"
    assert farm.nodes[2].commands == [b"fresh"]
