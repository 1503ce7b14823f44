"""Debian's mosquitto on a free port of the loopback, and a client that watches and publishes."""

import datetime
import getpass
import json
import os
import queue
import shutil
import socket
import subprocess

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from support.processes import PATIENCE_S, Running

PASSWORD = "correct horse: bättery"
SEARCHED = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"


def program(name):
    """Without it the test is skipped, or in CI fails."""
    if found := shutil.which(name, path=SEARCHED):
        return found
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    (pytest.fail if in_ci else pytest.skip)(f"needs {name}: apt install mosquitto{{,-clients}}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def certify(path):
    """Writes a certificate for `localhost` that is its own root, and its key beside it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test broker"), datetime.timedelta(1)
    made = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    path.write_bytes(made.public_bytes(pem))
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.with_suffix(".key").write_bytes(secret)
    return path


class Mosquitto:
    """`port` has TLS, and `plain_port` has none. Both want a user: gateway or dashboard."""

    def __init__(self, folder):
        self.folder, self.process = folder, None
        self.port, self.plain_port = free_port(), free_port()
        self.ca_file = certify(folder / "broker.pem")
        self.password_file = folder / "the password"
        self.password_file.write_text(PASSWORD + "\n")
        (folder / "users").touch()
        for user in "gateway", "dashboard":
            command = [program("mosquitto_passwd"), "-b", folder / "users", user, PASSWORD]
            subprocess.run(command, check=True)

    def start(self, rules="pattern readwrite #", settings=""):
        folder = self.folder
        (folder / "rules").write_text(rules + "\n")
        (folder / "mosquitto.conf").write_text(
            f"user {getpass.getuser()}\npassword_file {folder}/users\nacl_file {folder}/rules\n"
            f"persistence true\npersistence_location {folder}/\nmax_queued_messages 100000\n"
            f"set_tcp_nodelay true\n{settings}\nlistener {self.plain_port} 127.0.0.1\n"
            f"listener {self.port} 127.0.0.1\n"
            f"certfile {self.ca_file}\nkeyfile {self.ca_file.with_suffix('.key')}\n"
        )
        self.process = Running([program("mosquitto"), "-c", folder / "mosquitto.conf"])
        self.process.expect(r"mosquitto version \S+ running")
        return self

    def stop(self):
        if self.process:
            self.process.stop()

    def flags(self, host="localhost"):
        return [
            *("--mqtt", f"mqtts://gateway@{host}:{self.port}/farm/north"),
            *("--mqtt-password-file", self.password_file, "--mqtt-ca-file", self.ca_file),
        ]


class Dashboard:
    """Its session outlives the broker's restarts, so it misses nothing that the broker took."""

    def __init__(self, broker):
        self.heard = {kind: queue.SimpleQueue() for kind in ("message", "outcome", "gateway")}
        self._broker, self._client = broker, None

    def connect(self):
        self.close()
        client = self._client = Client(CallbackAPIVersion.VERSION2, "dashboard", protocol=MQTTv5)
        client.username_pw_set("dashboard", PASSWORD)
        client.on_message = lambda _client, _data, message: self._hear(message)
        subscribed, lasting = queue.SimpleQueue(), Properties(PacketTypes.CONNECT)
        client.on_subscribe = lambda *_: subscribed.put(True)
        lasting.SessionExpiryInterval = 3600
        client.connect("127.0.0.1", self._broker.plain_port, clean_start=False, properties=lasting)
        client.loop_start()
        topics = "farm/north/+/message", "farm/north/+/outcome", "farm/north/gateway"
        client.subscribe([(topic, 1) for topic in topics])
        subscribed.get(timeout=PATIENCE_S)
        return self

    def _hear(self, message):
        self.heard[message.topic.rpartition("/")[2]].put(message)

    def next(self, kind):
        """The topic, and the payload's JSON."""
        message = self.heard[kind].get(timeout=PATIENCE_S)
        return message.topic, json.loads(message.payload)

    def await_presence(self, word):
        while self.heard["gateway"].get(timeout=PATIENCE_S).payload != word:
            pass

    def command(self, node, payload, qos=2, retain=False, command_id=None):
        about = Properties(PacketTypes.PUBLISH)
        if command_id:
            about.CorrelationData = command_id
        return self._client.publish(f"farm/north/{node}/command", payload, qos, retain, about)

    def close(self):
        if self._client:
            self._client.disconnect()
            self._client.loop_stop()
            self._client = None
