"""What the bridge decides without a broker. Nothing here opens a socket."""

import json
import ssl
from types import SimpleNamespace

import pytest
from paho.mqtt.client import MQTTMessage

from motekey.common.errors import MotekeyError
from motekey.operate.mqtt import commands, seen
from motekey.operate.mqtt.broker import PASSWORD_VARIABLE, parse
from motekey.operate.mqtt.notices import Notices


@pytest.fixture(autouse=True)
def no_password(monkeypatch):
    monkeypatch.delenv(PASSWORD_VARIABLE, raising=False)


def test_a_url_gives_its_parts_and_defaults():
    secure, plain = parse("mqtts://me%40home@Broker.example/a/b/"), parse("mqtt://[::1]")
    assert (secure.name, secure.user, secure.prefix) == ("broker.example:8883", "me@home", "a/b")
    assert secure.tls.check_hostname and secure.tls.verify_mode == ssl.CERT_REQUIRED
    assert (plain.name, plain.user, plain.prefix, plain.tls) == (
        "[::1]:1883",
        None,
        "motekey",
        None,
    )


@pytest.mark.parametrize(
    "url",
    [
        *("", "hunter2", "http://hunter2", "mqtt://", "mqtt://h:0", "mqtt://h:70000", "mqtt://[h"),
        *("mqtts://me:hunter2@h", "mqtts://me:hunter2/x@h", "mqtts://me:1/hunter2@h"),
        *("mqtts://h?password=hunter2", "mqtt://h/a/#", "mqtt://h/+", "mqtt://h/$SYS"),
        *("mqtt://h/a//b", "mqtt://a..b", "mqtt://%00@h", "mqtt://h/" + "a" * 2000),
    ],
)
def test_a_bad_url_is_refused_and_not_quoted(url):
    with pytest.raises(MotekeyError, match="--mqtt") as raised:
        parse(url)
    assert "hunter2" not in raised.value.message


def test_a_password_goes_in_clear_only_to_the_loopback(monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "hunter2")
    for host in "localhost", "127.0.0.1", "[::1]":
        broker = parse(f"mqtt://me@{host}")
        assert broker.password == "hunter2" and "hunter2" not in repr(broker)
    for host in "broker.example", "192.0.2.1", "localhost.example", "127.0.0.1.example":
        with pytest.raises(MotekeyError, match="in clear"):
            parse(f"mqtt://me@{host}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", "\r\n", "\n \n"])
def test_a_password_file_may_come_from_any_editor(tmp_path, encoding, ending):
    (tmp_path / "p").write_bytes(f"pä ss{ending}".encode(encoding))
    assert parse("mqtts://me@h", tmp_path / "p").password == "pä ss"


def test_files_that_cannot_serve_are_named(tmp_path):
    file = tmp_path / "the file"
    for contents in "", "user\nhunter2\n", "hunter2 \n", "x" * 20_000:
        file.write_text(contents)
        with pytest.raises(MotekeyError, match="the file"):
            parse("mqtts://me@h", file)
    for roots in file, tmp_path / "the file that is absent":
        with pytest.raises(MotekeyError, match="the file"):
            parse("mqtts://h", None, roots)


class Desk:
    """A gateway that takes commands, and never ends one."""

    def __init__(self, folder):
        self.taken = []
        service = SimpleNamespace(folder=folder, submit=lambda node, *_: self.taken.append(node))
        self.commands = commands.Commands(service, "p", Notices(len))

    def reason(self, node=2, is_qos_kept=True, command_id=b"", **flags):
        message = MQTTMessage(topic=f"p/{node}/command".encode())
        message.properties = SimpleNamespace(CorrelationData=command_id)
        for name, value in flags.items():
            setattr(message, name, value)
        before = len(self.commands.reports)
        self.commands.receive(message, is_qos_kept)
        reports = self.commands.reports
        return json.loads(reports[-1].payload)["reason"] if len(reports) > before else None


def test_what_mosquitto_never_does_is_refused_too(tmp_path):
    desk = Desk(tmp_path)
    assert desk.reason(qos=2, dup=True) == "repeated"
    assert desk.reason(is_qos_kept=False) == "needs-id"
    assert not desk.taken


def test_a_command_whose_id_cannot_be_saved_is_not_carried_out(tmp_path):
    (tmp_path / seen.FILE).write_bytes(b"not a database" * 100)
    desk = Desk(tmp_path)
    assert desk.reason(command_id=b"1") == "disk" and not desk.taken


def test_a_flood_over_many_nodes_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "time", SimpleNamespace(monotonic=lambda: now))
    now = 0
    desk = Desk(tmp_path)
    for now, taken in (0, 50), (1, 60), (100, 64):
        for node in range(1, 1000):
            desk.reason(1000 * now % 7000 + node)
        assert len(desk.taken) == taken and len(desk.commands.reports) <= 1000
        desk.commands.reports.clear()


def test_only_the_oldest_ids_are_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(seen, "KEPT", 2)
    ids = b"a", b"b", b"a", b"c", b"b", b"a"
    assert [seen.is_first(tmp_path, 2, each) for each in ids] == [1, 1, 0, 1, 0, 1]
    assert seen.is_first(tmp_path, 3, b"a")
