"""Keeps a connection to the broker, on a thread of its own, so that no node ever waits for it."""

import hashlib
import json
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from motekey.gateway.store import Message
from motekey.operate.mqtt.broker import Broker, is_loopback
from motekey.operate.mqtt.commands import Commands, Report
from motekey.operate.mqtt.connection import Connection, Lost
from motekey.operate.mqtt.messages import Backlog
from motekey.operate.mqtt.notices import Notices
from motekey.operate.service import Service

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.5, 16
_FAREWELL_S = 1  # for the last outcomes


def _client_id(service: Service, prefix: str) -> str:
    """The same at each start, so that the broker publishes our last will before our greeting.

    Every broker takes 23 letters and digits.
    """
    where = repr((socket.gethostname(), service.folder.resolve(), prefix))
    return f"motekey{hashlib.sha256(where.encode()).hexdigest()[:16]}"


class _Bridge:
    def __init__(self, service: Service, broker: Broker) -> None:
        self.stopping = threading.Event()
        self._broker = broker
        self._client_id = _client_id(service, broker.prefix)
        self._notices = Notices(service.note)
        self._backlog = Backlog(service.feed("mqtt"))
        self._commands = Commands(service, broker.prefix, self._notices)
        self._reporting: list[Report] = []  # which the broker has yet to confirm
        self._sources = [self._offer_report, self._offer_message]

    def run(self) -> None:
        wait_s = _FIRST_WAIT_S
        while not self.stopping.is_set():
            began = time.monotonic()
            try:
                self._converse()
            except Lost as lost:
                self._say_lost(str(lost))
            except Exception as error:  # paho trusts a broker's bytes in places
                self._say_lost(f"was dropped after an error ({type(error).__name__}: {error})")
            self._backlog.rewind()
            self._commands.reports.extendleft(reversed(self._reporting))
            self._reporting.clear()
            is_new_trouble = time.monotonic() - began > 2 * _LONGEST_WAIT_S
            wait_s = _FIRST_WAIT_S if is_new_trouble else wait_s
            self.stopping.wait(wait_s)
            wait_s = min(2 * wait_s, _LONGEST_WAIT_S)
        self._notices.catch_up(is_last=True)

    def _say_lost(self, cause: str) -> None:
        self._notices.state(f"{self._broker.name} {cause}. Messages wait, and it is tried again")

    def _converse(self) -> None:
        broker = self._broker
        with closing(Connection(broker, self._client_id, self._commands.receive)) as connection:
            connection.open()
            assert connection.subscription is not None
            taken = f"commands come from {broker.prefix}/NODE/command"
            if connection.subscription.is_failure:
                taken = f"it refuses us the commands ({connection.subscription})"
            self._notices.state(
                f"connected to {broker.name}. Messages go to {broker.prefix}/NODE/message; {taken}"
            )
            while not self.stopping.is_set():
                self._turn(connection)
            deadline = time.monotonic() + _FAREWELL_S
            self._turn(connection)
            while not connection.is_idle and time.monotonic() < deadline:
                self._turn(connection)

    def _turn(self, connection: Connection) -> None:
        self._commands.collect()
        self._notices.catch_up()
        while connection.has_room and any(offer(connection) for offer in self._sources):
            self._sources.reverse()  # so that neither starves the other
        connection.turn()

    def _offer_message(self, connection: Connection) -> bool:
        if message := self._backlog.take():
            topic = f"{self._broker.prefix}/{message.node}/message"
            payload = json.dumps(message.described()).encode()
            connection.publish(topic, payload, partial(self._message_answered, message))
        return message is not None

    def _message_answered(self, message: Message, refusal: str | None) -> None:
        self._backlog.settle(message, refusal is None)
        if refusal:
            self._notices.event(
                "message",
                f"the broker refuses a message of node {message.node} ({refusal}). It is tried"
                " again, and later ones wait for it: check the broker's access rules",
            )

    def _offer_report(self, connection: Connection) -> bool:
        if not self._commands.reports:
            return False
        self._reporting.append(report := self._commands.reports.popleft())
        answer = partial(self._report_answered, report)
        connection.publish(report.topic, report.payload, answer, report.command_id)
        return True

    def _report_answered(self, report: Report, refusal: str | None) -> None:
        self._reporting.remove(report)
        if refusal:
            self._notices.event("outcome", f"the broker refuses {report.topic} ({refusal})")


@contextmanager
def running(service: Service, broker: Broker) -> Iterator[None]:
    if not broker.tls and not is_loopback(broker.host):
        service.note("MQTT: without mqtts://, the network can read messages and forge commands")
    bridge = _Bridge(service, broker)
    # Looking a name up cannot be interrupted, and must not keep the gateway from ending.
    thread = threading.Thread(target=bridge.run, name="mqtt", daemon=True)
    thread.start()
    try:
        yield
    finally:
        bridge.stopping.set()
        thread.join(2 * _FAREWELL_S)
