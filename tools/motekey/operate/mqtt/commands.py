"""Decides which of the broker's commands go to the gateway, and keeps their outcomes."""

import json
import re
import sqlite3
import time
from collections import Counter, deque
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple

from paho.mqtt.client import MQTTMessage

from motekey.gateway.outcomes import MAX_PAYLOAD, Outcome
from motekey.operate.mqtt import seen
from motekey.operate.mqtt.notices import Notices
from motekey.operate.service import Service

LONGEST_ID = 128
MOST_OPEN, MOST_OPEN_A_NODE = 64, 4
RATE, BURST = 10, 50  # commands a second, and at once
MOST_REPORTS = 1000

_NUMBER = re.compile(r"[1-9][0-9]{0,4}")
_REASONS = {
    "topic": "the topic must hold a node's number, from 1 to 65535",
    "retained": "a retained command is never carried out: clear it with an empty retained"
    " message, and publish it without the retain flag",
    "repeated": "this command has come before, and is not carried out again",
    "needs-id": "at QoS 1 a repeat cannot be told from a new command:"
    " publish at QoS 2 or 0, or give it an id as correlation data",
    "too-long": f"a command has at most {MAX_PAYLOAD} bytes, and its id {LONGEST_ID}",
    "flood": "too many commands at once: wait for the outcomes of earlier ones",
    "disk": "the command's id cannot be saved: check the gateway's disk",
}


class Report(NamedTuple):
    topic: str
    payload: bytes
    command_id: bytes


class _Command(NamedTuple):
    node: int | None  # None if the topic names none
    payload: bytes
    id: bytes


class Commands:
    def __init__(self, service: Service, prefix: str, notices: Notices) -> None:
        self._service, self._prefix, self._notices = service, prefix, notices
        self._open: Counter[int] = Counter()  # by node
        self._ended: SimpleQueue[tuple[_Command, Outcome]] = SimpleQueue()  # from another thread
        self._allowance, self._allowance_at = float(BURST), time.monotonic()
        self.reports: deque[Report] = deque()  # to publish

    def receive(self, message: MQTTMessage, is_qos_kept: bool) -> None:
        self.collect()
        if message.retain and not message.payload:  # that only clears a retained one
            return
        named = message.topic.removeprefix(f"{self._prefix}/").removesuffix("/command")
        node = int(named) if _NUMBER.fullmatch(named) and int(named) <= 0xFFFF else None
        command_id = bytes(getattr(message.properties, "CorrelationData", b""))
        command = _Command(node, bytes(message.payload), command_id)
        if reason := self._fault(command, message, is_qos_kept) or self._submit(command):
            whose = f"for node {node} " if node else ""
            self._notices.event(reason, f"a command {whose}is refused: {_REASONS[reason]}")
            if len(self.reports) < MOST_REPORTS:
                self._report(command, "refused", _REASONS[reason], reason)

    def collect(self) -> None:
        """Turns the gateway's outcomes into reports."""
        while not self._ended.empty():
            command, outcome = self._ended.get()
            self._open -= Counter([command.node or 0])
            self._report(command, outcome.result, outcome.detail)

    def _fault(self, command: _Command, message: MQTTMessage, is_qos_kept: bool) -> str | None:
        if command.node is None:
            return "topic"
        if message.retain:
            return "retained"
        if message.dup:
            return "repeated"
        if len(command.payload) > MAX_PAYLOAD or len(command.id) > LONGEST_ID:
            return "too-long"
        # A publisher that misses the broker's confirmation at QoS 1 sends again, and the broker
        # passes that on as a new message, without DUP (MQTT 5.0, 3.3.1.1 and 4.3.2).
        if not command.id and (message.qos == 1 or not is_qos_kept):
            return "needs-id"
        return None

    def _is_allowed(self, node: int) -> bool:
        now = time.monotonic()
        self._allowance = min(BURST, self._allowance + RATE * (now - self._allowance_at))
        self._allowance_at = now
        is_busy = self._open[node] >= MOST_OPEN_A_NODE or self._open.total() >= MOST_OPEN
        if is_busy or self._allowance < 1 or len(self.reports) >= MOST_REPORTS:
            return False
        self._allowance -= 1
        return True

    def _submit(self, command: _Command) -> str | None:
        assert command.node
        if not self._is_allowed(command.node):
            return "flood"
        try:
            if command.id and not seen.is_first(self._service.folder, command.node, command.id):
                return "repeated"
        except (OSError, sqlite3.Error):
            return "disk"
        self._open[command.node] += 1
        self._service.submit(command.node, command.payload, partial(self._end, command))
        return None

    def _end(self, command: _Command, outcome: Outcome) -> None:
        self._ended.put((command, outcome))

    def _report(self, command: _Command, result: str, detail: str, reason: str = "") -> None:
        command_id = command.id if len(command.id) <= LONGEST_ID else b""
        content = {
            "node": command.node,
            "result": result,
            **({"reason": reason} if reason else {}),
            "detail": detail,
            "payload": command.payload[:MAX_PAYLOAD].hex(),
            "id": command_id.decode(errors="backslashreplace") or None,
        }
        topic = f"{self._prefix}/{command.node or 0}/outcome"
        self.reports.append(Report(topic, json.dumps(content).encode(), command_id))
