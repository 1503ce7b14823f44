"""The node's OSCORE, on the host and the AVR, against RFC 8613's appendix C and against aiocoap."""

import random
from pathlib import Path

import aiocoap
import pytest
from aiocoap import oscore
from aiocoap.message import Direction

SHIMS = [Path(__file__).with_name("shim.c")]

h = bytes.fromhex
SECRET, SALT = bytes(range(1, 17)), h("9e7ca92223786340")

# The salt, the ID context and the client's id; then its key, the server's and the common IV.
CONTEXTS = {
    "C.1": (SALT, None, b"", "f0910ed7295e6ad4b54fc793154302ff ffb14e093c94c9cac9471648b4f98710"
            "4622d4dd6d944168eefb54987c"),
    "C.2": (b"", None, b"\0", "321b26943253c7ffb6003b0b64d74041 e57b5635815177cd679ab4bcec9d7dda"
            "be35ae297d2dace910c52e99f9"),
    "C.3": (SALT, h("37cbf3210017a2d3"), b"", "af2a1300a5e95788b356336eeecd2b92"
            "e39a0c7c77b43f03b4b39ab9a268699f 2ca58fb85ff1b81c0b7181b85e"),
}  # fmt: skip
SERVER = b"\1"
REQUEST, RESPONSE = h("01b3747631"), b"\x45\xffHello World!"


def fields(*values):
    values = (v.to_bytes(5) if isinstance(v, int) else v for v in values)
    return b"".join(b"\xff" if v is None else bytes([len(v)]) + v for v in values)


def derive(target, secret, salt, context, sender, recipient):
    keys = bytearray(45)
    inputs = fields(secret, salt, context, sender, recipient)
    assert target.call("shim_derive", keys, inputs).value == 4
    return bytes(keys)


def both_ends(target, name):
    salt, context, client, _ = CONTEXTS[name]
    ids = (client, SERVER), (SERVER, client)
    return [derive(target, SECRET, salt, context, *pair) for pair in ids]


def option(target, number, context, kid):
    out = bytearray(40)
    return bytes(out[: target.call("shim_write", out, fields(number, context, kid)).value])


def read(target, value):
    out = bytearray(60)
    return bytes(out[: target.call("shim_read", out, value or b"\0", len(value)).value])


def seal(target, keys, request, nonce, plaintext):
    text = bytearray(plaintext + bytes(8))
    target.call("shim_crypt", 1, keys, fields(*request, *nonce), text, len(plaintext))
    return bytes(text)


def opened(target, keys, request, nonce, ciphertext):
    text = bytearray(ciphertext)
    if target.call("shim_crypt", 0, keys, fields(*request, *nonce), text, len(text) - 8).value:
        return bytes(text[:-8])
    assert not any(text[:-8])
    return None


@pytest.mark.parametrize("name", CONTEXTS)
def test_the_rfc_s_keys(target, name):
    client, server = both_ends(target, name)
    assert client == h(CONTEXTS[name][3])
    assert server == client[16:32] + client[:16] + client[32:]


@pytest.mark.parametrize(
    ("name", "value", "ciphertext"),
    [
        ("C.1", "0914", "612f1092f1776f1c1668b3825e"),
        ("C.2", "091400", "4ed339a5a379b0b8bc731fffb0"),
        ("C.3", "19140837cbf3210017a2d3", "72cd7273fd331ac45cffbe55c3"),
    ],
    ids=["C.4", "C.5", "C.6"],
)
def test_the_rfc_s_requests(target, name, value, ciphertext):
    (client, server), (_, context, kid, _) = both_ends(target, name), CONTEXTS[name]
    assert option(target, 20, context, kid) == h(value)
    assert read(target, h(value)) == fields(20, context, kid)
    assert seal(target, client, (kid, 20), (kid, 20), REQUEST) == h(ciphertext)
    assert opened(target, server, (kid, 20), (kid, 20), h(ciphertext)) == REQUEST


