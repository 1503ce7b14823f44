"""Secured frames with a key index, from IEEE 802.15.4 and docs/reference/formats.md."""

import struct

from motekey.formats.identity import address_of
from support import link_wire, mbedtls
from support.link_network import Network, Secured

OWN_INDEX = 255
GOODBYE, GOODBYE_TOO = b"\x10", b"\x11"


def indexed(key, index, source, destination, counter, payload, sequence=0):
    head = link_wire.header(source, destination, sequence, secured=True)
    head += struct.pack("<BIB", 0x0E, counter, index)
    nonce = address_of(source) + struct.pack(">IB", counter, 6)
    return head + mbedtls.ccm_encrypt(key, nonce, head, payload, 8)


def hello(key, index, counter, answers=0, asks=False, part=0, next_key=b""):
    """Of a node that has no revocation list."""
    head = struct.pack("<BBBBI", 1, asks, answers, index, counter)
    return head + key + bytes(4) + part.to_bytes(2) + next_key


def opened(key, frame):
    """The payload of a unicast frame, or None if it is not under that key."""
    size = 27 if frame[21] & 8 else 26
    nonce = frame[20:12:-1] + frame[25:21:-1] + b"\x06"
    try:
        return mbedtls.ccm_decrypt(key, nonce, frame[:size], frame[size:], 8)
    except mbedtls.Refused:
        return None


def is_hello(packet):
    return isinstance(packet, Secured) and len(packet.raw) - 27 - 8 in (30, 46)


def is_goodbye(packet):
    """Or the answer to one."""
    return isinstance(packet, Secured) and len(packet.raw) - 27 - 8 == 1


def keyed_pair(kind=None, host="host", **options):
    """A network, its node 1, which is the build under test, and node 2 on the host."""
    network = Network(kind=host, **options)
    network.edges = [(1, 2)]
    nodes = network.add(1, [2], kind=kind), network.add(2, [1])
    network.converge(30)
    return network, *nodes


def lose(network, wanted, count=10**9):
    """Loses the next `count` packets that are `wanted`, and lists them as that happens."""
    lost = []

    def tamper(packet):
        if len(lost) < count and wanted(packet):
            lost.append(packet)
            return None
        return packet

    network.tamper = tamper
    return lost


def lose_nothing(network):
    network.tamper = lambda packet: packet
