"""One connection to the broker, from a clean start to its end. No state outlives it."""

import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from motekey.common.text import excerpt
from motekey.operate.mqtt.broker import Broker, is_loopback

# Together they bound what paho holds of commands at QoS 2. The broker drops a larger packet unsent,
# but mosquitto 2.0.11 goes on counting it as under way: with a small count, it soon sends none.
_LARGEST_PACKET, _MOST_INCOMING = 16_384, 2048
# So a command cannot wait in a stalled network for over twice this.
_KEEPALIVE_S = 10
_IN_FLIGHT = 20
_TURN_S = 0.05
_PAUSE_S = 10

Answer = Callable[[str | None], None]  # is told why the broker refused a publication, or None
_properties: Callable[[int], Any] = Properties  # whose members paho makes as it runs


class Lost(Exception):
    """The connection has ended, or never began. The text follows the broker's name."""


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"has a certificate that cannot be trusted ({excerpt(error.verify_message, 200)}):"
            " check the host's name, and --mqtt-ca-file"
        )
    if isinstance(error, ssl.SSLError | ConnectionResetError):
        return f"does not speak TLS as expected ({error.strerror}): check the port"
    return f"cannot be reached: {error.strerror or 'no answer'}"


class Connection:
    """`receive` gets each command, and whether its QoS is the one that it was published with."""

    def __init__(
        self, broker: Broker, client_id: str, receive: Callable[[MQTTMessage, bool], None]
    ) -> None:
        self._broker, self._receive = broker, receive
        self._presence = f"{broker.prefix}/gateway"
        self._unanswered: dict[int, Answer] = {}
        self._limit = 0
        self._ending: str | None = None
        self._turned_at = time.time()  # the wall clock also counts the time of a suspended PC
        self.subscription: ReasonCode | None = None
        client = self._client = Client(
            CallbackAPIVersion.VERSION2, client_id, protocol=MQTTProtocolVersion.MQTTv5
        )
        client.on_socket_open = self._on_socket_open
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_subscribe, client.on_message = self._on_subscribe, self._on_message
        client.on_publish = self._on_publish
        client.username_pw_set(broker.user, broker.password)
        client.will_set(self._presence, "offline", qos=1, retain=True)
        if broker.tls:
            client.tls_set_context(broker.tls)

    def open(self) -> None:
        """Returns once the broker has answered the subscription."""
        wishes = _properties(PacketTypes.CONNECT)
        wishes.SessionExpiryInterval = 0  # so the broker stores no command while we are away
        wishes.MaximumPacketSize, wishes.ReceiveMaximum = _LARGEST_PACKET, _MOST_INCOMING
        where = self._broker.host, self._broker.port
        try:
            self._client.connect(*where, _KEEPALIVE_S, clean_start=True, properties=wishes)
        except OSError as error:
            raise Lost(_cause(error)) from None
        self._turned_at, deadline = time.time(), time.monotonic() + _KEEPALIVE_S
        while self.subscription is None:
            if time.monotonic() > deadline:
                raise Lost("does not answer as an MQTT broker would")
            self.turn()
        self._client.publish(self._presence, "online", qos=0, retain=True)

    @property
    def has_room(self) -> bool:
        return len(self._unanswered) < self._limit

    @property
    def is_idle(self) -> bool:
        return not self._unanswered

    def publish(self, topic: str, payload: bytes, answer: Answer, command_id: bytes = b"") -> None:
        about = _properties(PacketTypes.PUBLISH)
        if command_id:
            about.CorrelationData = command_id
        self._unanswered[self._client.publish(topic, payload, 1, properties=about).mid] = answer

    def turn(self) -> None:
        """Sends and receives, waiting a moment at most."""
        self._client.loop(_TURN_S)
        self._check_pause()
        self._turned_at = time.time()
        if self._ending or self._client.socket() is None:
            raise Lost(self._ending or "has closed the connection")

    def close(self) -> None:
        with suppress(OSError):
            self._client.disconnect(
                ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message")
            )
            if opened := self._client.socket():
                opened.close()

    def _check_pause(self) -> None:
        if (paused := time.time() - self._turned_at) > _PAUSE_S:
            raise Lost(f"was not heard for {paused:.0f} s, so commands that waited are dropped")

    def _on_socket_open(self, _client: Client, _data: None, opened: Any) -> None:
        """The name localhost is only a promise: this is where it led."""
        if self._broker.password and not self._broker.tls:
            assert isinstance(opened, socket.socket)
            if not is_loopback(opened.getpeername()[0]):
                raise Lost("is not on this computer, and gets no password without mqtts://")

    def _on_connect(
        self, client: Client, _data: None, _flags: Any, reason: ReasonCode, offers: Any
    ) -> None:
        if reason.is_failure:
            is_about_us = reason in ("Not authorized", "Bad user name or password")
            advice = ": check the user and the password" if is_about_us else ""
            if is_about_us and (password := self._broker.password) and password != password.strip():
                advice += ", which starts or ends with a space"
            advice += ": it must speak MQTT 5" if reason == "Unsupported protocol version" else ""
            self._ending = f"refuses the connection ({reason}){advice}"
            return
        self._limit = min(_IN_FLIGHT, getattr(offers, "ReceiveMaximum", _IN_FLIGHT))
        # At QoS 2 a command keeps the QoS that it was published with, and a lower one would hide
        # it. Retained ones are asked for, with their flag, in order to say that they are refused.
        options = SubscribeOptions(qos=2, retainAsPublished=True)
        client.subscribe(f"{self._broker.prefix}/+/command", options=options)

    def _on_disconnect(
        self, _client: Client, _data: None, flags: Any, reason: ReasonCode, _about: Any
    ) -> None:
        if flags.is_disconnect_packet_from_server:
            cause = f"has closed the connection ({reason})"
        elif reason == "Keep alive timeout":
            cause = "has stopped answering"
        elif self._limit:
            cause = "has closed the connection"
        else:
            cause = "hangs up at once: check the port, and whether it wants mqtts://"
        self._ending = self._ending or cause

    def _on_subscribe(
        self, _client: Client, _data: None, _mid: int, reasons: list[ReasonCode], _about: Any
    ) -> None:
        self.subscription = reasons[0]

    def _on_message(self, _client: Client, _data: None, message: MQTTMessage) -> None:
        self._check_pause()
        self._receive(message, self.subscription is not None and self.subscription.value > 0)

    def _on_publish(
        self, _client: Client, _data: None, mid: int, reason: ReasonCode, _about: Any
    ) -> None:
        if answer := self._unanswered.pop(mid, None):
            answer(str(reason) if reason.is_failure else None)
