"""The EEPROM store: what the tools write, the node reads; and a seed never repeats."""

import hmac
import random
import struct
import zlib
from pathlib import Path

import cbor2
import pytest

from motekey.authority import simulation
from motekey.common.errors import MotekeyError
from motekey.formats import identity
from support import mbedtls
from support.link_resumption import era_at

SHIMS = [Path(__file__).with_name("shim.c")]
OK, AGAIN, STATE, UNSUPPORTED, FORMAT, CREDENTIAL, NO_KEY, NO_SEED = 0, 1, -2, -4, -9, -10, -12, -13
SIZE = 1024
ADVANCE_SIZE = 72
SEED = bytes(range(32))
NODE, *PEERS = (simulation.identity_by_kid(n, seed=1) for n in (0x1234, 2, 0x0302, 3))
IMAGE = identity.eeprom_image(NODE, PEERS, SEED)

# Version 1, from docs/reference/formats.md. Every later release must read these very bytes.
VERSION_1, VERSION_1_CERTIFIED = (
    bytes.fromhex(Path(__file__).with_name(name).read_text())
    for name in ("version_1.txt", "version_1_certified.txt")
)


class Store:
    def __init__(self, target, image=IMAGE):
        self.target = target
        self.eeprom, self.advance = target.symbol("eeprom"), target.symbol("advance")
        self.load(image)

    def load(self, image):
        self.target.write(self.eeprom, bytes(image[:SIZE]).ljust(SIZE, b"\xff"))

    def call(self, name, *arguments):
        return self.target.call(f"mk_store_{name}", self.target.symbol("store"), *arguments)

    def read(self, offset=0, size=SIZE):
        return self.target.read(self.eeprom + offset, size)

    def identity(self):
        out = bytearray(b"\x55" * 32)
        if status := self.call("find_identity", out).value:
            assert not any(out)
            return status
        *fixed, a, b, c, d, e, f = struct.unpack_from("<8sHBb6H", out)
        return (*fixed, self.read(a, b), self.read(c, d), self.read(e, f))

    def network_keys(self):
        """The authority's key, and the admission key after its epoch."""
        out = bytearray(32)
        assert self.call("find_identity", out).value == OK
        return tuple(self.read(*span) for span in struct.iter_unpack("<2H", out[24:]))

    def peer(self, kid, index=0):
        span = bytearray(b"\x55" * 4)
        if status := self.call("find_peer", kid, len(kid), index, span).value:
            assert not any(span)
            return status
        return self.read(*struct.unpack("<2H", span))

    def boot(self, cut_at=None, spoil=lambda byte: byte ^ 0x10, power_stays=False, noise=None):
        """The boot's seed or error; None if the power fails in write number `cut_at`."""
        seed = bytearray(32)
        begin = ("seed_begin_with", noise, len(noise)) if noise else ("seed_begin",)
        self.calls = [self.call(begin[0], self.advance, *begin[1:])]
        while self.calls[-1].value == AGAIN:
            assert not any(seed)
            offset, value = struct.unpack("<HB", self.target.read(self.advance, 3))
            failing = len(self.calls) - 1 == cut_at
            self.target.write(self.eeprom + offset, bytes([spoil(value) if failing else value]))
            if failing and not power_stays:
                return None
            self.calls.append(self.call("seed_step", self.advance, seed))
        assert not any(self.target.read(self.advance, ADVANCE_SIZE))
        assert any(seed) == (self.calls[-1].value == OK)
        return self.calls[-1].value or bytes(seed)


def fields(node):
    fixed = (node.address, node.pan_id, node.method, node.suite)
    return (*fixed, node.private_key, node.kid, node.credential)


def record(kind, body):
    data = struct.pack(">BH", kind, len(body)) + body
    return data + struct.pack("<I", zlib.crc32(data))


def test_the_node_reads_what_the_tool_wrote(target):
    store = Store(target)
    assert store.identity() == fields(NODE)
    assert [store.peer(peer.kid) for peer in PEERS] == [peer.credential for peer in PEERS]
    assert [store.peer(kid) for kid in (b"", b"\x04", b"\x02\x03", b"\x03\x02\0")] == [
        CREDENTIAL
    ] * 4


