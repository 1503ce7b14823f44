"""What the gateway can be sure of about a node's clock."""

import math
from dataclasses import dataclass

_DRIFT = 200e-6  # the most by which two clocks' rates differ


@dataclass(frozen=True)
class Stamp:
    """A reading of the clock of one boot, and when it arrived. It was made no later."""

    boot: bytes
    clock: int
    arrived: float

    def at_least(self, time: float) -> float:
        """What the clock had reached by then, which may be before the stamp or after it."""
        passed = time - self.arrived
        return self.clock + passed - abs(passed) * _DRIFT

    def deadline(self, given: float, life_s: int) -> int:
        return math.floor(self.at_least(given)) + life_s

    def or_better(self, earlier: "Stamp | None") -> "Stamp":
        """A stamp that was held back on its way says less than an earlier one."""
        if earlier and earlier.boot == self.boot and earlier.at_least(self.arrived) > self.clock:
            return earlier
        return self