@pytest.mark.parametrize(
    ("number", "value", "ciphertext"),
    [
        (None, "", "dbaad1e9a7e7b2a813d3c31524378303cdafae119106"),
        (0, "0100", "4d4c13669384b67354b2b6175ff4b8658c666a6cf88e"),
    ],
    ids=["C.7", "C.8"],
)
def test_the_rfc_s_responses(target, number, value, ciphertext):
    client, server = both_ends(target, "C.1")
    request = b"", 20
    nonce = request if number is None else (SERVER, number)
    assert option(target, number, None, None) == h(value)
    assert read(target, h(value)) == fields(number, None, None)
    assert seal(target, server, request, nonce, RESPONSE) == h(ciphertext)
    assert opened(target, client, request, nonce, h(ciphertext)) == RESPONSE
    assert opened(target, client, (b"", 21), nonce, h(ciphertext)) is None
    assert opened(target, server, request, nonce, h(ciphertext)) is None


@pytest.mark.parametrize(
    "value",
    [
        *("00", "2114", "4114", "8114"),  # no flags, or reserved ones
        *("06010203040506", "0701020304050607"),  # reserved lengths
        *("01", "0501020304", "020014"),  # a partial IV that is cut short, or has a leading zero
        *("1114", "111402aa", "1114ffaa", "011400"),  # the same for the context; a byte left over
        "09140102030405060708",  # a kid that no nonce holds
    ],
)
def test_a_malformed_option_is_refused(target, value):
    assert read(target, h(value)) == b""


class Peer(oscore.CanProtect, oscore.CanUnprotect, oscore.SecurityContextUtils):
    alg_aead = oscore.algorithms["AES-CCM-16-64-128"]
    hashfun = oscore.hashfunctions["sha256"]
    echo_recovery = None

    def __init__(self, secret, salt, context, sender, recipient, number):
        self.sender_id, self.recipient_id, self.id_context = sender, recipient, context
        self.derive_keys(salt, secret)
        self.sender_sequence_number = number
        self.recipient_replay_window = oscore.ReplayWindow(32, lambda: None)
        self.recipient_replay_window.initialize_empty()

    def post_seqnoincrease(self):
        pass


@pytest.mark.parametrize("number", [0, 255, 256, 2**16, 2**24 + 5, 2**32, 2**40 - 2])
def test_it_talks_to_aiocoap(target, number):
    draw = random.Random(number)
    secret, salt, context = draw.randbytes(16), draw.randbytes(8), draw.randbytes(number % 24)
    ours, theirs = draw.randbytes(7 - number % 7), draw.randbytes(number % 7)
    keys = derive(target, secret, salt, context, ours, theirs)
    peer = Peer(secret, salt, context, theirs, ours, number)
    payload, stamp = draw.randbytes(1 + number % 70), (ours, number)

    request = aiocoap.Message(code=aiocoap.POST, oscore=option(target, number, context, ours))
    request.payload = seal(target, keys, stamp, stamp, b"\2\xff" + payload)
    request.direction = Direction.INCOMING
    inner, identifiers = peer.unprotect(request)
    assert (inner.code, inner.payload) == (aiocoap.POST, payload)
    response, _ = peer.protect(aiocoap.Message(code=aiocoap.CHANGED), identifiers)
    assert opened(target, keys, stamp, stamp, response.payload) == b"\x44"

    command, _ = peer.protect(aiocoap.Message(code=aiocoap.POST, payload=payload))
    stamp = theirs, number
    assert read(target, command.opt.oscore) == fields(number, context, theirs)
    assert opened(target, keys, stamp, stamp, command.payload) == b"\2\xff" + payload
    for at in 0, len(command.payload) - 1:
        altered = bytearray(command.payload)
        altered[at] ^= 1
        assert opened(target, keys, stamp, stamp, bytes(altered)) is None