def test_version_1_opens(target):
    store = Store(target, VERSION_1)
    assert store.identity() == (b"address!", 0xABCD, 3, -24, b"private", b"\x01\x02", b"mine")
    assert [store.peer(b"\x07", index) for index in range(3)] == [b"first", b"second", CREDENTIAL]
    assert store.boot() == hmac.digest(SEED, b"\x02", "sha256")


def test_version_1_opens_with_a_certificate(target):
    store = Store(target, VERSION_1_CERTIFIED)
    assert store.identity() == (b"address!", 0xABCD, 0, 2, b"private", b"", b"certificate")
    assert store.network_keys() == (b"\x04authority", b"\x01\x02an admission key")


@pytest.mark.parametrize("image", [VERSION_1, VERSION_1_CERTIFIED], ids=["kids", "certified"])
def test_what_the_link_keeps_in_the_free_bytes_of_version_1_changes_no_reading(target, image):
    def read(store):
        return store.identity(), store.network_keys(), store.peer(b"\x07", 1), store.boot()

    free = era_at(image.ljust(SIZE, b"\xff"))
    used = image.ljust(free, b"\xff")[:free] + bytes(at % 5 for at in range(free, SIZE))
    assert read(Store(target, used)) == read(Store(target, image))


def test_the_node_reads_what_an_authority_wrote(target):
    authority = simulation.authority([5], seed=1)
    store, (epoch, key) = Store(target, authority.image(5)), authority.admission_key()
    assert store.identity() == fields(authority.identity(5))
    assert store.network_keys() == (authority.network.public_key, epoch.to_bytes(2) + key)
    store.load(authority.image_of(NODE, PEERS))
    assert store.network_keys() == (b"", epoch.to_bytes(2) + key)


def test_a_certificate_needs_whole_network_keys(target):
    store, whole = Store(target), VERSION_1_CERTIFIED
    authority_at, admission_at = whole.index(b"\x04auth") - 3, whole.index(b"an admission") - 5
    faulty = [
        whole[:authority_at] + whole[admission_at:],
        whole[:authority_at] + record(3, b"") + whole[admission_at:],
        whole[:admission_at] + record(4, bytes(17)),
        *(
            whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
            for at in range(authority_at, len(whole))
            if at != admission_at
        ),
    ]
    for image in faulty:
        store.load(image)
        assert store.identity() == FORMAT


@pytest.mark.parametrize(
    "image, identity_status, seed_status",
    [
        (b"", NO_KEY, NO_SEED),
        (bytes(SIZE), NO_KEY, NO_SEED),
        (IMAGE[:8] + b"\x02" + IMAGE[9:], UNSUPPORTED, UNSUPPORTED),
        (IMAGE[:16], FORMAT, NO_SEED),
        (IMAGE[:16] + bytes(SIZE), FORMAT, NO_SEED),
    ],
    ids=["erased", "zeros", "newer", "header only", "header and zeros"],
)
def test_an_unusable_eeprom_is_reported_and_left_alone(target, image, identity_status, seed_status):
    store = Store(target, image)
    before = store.read()
    assert (store.identity(), store.boot()) == (identity_status, seed_status)
    assert store.peer(b"\x02") == CREDENTIAL
    assert store.read() == before


def test_damage_to_any_byte_of_a_record_is_noticed(target):
    store = Store(target)
    second = IMAGE.index(PEERS[0].credential) - 5
    for offset in range(88, IMAGE.index(PEERS[1].credential) - 6):
        store.load(IMAGE[:offset] + bytes([IMAGE[offset] ^ 0x80]) + IMAGE[offset + 1 :])
        if offset < second:
            assert store.identity() == FORMAT
        else:
            assert store.peer(PEERS[0].kid) == CREDENTIAL


def test_lengths_that_overrun_a_record_are_refused(target):
    store = Store(target)
    for body in (bytes(12), bytes(13), bytes(13) + b"\x02k", bytes(13) + b"\x01k\x02i"):
        store.load(IMAGE[:88] + record(1, body) + record(2, b"") + record(2, b"\x02k"))
        assert (store.identity(), store.peer(b"k")) == (FORMAT, CREDENTIAL)
    for length in (2904, 2905, 2906, 3905, 0xFFA1, 0xFFFF):
        store.load(IMAGE[:88] + struct.pack(">BH", 1, length))
        assert (store.identity(), store.peer(b"k")) == (FORMAT, CREDENTIAL)


