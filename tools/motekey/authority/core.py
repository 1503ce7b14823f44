"""What an authority knows and does, whether it lives in a folder or in a simulation."""

import hashlib
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from motekey import suites
from motekey.authority import admission
from motekey.common.errors import MotekeyError
from motekey.formats import identity
from motekey.formats.identity import Identity, Trust
from motekey.revocation import lists

# Gives 64 bytes for a purpose and a node.
Entropy = Callable[[str, int], bytes]

GATEWAY = 0  # stands for a node's id in the gateway's certificates


def system_entropy(_purpose: str, _node: int) -> bytes:
    return secrets.token_bytes(64)


@dataclass(frozen=True)
class Network:
    """What is fixed when the authority is made."""

    suite: str
    method: int
    pan_id: int
    public_key: bytes
    simulated: bool
    addresses: str = identity.MOTEKEY_ADDRESSES  # the scheme, for nodes that are given none

    def verifies(self, message: bytes, signature: bytes) -> bool:
        """Whether the authority signed it. Bytes after r and s are passed over."""
        curve = suites.SUITES[self.suite].signature
        assert curve.verify is not None
        digest = hashlib.sha256(message).digest()
        return curve.verify(self.public_key, digest, signature[: 2 * curve.scalar_bytes])


@dataclass(frozen=True)
class Request:
    node: int
    address: bytes | None = None  # by default the one that the node had, or one made from its id
    name: str = ""


@dataclass(frozen=True)
class Issued:
    node: int
    serial: int
    address: bytes
    name: str
    certificate: bytes


@dataclass
class Ledger:
    """The authority's state, less its secrets."""

    network: Network
    issued: dict[int, Issued] = field(default_factory=dict)  # by serial, oldest first
    revocations: bytes = b""  # the latest signed list
    given_lists: set[bytes] = field(default_factory=set)  # fingerprints of those that have left
    # Lists below this number may have left unrecorded: by a ledger of version 1, or by a copy that
    # this one was reconciled with.
    recorded_from: int = 0
    # The latest admission key that has left. The first counts from the start: a backup that was
    # made before any flashing must not take it for a secret.
    given_epoch: int = 0
    written: set[int] = field(default_factory=set)  # serials that went to a board or a file

    @property
    def status(self) -> lists.Contents:
        if not self.revocations:
            return lists.Contents(number=0, epoch=0, oldest=0, serials=())
        return lists.contents(self.revocations)

    def nodes(self) -> dict[int, Issued]:
        """Each node's latest certificate."""
        return {entry.node: entry for entry in self.of_nodes()}

    def of_nodes(self) -> list[Issued]:
        return [entry for entry in self.issued.values() if entry.node != GATEWAY]

    def of_gateways(self) -> list[Issued]:
        """Oldest first. All but the last are revoked."""
        return [entry for entry in self.issued.values() if entry.node == GATEWAY]

    def valid(self) -> list[Issued]:
        """The nodes' certificates that are not revoked."""
        revoked = set(self.status.serials)
        return [entry for entry in self.of_nodes() if entry.serial not in revoked]

    def free_serials(self) -> Iterator[int]:
        revoked = set(self.status.serials)
        # A revoked serial that we never issued is another copy's, as are those before it.
        foreign = () if self.network.simulated else revoked - self.issued.keys()
        serials = range(max(foreign, default=0) + 1, identity.MAX_SERIAL + 1)
        return (n for n in serials if n not in revoked and n not in self.issued)

    def note_given(self) -> None:
        if self.revocations:
            self.given_lists.add(lists.fingerprint(self.revocations))
        self.given_epoch = self.status.epoch

    def staleness(self, held: bytes) -> str | None:
        """What shows that another copy of this ledger signed the list `held`, if anything does."""
        is_ours = held[lists.SIGNED] == self.revocations[lists.SIGNED]
        if is_ours or not lists.is_genuine(held, self.network.verifies):
            return None
        ours, theirs = self.status, lists.contents(held)
        if unknown := set(theirs.serials) - set(ours.serials):
            return f"revokes serial {min(unknown)}, which this folder does not"
        if theirs.number >= self.recorded_from and lists.fingerprint(held) not in self.given_lists:
            return "is not one that this folder has given out"
        if theirs.epoch > self.given_epoch or theirs.oldest > ours.oldest:
            return "has newer admission keys than this folder"
        return None


