"""Finds a link's keys in a node's RAM through the image's symbols. No image ever outputs one."""

from collections.abc import Callable

from motekey.elf import Image
from motekey.formats.identity import address_of

_TABLE = "mk_net_neighbours"
_LAYOUT = ("", "_count", "_stride", "_address_offset", "_key_offset")
_BROADCAST = ("mk_net", "mk_net_broadcast_key_offset", "mk_net_broadcast_index_offset")
_SHARED = "baseline_key"
_KEY_BYTES = 16
_SECURED = 0x08
_DATA_SECURITY = b"\x06"  # follows the 21-byte header of the application's unicast frames


def link_key(image: Image, read: Callable[[int, int], bytes], peer: int) -> bytes | None:
    """The key shared with `peer`, given `read(address, size)`. None for a stripped image."""
    if any(_TABLE + name not in image.symbols for name in _LAYOUT):
        return None
    table, count, stride, address_at, key_at = (
        image.symbols[_TABLE + name].address for name in _LAYOUT
    )
    address = address_of(peer)
    for entry in (table + index * stride for index in range(count)):
        if read(entry + address_at, len(address)) == address:
            key = read(entry + key_at, _KEY_BYTES)
            if any(key):  # a released entry may keep its address, but its key is wiped
                return key
    return None


def broadcast_key(image: Image, read: Callable[[int, int], bytes]) -> tuple[int, bytes] | None:
    """The index and the key under which the node broadcasts. None for a stripped image."""
    if any(name not in image.symbols for name in _BROADCAST):
        return None
    base, key_at, index_at = (image.symbols[name].address for name in _BROADCAST)
    index = read(base + index_at, 1)[0]
    return (index, read(base + key_at, _KEY_BYTES)) if index else None


def links_limit(image: Image, read: Callable[[int, int], bytes]) -> int | None:
    """How many neighbours the node keys at once. None unless further ones take turns."""
    if "mk_net_links_limit_offset" not in image.symbols:
        return None
    symbols = image.symbols
    return read(symbols["mk_net"].address + symbols["mk_net_links_limit_offset"].address, 1)[0]


def shared_key(image: Image, read: Callable[[int, int], bytes]) -> bytes | None:
    """None unless the image is the baseline that has one."""
    return read(image.symbols[_SHARED].address, _KEY_BYTES) if _SHARED in image.symbols else None


def may_show_broadcast_key(frame: bytes) -> bool:
    """Whether a frame may hand its sender's broadcast key over, or be secured with it."""
    if len(frame) < 2 or not frame[0] & _SECURED:
        return False
    return not frame[1] & 0x04 or frame[21:22] != _DATA_SECURITY