def test_each_boot_advances_the_seed_and_forgets_the_old_one(target):
    store, stored = Store(target), SEED
    for _ in range(3):
        assert store.boot() == hmac.digest(stored, b"\x02", "sha256")
        stored = hmac.digest(stored, b"\x01", "sha256")
        slots = {store.read(16, 36), store.read(52, 36)}
        assert slots == {stored + struct.pack("<I", zlib.crc32(stored)), b"\xff" * 36}
    assert store.read(88, SIZE - 88) == IMAGE[88:SIZE]
    assert store.call("seed_step", store.advance, bytearray(32)).value == STATE


@pytest.mark.parametrize("noise", [b"\0", bytes(range(200))])
def test_noise_enters_both_this_seed_and_the_next(target, noise):
    store, mixed = Store(target), hmac.digest(SEED, b"\x03" + noise, "sha256")
    assert store.boot(noise=noise) == hmac.digest(mixed, b"\x02", "sha256")
    assert store.read(52, 32) == hmac.digest(mixed, b"\x01", "sha256")
    seed = bytearray(SEED)
    target.call("mk_store_mix", seed, noise, len(noise))
    assert seed == mixed


def test_a_power_cut_in_any_write_never_repeats_a_seed(target):
    store, rng = Store(target), random.Random(1)
    seeds = [store.boot()]
    for write in range(len(store.calls) - 1):
        assert store.boot(write, lambda _: rng.randrange(256)) is None
        assert store.boot(rng.randrange(72)) is None
        seeds.append(store.boot())
    assert all(isinstance(seed, bytes) for seed in seeds)
    assert len(set(seeds)) == len(seeds) == 73
    assert store.identity() == fields(NODE)


@pytest.mark.parametrize("write", [0, 35, 36, 71])
def test_a_write_that_does_not_hold_gives_no_seed(target, write):
    assert Store(target).boot(write, power_stays=True) == NO_SEED


def test_a_missing_or_decayed_seed_is_not_replaced_by_an_earlier_one(target):
    store = Store(target)
    store.boot()
    target.write(store.eeprom + 60, bytes([store.read(60, 1)[0] ^ 1]))
    assert store.boot() == NO_SEED
    store.load(identity.eeprom_image(NODE, PEERS, None))
    assert (store.identity(), store.boot()) == (fields(NODE), NO_SEED)


def test_the_instruction_path_does_not_depend_on_the_seed(target):
    store, runs = Store(target), set()
    for seed in (bytes(32), b"\xff" * 32, SEED):
        store.load(identity.eeprom_image(NODE, PEERS, seed))
        assert store.boot() == hmac.digest(seed, b"\x02", "sha256")
        runs.add(tuple(store.calls))
    assert len(runs) == 1


def test_a_credential_binds_the_address_to_the_key():
    point = mbedtls.P256.public_key(NODE.private_key)
    key = {1: 2, 2: b"\x12\x34", -1: 1, -2: point[1:33], -3: point[33:]}
    claims = {2: "02-00-00-00-00-00-12-34", 8: {1: key}}
    assert cbor2.dumps(claims, canonical=True) == NODE.credential


def test_a_simulations_images_follow_from_its_seed():
    pair = {1: [2], 2: [1]}
    first, again, other = (simulation.network(pair, seed) for seed in (1, 1, 2))
    assert first == again
    assert len({image[16:48] for image in [*first.values(), *other.values()]}) == 4
    assert len({image[105:137] for image in [*first.values(), *other.values()]}) == 4


def test_a_crowded_node_trusts_the_first_peers_that_fit():
    image = simulation.network({1: range(2, 60)}, seed=1, credentials="kid")[1]
    peers = [simulation.identity_by_kid(node, 1) for node in range(2, 60)]
    assert [peer.credential in image for peer in peers] == [True] * 22 + [False] * 36
    assert image[4000:] == b"\xff" * 96
    with pytest.raises(MotekeyError, match="holds 23 peers, not 58"):
        identity.eeprom_image(NODE, peers, SEED)