@dataclass(repr=False)
class Secrets:
    signing_key: int
    chain_end: bytes  # the admission key of the last epoch
    node_keys: dict[int, bytes] = field(default_factory=dict)  # by serial


def _check_address(node: int, address: bytes, holders: dict[int, Issued]) -> None:
    """`holders` has the valid certificates, by their firmware's node_id."""
    node_id = identity.node_id_of(address)
    holder = holders.get(node_id)
    deciding = f"whose {'last' if any(address[-2:]) else 'first'} two bytes"
    if holder and holder.address == address:
        clash = f"which is node {holder.node}'s"
    elif holder:
        clash = (
            f"{deciding} give it the node_id {node_id}, as node {holder.node}'s"
            f" {holder.address.hex(':')} does"
        )
    elif node_id == identity.SINK != node:
        clash = f"{deciding} make it the sink: only node {identity.SINK}'s may do so"
    else:
        return
    raise MotekeyError(f"node {node} cannot have the address {address.hex(':')}, {clash}")


def _first(serials: Iterator[int]) -> int:
    if not (serial := next(serials, 0)):
        raise MotekeyError(f"an authority has only {identity.MAX_SERIAL} serials")
    return serial


class Authority:
    """Each method either makes its whole change, or raises MotekeyError and makes none."""

    def __init__(self, ledger: Ledger, held: Secrets, entropy: Entropy = system_entropy) -> None:
        self.ledger = ledger
        self.secrets = held
        self.suite_id = suites.SUITES[ledger.network.suite].id
        self._entropy = entropy

    @property
    def network(self) -> Network:
        return self.ledger.network

    def sign(self, message: bytes) -> bytes:
        sign = suites.authority_curve(self.suite_id).sign
        assert sign is not None
        return sign(self.secrets.signing_key, hashlib.sha256(message).digest())

    def _bare(self, address: bytes, private_key: bytes, serial: int) -> Identity:
        network = self.network
        settings = network.method, self.suite_id, network.pan_id, network.simulated
        return Identity(address, b"", b"", private_key, *settings, serial)

    def _new_key(self, purpose: str, node: int) -> bytes:
        curve = suites.credential_curve(self.suite_id, self.network.method)
        return curve.private_key(self._entropy(purpose, node)).to_bytes(curve.scalar_bytes)

    def provision(self, requests: Sequence[Request], reissue: bool = False) -> list[Issued]:
        """Makes a key and a certificate for each node. `reissue` allows ids that were revoked."""
        nodes, revoked = self.ledger.nodes(), set(self.ledger.status.serials)
        holders = {identity.node_id_of(entry.address): entry for entry in self.ledger.valid()}
        taken = revoked | self.ledger.issued.keys()
        serials = self.ledger.free_serials()
        made: list[Issued] = []
        keys: dict[int, bytes] = {}
        for request in requests:
            node, earlier = request.node, nodes.get(request.node)
            usual = identity.address_of(node, self.network.addresses)
            address = request.address or (earlier.address if earlier else usual)
            if earlier and earlier.serial not in revoked:
                raise MotekeyError(
                    f"node {node} is already provisioned: for a new key, revoke it and then"
                    " give --reissue"
                )
            if earlier and not reissue:
                raise MotekeyError(f"node {node} is revoked: --reissue would give it a new key")
            _check_address(node, address, holders)
            # A simulation's serials are its ids, so that adding a mote changes no other's image.
            own = [node] if self.network.simulated and node <= identity.MAX_SERIAL else []
            free = (n for n in chain(own, serials) if n not in taken and n not in keys)
            serial = _first(free)
            purpose = f"method {self.network.method} key" + (f" {serial}" if earlier else "")
            keys[serial] = self._new_key(purpose, node)
            signed = identity.certificate(self._bare(address, keys[serial], serial), self.sign)
            name = request.name or (earlier.name if earlier else "")
            nodes[node] = Issued(node, serial, address, name, signed)
            holders[identity.node_id_of(address)] = nodes[node]
            made.append(nodes[node])
        self.secrets.node_keys.update(keys)
        self.ledger.issued.update((entry.serial, entry) for entry in made)
        return made

    def provision_gateway(self, reissue: bool = False) -> Issued:
        """Makes the gateway's key, which is kept only until `forget_gateway_key`."""
        if earlier := self.ledger.of_gateways():
            if earlier[-1].serial not in self.ledger.status.serials:
                raise MotekeyError(
                    "the gateway is already provisioned, in another folder: for a new key, run"
                    " `motekey revoke --gateway` and then give --reissue"
                )
            if not reissue:
                raise MotekeyError("the gateway is revoked: --reissue would give it a new key")
        # In a simulation the low serials are the motes' ids.
        last = self.network.simulated and identity.MAX_SERIAL not in self.ledger.issued
        serial = identity.MAX_SERIAL if last else _first(self.ledger.free_serials())
        key = self._new_key(f"method {self.network.method} gateway key {serial}", GATEWAY)
        signed = identity.certificate(self._bare(identity.GATEWAY_ADDRESS, key, serial), self.sign)
        self.secrets.node_keys[serial] = key
        self.ledger.issued[serial] = Issued(GATEWAY, serial, identity.GATEWAY_ADDRESS, "", signed)
        return self.ledger.issued[serial]

    def gateway(self) -> Identity | None:
        """The gateway's identity, while its key is still here."""
        for entry in self.ledger.of_gateways():
            if entry.serial in self.secrets.node_keys:
                return self._whole(entry)
        return None

    def forget_gateway_key(self, serial: int) -> None:
        self.ledger.written.add(serial)
        self.secrets.node_keys.pop(serial, None)

    def _whole(self, entry: Issued) -> Identity:
        bare = self._bare(entry.address, self.secrets.node_keys[entry.serial], entry.serial)
        return replace(bare, credential=entry.certificate)

    def _latest(self, node: int) -> Issued:
        if not (entry := self.ledger.nodes().get(node)):
            raise MotekeyError(f"this authority has not provisioned node {node}")
        return entry

    def identity(self, node: int) -> Identity:
        entry = self._latest(node)
        if entry.serial not in self.secrets.node_keys:
            raise MotekeyError(f"node {node} is revoked")
        return self._whole(entry)

    def revoke(
        self, nodes: Iterable[int], rekey: bool = True, gateway: bool = False
    ) -> list[Issued]:
        """Signs a list that adds these nodes, and returns those that were not yet on it.

        A revoked node may know the admission key, so with `rekey` the list has an unspent one.
        The gateway never knew it.
        """
        status = self.ledger.status
        entries = [self._latest(node) for node in dict.fromkeys(nodes)]
        if gateway:
            if not self.ledger.of_gateways():
                raise MotekeyError("this authority has not provisioned a gateway")
            entries.append(self.ledger.of_gateways()[-1])
        added = [entry for entry in entries if entry.serial not in status.serials]
        if len(status.serials) + len(added) > lists.CAPACITY:
            raise MotekeyError(
                f"nodes hold {lists.CAPACITY} revocations, and {len(status.serials)} are in use:"
                f" {len(added)} more need a new authority, and reflashing"
            )
        if added:
            serials = (*status.serials, *(entry.serial for entry in added))
            is_known = any(entry.node != GATEWAY for entry in added)
            epoch = self.unspent_epoch if rekey and is_known else status.epoch
            self._publish(status.number + 1, serials, epoch, status.oldest)
        return added

    @property
    def unspent_epoch(self) -> int:
        """That of the first admission key which has not left the authority."""
        return self.ledger.given_epoch + 1

    def rekey(self, oldest: int | None = None) -> None:
        """Signs a list with a key that nobody has. Keys before epoch `oldest` stop working."""
        status, epoch = self.ledger.status, self.unspent_epoch
        if oldest is not None and not status.oldest <= oldest <= epoch:
            raise MotekeyError(f"the oldest epoch to admit must be from {status.oldest} to {epoch}")
        self._publish(status.number + 1, status.serials, epoch, oldest or status.oldest)

    def reconcile(self, held: bytes) -> list[Issued]:
        """Signs a list that follows both ours and `held`, which another copy of the ledger signed.

        Returns the certificates that this revokes.
        """
        if not lists.is_genuine(held, self.network.verifies):
            raise MotekeyError("that list does not have this authority's signature")
        ours, theirs = self.ledger.status, lists.contents(held)
        serials = tuple(dict.fromkeys((*theirs.serials, *ours.serials)))
        added = [entry for entry in self.ledger.valid() if entry.serial in serials]
        # A node that only we revoke may know the other copy's key, and the reverse.
        epoch = min(max(theirs.epoch + 1, self.unspent_epoch), admission.LAST_EPOCH)
        oldest = max(ours.oldest, theirs.oldest)
        self._publish(max(ours.number, theirs.number) + 1, serials, epoch, oldest)
        self.ledger.given_lists.add(lists.fingerprint(held))
        self.ledger.recorded_from = max(self.ledger.recorded_from, theirs.number)
        self.give_out()
        return added

    def _publish(self, number: int, serials: Sequence[int], epoch: int, oldest: int) -> None:
        if epoch > admission.LAST_EPOCH:
            raise MotekeyError(f"all {admission.LAST_EPOCH + 1} admission keys have been used")
        self.ledger.revocations = lists.encode(
            number,
            serials,
            epoch=epoch,
            oldest=max(oldest, epoch - admission.EPOCHS_BACK),
            admission_key=admission.key_at(epoch, self.secrets.chain_end),
            sign=self.sign,
        )
        for serial in serials:
            self.secrets.node_keys.pop(serial, None)

    def revocations(self) -> bytes:
        """The signed list, which is empty until the first revocation or new admission key."""
        return self.ledger.revocations

    def admission_key(self) -> tuple[int, bytes]:
        epoch = self.ledger.status.epoch
        return epoch, admission.key_at(epoch, self.secrets.chain_end)

    def give_out(self) -> None:
        """Records that the list and its admission key leave. Save the ledger before they do."""
        self.ledger.note_given()

    def node_keys(self) -> dict[bytes, bytes]:
        """The private keys of the nodes that are not revoked, by address."""
        return {
            entry.address: self.secrets.node_keys[entry.serial] for entry in self.ledger.valid()
        }

    def was_written(self, node: int) -> bool:
        """Whether the node's present certificate has gone to a board or to an image's file."""
        return self._latest(node).serial in self.ledger.written

    def note_written(self, node: int) -> None:
        self.ledger.written.add(self._latest(node).serial)

    def forget_written(self, node: int) -> None:
        """Takes `note_written` back, after a writing that failed."""
        self.ledger.written.discard(self._latest(node).serial)

    def trust(self) -> Trust:
        return Trust(self.network.public_key, *self.admission_key(), self.revocations())

    def image(self, node: int) -> bytes:
        """The node's EEPROM as of now, with a seed that nothing else holds. Write it only once."""
        return self.image_of(self.identity(node))

    def image_of(self, node: Identity, peers: Sequence[Identity] = ()) -> bytes:
        seed = self._entropy("seed", int.from_bytes(node.address))[:32]
        self.give_out()
        return identity.eeprom_image(node, peers, seed, self.trust())
