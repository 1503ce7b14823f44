"""What surrounds the motes: the noise on the air, and how far their crystals may be off."""

import hashlib
from array import array
from dataclasses import dataclass, field

from motekey.common.errors import MotekeyError

DEFAULT_DRIFT_PPM = 20.0  # MOTE_DRIFT_PPB
MAX_DRIFT_PPM = 500


@dataclass(frozen=True)
class Noise:
    """A signed byte of dBm for each millisecond. With none, the emulator's own quiet room."""

    name: str
    dbm: bytes = field(repr=False)
    digest: str = field(init=False)  # so that a repr tells two traces apart

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", hashlib.sha256(self.dbm).hexdigest())


QUIET = Noise("quiet", b"")
NO_NOISE = Noise("none", array("b", [-128]).tobytes())


@dataclass(frozen=True)
class Room:
    noise: Noise = QUIET
    drift_ppm: float = DEFAULT_DRIFT_PPM

    def __post_init__(self) -> None:
        if not 0 <= self.drift_ppm <= MAX_DRIFT_PPM:
            raise MotekeyError(f"--drift is from 0 to {MAX_DRIFT_PPM} ppm, not {self.drift_ppm:g}")

    @property
    def drift_ppb(self) -> int:
        return round(1000 * self.drift_ppm)
