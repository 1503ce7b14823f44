"""The host's optimised build in this process, with no sanitizers: for days of simulated time."""

import ctypes
from functools import cache

from motekey.common import toolchain
from motekey.targets.machine import Call


@cache
def _library(shim):
    return ctypes.CDLL(toolchain.program("host", [shim], ["-shared", "-Wl,--whole-archive"]))


@cache
def _function(shim, name):
    return ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_void_p] * 8)((name, _library(shim)))


class Quick:
    """Has the interface of targets.Host."""

    kind = "quick"
    pointer_size = 8
    read = staticmethod(ctypes.string_at)

    def __init__(self, shim):
        self._shim, self._blocks = shim, []

    def symbol(self, name):
        return ctypes.addressof(ctypes.c_char.in_dll(_library(self._shim), name))

    def alloc(self, contents):
        self._blocks.append(ctypes.create_string_buffer(bytes(contents)))
        return ctypes.addressof(self._blocks[-1])

    def write(self, address, contents):
        ctypes.memmove(address, bytes(contents), len(contents))

    def call(self, name, *arguments, bits=16):
        words = [
            (ctypes.c_char * len(a)).from_buffer(a) if isinstance(a, bytearray) else a
            for a in arguments
        ]
        value = _function(self._shim, name)(*words, *[0] * (8 - len(words))) % 2**bits
        return Call(value - 2**16 if bits == 16 and value >= 2**15 else value, 0, 0, 0)
