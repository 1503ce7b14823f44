"""Motes on the built-in radio medium."""

import ctypes
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from motekey.common.errors import MotekeyError
from motekey.elf import Image
from motekey.emulator import native
from motekey.emulator.media import KINDS, AnyMedium, DirectedGraph, Medium, Movement, settings
from motekey.emulator.mote import Board, on_air
from motekey.emulator.native import HZ, library
from motekey.emulator.room import Room

_TIME, _LINE, _FAULT, _NO_MEMORY = range(4)  # enum network_stop
_FRAMES_AT_ONCE = 64


@dataclass(frozen=True)
class Line:
    time: float  # when its last byte had left the UART
    node: int
    data: bytes  # without the line ending; a line of over 1,024 bytes comes in pieces


class Frame(NamedTuple):
    time: float  # of the preamble's start
    end: float
    node: int | None  # None if injected
    channel: int
    power: int  # PA_LEVEL, 0 to 31
    data: bytes  # the MAC frame with its FCS


def with_fcs(frame: bytes) -> bytes:
    """Appends IEEE 802.15.4's checksum."""
    crc = 0
    for byte in frame:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x8408 if crc & 1 else 0)
    return frame + crc.to_bytes(2, "little")


def _position(coordinates: Sequence[float]) -> "ctypes.Array[ctypes.c_double]":
    x, y, *z = coordinates
    return native.doubles(x, y, z[0] if z else 0)


class _Engine:
    """Owns the C network. Its nodes keep it alive, and it their images and noise."""

    def __init__(self, medium: AnyMedium, seed: int, room: Room) -> None:
        self.room = room
        record = native.MediumRecord(kind=KINDS.index(type(medium)), **settings(medium))
        record.success_ratio_tx = medium.success_ratio_tx  # a graph has no such setting
        parameters = ctypes.byref(record)
        self.pointer = native.allocated(library().network_new(parameters, seed))
        self.flashes: dict[Path, tuple[Image, native.Flash]] = {}
        weakref.finalize(self, library().network_free, self.pointer)


class Node(Board):
    """A mote in a network. It is seen at the network's time, or at most 130 us later."""

    def __init__(self, engine: _Engine, index: int, node: int, image: Image) -> None:
        super().__init__(node, image)
        self._engine = engine
        self._index = index
        self.enter(engine.room)

    @property
    def _mote(self) -> int:
        return int(library().network_mote(self._engine.pointer, self._index))

    def reboot(self, off_for: float = 0) -> None:
        """Cuts the power now. The EEPROM survives, and the meter carries on."""
        library().network_reboot(self._engine.pointer, self._index, native.cycles(off_for))

    def switch_off(self) -> None:
        """Cuts the power until the next `reboot`."""
        library().network_reboot(self._engine.pointer, self._index, native.NEVER)


class Network:
    """Add the nodes, then run. The same seed gives the same run, however it is cut up."""

    def __init__(
        self,
        medium: AnyMedium | None = None,
        seed: int = 0,
        movement: Movement | None = None,
        room: Room | None = None,
    ) -> None:
        self._medium = medium or Medium()
        self._movement = movement or Movement()
        self._engine = _Engine(self._medium, seed, room or Room())
        self._order: list[Node] = []
        self._started = False
        self.nodes: dict[int, Node] = {}

    def add(
        self,
        node: int,
        image: Path,
        position: Sequence[float] = (0, 0),
        eeprom: bytes = b"",
        boot: float = 0,
    ) -> Node:
        """Adds the node with the id `node` at (x, y) or (x, y, z), to be switched on at `boot`."""
        if self._started:
            raise MotekeyError("nodes must be added before the network runs")
        if node in self.nodes:
            raise MotekeyError(f"two nodes have the id {node}")
        engine = self._engine
        if image not in engine.flashes:
            elf = Image(image)
            engine.flashes[image] = elf, native.Flash(elf)
        elf, flash = engine.flashes[image]
        start = native.cycles(boot)
        native.allocated(
            library().network_add(engine.pointer, flash.pointer, _position(position), start)
        )
        added = self.nodes[node] = Node(engine, len(self._order), node, elf)
        self._order.append(added)
        added.eeprom = eeprom
        return added

    def _start(self) -> None:
        """Hands over the edges and the moves, now that the nodes which they name are there."""
        if self._started:
            return
        self._started = True
        pointer = self._engine.pointer
        indices = {node: index for index, node in enumerate(self.nodes)}
        for edge in self._medium.edges if isinstance(self._medium, DirectedGraph) else ():
            ends = indices[edge.source], indices[edge.dest]
            values = edge.ratio, edge.signal, edge.channel, native.cycles(edge.delay / 1e6)
            native.allocated(library().network_add_edge(pointer, *ends, *values))
        for time_s, node, x, y in self._movement.moves:
            time = native.cycles(time_s)
            native.allocated(library().network_add_move(pointer, indices[node], time, x, y))
        library().network_repeat_moves(pointer, native.cycles(self._movement.period_s))

    @property
    def time(self) -> float:
        return int(library().network_time(self._engine.pointer)) / HZ

    def run(self, until: float) -> Line | None:
        """Runs to the end of the next console line, or else to the time `until`.

        Raises FaultError when a node crashes.
        """
        self._start()
        index = ctypes.c_uint32()
        pointer = self._engine.pointer
        stop = library().network_run(pointer, native.cycles(until), ctypes.byref(index))
        if stop == _TIME:
            return None
        native.allocated(stop != _NO_MEMORY)
        node = self._order[index.value]
        if stop == _FAULT:
            node.raise_fault()
        data = node.serial_read()
        if data.endswith(b"\n"):
            data = data[:-1].removesuffix(b"\r")
        return Line(self.time, node.id, data)

    def lines(self, until: float) -> Iterator[Line]:
        """Every line up to the time `until`. The network is paused at each."""
        while line := self.run(until):
            yield line

    def take_frames(self) -> list[Frame]:
        """The frames that have started since the last call, heard or not, oldest first."""
        frames = []
        record = native.FRAME_RECORD
        buffer = ctypes.create_string_buffer(_FRAMES_AT_ONCE * record.size)
        while count := library().network_take_frames(self._engine.pointer, buffer, _FRAMES_AT_ONCE):
            records = record.iter_unpack(memoryview(buffer)[: count * record.size])
            for start, end, sender, channel, power, size, data in records:
                node = None if sender == native.INJECTED else self._order[sender].id
                frame = data[: size - 1] if size else b""
                frames.append(Frame(start / HZ, end / HZ, node, channel, power, frame))
        return frames

    def inject(self, frame: bytes, position: Sequence[float], channel: int = 26) -> None:
        """Sends `frame`, which includes its FCS, from `position` at full power in 192 us."""
        if not 11 <= channel <= 26:
            raise MotekeyError(f"a channel is from 11 to 26, not {channel}")
        if isinstance(self._medium, DirectedGraph):
            raise MotekeyError("in a directed graph, a frame cannot be sent from a position")
        self._start()
        air = on_air(frame)
        library().network_inject(self._engine.pointer, _position(position), channel, air, len(air))
