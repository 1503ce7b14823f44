"""The emulated MICAz: one `Mote`, or a `Network` of them, and the energy that they draw.

Times are seconds of simulated time, and exact multiples of 1 / HZ, a cycle without drift.
"""

from motekey.emulator.energy import Currents, Energy, Meter
from motekey.emulator.media import Medium
from motekey.emulator.mote import Event, Fault, FaultError, Mote
from motekey.emulator.native import EEPROM_SIZE, HZ
from motekey.emulator.network import Frame, Line, Network, Node, with_fcs
from motekey.emulator.room import Room

__all__ = [
    "EEPROM_SIZE",
    "HZ",
    "Currents",
    "Energy",
    "Event",
    "Fault",
    "FaultError",
    "Frame",
    "Line",
    "Medium",
    "Meter",
    "Mote",
    "Network",
    "Node",
    "Room",
    "with_fcs",
]
