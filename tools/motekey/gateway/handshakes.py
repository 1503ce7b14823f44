"""The gateway's end of the handshakes, which travel in pieces."""

from dataclasses import dataclass, field

import cbor2

from motekey.formats.identity import node_id_of
from motekey.gateway import bodies, edhoc, routes
from motekey.gateway.assembly import Assembly
from motekey.gateway.bodies import Origin, Piece
from motekey.gateway.invitations import Invitations
from motekey.gateway.outbox import Lane, Parcel, useful_s
from motekey.gateway.parts import Parts
from motekey.gateway.store import Node

# More than a serial line can open in a session's life, so that forged ones push out no real one.
MAX_SESSIONS = 12_000
_IDLE_S = 120
_PIECE_GAP_S = 1.5  # so that each has gone some hops before the next: a relay may hold only one
_LEAST_PIECE = 32  # on a path that leaves less room, signposts make it
_REFUSAL = cbor2.dumps(1) + cbor2.dumps("Not authentic")


@dataclass(slots=True)
class _Session:
    heard: float
    party: edhoc.Party | None = None
    pieces: Assembly = field(default_factory=Assembly)
    answers: dict[int, bytes] = field(default_factory=dict)  # by their number, 2 and 4
    peer: edhoc.Peer | None = None  # while its secret has yet to reach the disk


class Handshakes:
    def __init__(self, parts: Parts, invitations: Invitations) -> None:
        self._parts, self._invitations = parts, invitations
        self._endpoint = edhoc.Endpoint(parts.credentials, parts.world.entropy)
        self._sessions: dict[tuple[int, int], _Session] = {}  # the least recently heard first

    def _session(self, origin: Origin, piece: Piece) -> _Session | None:
        now, key = self._parts.world.monotonic(), (origin.node, piece.handshake)
        while self._sessions:
            oldest = next(iter(self._sessions))
            if self._sessions[oldest].heard > now - _IDLE_S and len(self._sessions) < MAX_SESSIONS:
                break
            del self._sessions[oldest]
        session = self._sessions.pop(key, _Session(now) if piece.message == 1 else None)
        if session:
            session.heard, self._sessions[key] = now, session
        return session

    def take(self, origin: Origin, piece: Piece) -> None:
        if not (session := self._session(origin, piece)):
            return
        self._parts.routes.hint(origin)
        self._invitations.progress(origin)
        number = piece.message + piece.message % 2  # of the answer
        if number not in session.answers:
            if not piece.data or (number == 4 and not session.party):
                return
            if (count := session.pieces.add(piece)) < piece.length:
                if piece.end == piece.length:
                    self._send(origin, Piece(piece.handshake, piece.message, count))
                return
            (self._take_1 if number == 2 else self._take_3)(origin, session, piece)
        answer, offset = session.answers.get(number, b""), 0 if piece.data else piece.offset
        if offset >= len(answer):
            return
        hops = len(self._parts.routes.path(origin.node, origin.parent) or ())
        size = max(routes.room(hops) - bodies.PIECE_HEAD_BYTES, _LEAST_PIECE)
        replies = [
            Piece(piece.handshake, number, start, len(answer), answer[start:][:size])
            for start in range(offset, len(answer), size)
        ]
        if number == 2 or answer == _REFUSAL:
            self._send(origin, *replies)
        elif session.peer:
            self._keep(origin, session, session.peer, replies[0])
        else:
            self._conclude(origin, replies[0])

    def _parcel(self, origin: Origin, piece: Piece, due: float) -> Parcel:
        return Parcel(origin.node, piece.encode(), due + useful_s(origin.hops), origin.parent)

    def _send(self, origin: Origin, *pieces: Piece) -> None:
        for index, piece in enumerate(pieces):
            due = self._parts.world.monotonic() + index * _PIECE_GAP_S
            lane = (
                Lane.HANDSHAKES if self._invitations.admits_piece(origin.node) else Lane.UNINVITED
            )
            key = origin.node, piece.handshake, piece.message, piece.offset
            self._parts.outbox.put_at(due, lane, key, self._parcel(origin, piece, due))

    def _conclude(self, origin: Origin, message_4: Piece) -> None:
        """A node that has proved itself needs no place, and has one such answer waiting at most."""
        parcel = self._parcel(origin, message_4, self._parts.world.monotonic())
        self._parts.outbox.put(Lane.HANDSHAKES, (origin.node, 4), parcel)

    def _take_1(self, origin: Origin, session: _Session, last: Piece) -> None:
        party = edhoc.Party(self._endpoint, next(session.pieces.untried(last), b""))
        session.answers[2] = party.output or _REFUSAL
        if party.status == edhoc.OK:
            session.party = party
        else:
            text = f"a handshake from node {origin.node} is damaged, or in another suite or method"
            self._parts.note(text, "message 1")

    def _take_3(self, origin: Origin, session: _Session, last: Piece) -> None:
        """One that is damaged or forged gets no error, which would end the node's own."""
        party, note = session.party, self._parts.note
        assert party is not None
        for message in session.pieces.untried(last):
            party.receive(message)
            if party.status not in edhoc.NOT_THE_PEERS:
                break
        else:
            fault = "an error" if party.status == edhoc.PEER_ERROR else "damaged or forged"
            note(f"a handshake's third message, from node {origin.node}, is {fault}", "message 3")
            return
        session.party = None
        peer = party.conclude() if party.status == edhoc.OK else None
        if not peer:
            cause = "it does not have a node's certificate from this authority"
        elif node_id_of(peer.address) != origin.node:
            cause = f"its certificate is that of node {node_id_of(peer.address)}"
        elif peer.serial in self._parts.standing.serials:
            cause = f"its serial, {peer.serial}, is revoked"
        else:
            session.answers[4], session.peer = party.output, peer
            for key in [key for key in self._sessions if key[0] == origin.node]:
                if self._sessions[key].peer and self._sessions[key] is not session:
                    del self._sessions[key]  # its secret must not come to replace this one
            return
        session.answers[4] = _REFUSAL
        note(f"refused a handshake from node {origin.node}: {cause}", "refused")
        self._invitations.refused(origin.node)

    def _keep(self, origin: Origin, session: _Session, peer: edhoc.Peer, reply: Piece) -> None:
        """message_4 leaves once the secret is on the disk."""

        def stored(is_kept: bool) -> None:
            if is_kept:
                self._conclude(origin, reply)
                if session.peer:
                    self._parts.note(f"node {origin.node} is keyed, with serial {peer.serial}")
                    self._invitations.keyed(origin.node)
                session.peer = None

        store = self._parts.store
        node = store.node(origin.node) or Node(origin.node)
        node.next_serial, node.next_secret = peer.serial, self._parts.keyring.wrap(peer.secret)
        store.save(node)
        store.then(stored)
