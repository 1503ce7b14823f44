"""The nodes' requests: each message is stored once, and confirmed when it is on the disk."""

from collections.abc import Callable

from motekey.gateway import bodies, oscore
from motekey.gateway.bodies import Origin, Request
from motekey.gateway.commands import Commands
from motekey.gateway.invitations import Invitations
from motekey.gateway.outbox import Lane, Parcel, useful_s
from motekey.gateway.outcomes import MAX_PAYLOAD
from motekey.gateway.parts import Parts
from motekey.gateway.store import Message, Node

_HEAD = 6  # a message's clock and number


class Intake:
    def __init__(
        self,
        parts: Parts,
        invitations: Invitations,
        commands: Commands,
        on_newer_list: Callable[[], None],
    ) -> None:
        self._parts, self._invitations, self._commands = parts, invitations, commands
        self._on_newer_list = on_newer_list
        self._rivals: dict[int, bytes] = {}  # an earlier boot, if it sent the node's last request

    def take(self, origin: Origin, request: Request) -> None:
        parts = self._parts
        node = parts.store.node(origin.node)
        if parts.standing.is_revoked(origin.node, node):
            parts.note(
                f"refused a message in the name of node {origin.node}: it is revoked", "revoked"
            )
            return
        secrets = [(node.next_serial, node.next_secret), (node.serial, node.secret)] if node else []
        for serial, secret in secrets:
            context = parts.keyring.context(serial, secret, request.boot)
            if node and context and (opened := context.open(request)):
                is_new = secret == node.next_secret
                self._take_opened(origin, request, opened, context, node, is_new)
                return
        parts.note(f"a message in the name of node {origin.node} does not open", "unopened")
        parts.routes.hint(origin)
        self._invitations.unopened(origin)

    def _take_opened(
        self,
        origin: Origin,
        request: Request,
        opened: oscore.Opened,
        context: oscore.Context,
        node: Node,
        is_new_secret: bool,
    ) -> None:
        parts, payload = self._parts, opened.payload
        report = bodies.report(payload) if opened.code == oscore.PUT else None
        is_message = opened.code == oscore.POST and 0 <= len(payload) - _HEAD <= MAX_PAYLOAD
        if not (report or is_message):
            parts.note(
                f"node {node.node} sent a request that this release does not know", "request"
            )
            return
        known = parts.store.boot(node.node, request.boot)
        highest, last = known or (-1, None)
        if request.sequence < highest:
            return
        message: Message | None = None
        if request.sequence > highest:
            now, clock = parts.world.wall(), int.from_bytes(payload[:4])
            if is_new_secret:
                self._promote(node)
            if is_message and (number := int.from_bytes(payload[4:_HEAD])) != last:
                name, last = parts.standing.roster.name(node.node), number
                message = parts.store.add_message(
                    now, node.node, name, payload[_HEAD:], origin.hops, number, request.boot, clock
                )
            parts.store.save_boot(node.node, request.boot, request.sequence, last)
            if is_new_secret or self._is_present(node, request.boot, is_known=known is not None):
                node.boot = request.boot
                if report:
                    node.reported, node.report = now, payload
                parts.save_heard(node, origin, report)
                self._commands.stamp(node.node, request.boot, clock)
            if report and report.list_number > parts.standing.number:
                self._on_newer_list()
        # A repeat may be anybody's, so it does not choose the way of its answer.
        via = origin.parent if request.sequence > highest else None
        expires = parts.world.monotonic() + useful_s(origin.hops)
        parcel = Parcel(node.node, context.confirmation(request, opened), expires, via)

        def stored(is_kept: bool) -> None:
            if is_kept:
                parts.outbox.put(Lane.CONFIRMATIONS, (node.node, request.boot), parcel)
                if message:
                    parts.world.on_message(message)

        parts.store.then(stored)

    def _promote(self, node: Node) -> None:
        """The old secret goes. Its boots stay known, since any of them may have had the new one."""
        node.serial, node.secret = node.next_serial, node.next_secret
        node.next_serial = node.next_secret = None
        node.keyed_at = self._parts.world.wall()

    def _is_present(self, node: Node, boot: bytes, is_known: bool) -> bool:
        """Whether a fresh request is from the boot that runs now.

        Boot ids have no order. One request from an earlier boot was only delayed. Two in a row
        mean that it is alive, and that what seemed to follow it was the delayed one.
        """
        if self._rivals.pop(node.node, None) == boot or boot == node.boot or not is_known:
            return True
        self._rivals[node.node] = boot
        return False
