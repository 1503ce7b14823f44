"""What secures a network's frames: motekey, or a baseline that it is compared with."""

from motekey.elf import Image

MOTEKEY, SHARED_KEY, NONE = SECURITIES = "motekey", "shared-key", "none"
IN_WORDS = {MOTEKEY: "motekey", SHARED_KEY: "one shared key", NONE: "no security"}

# As os/net/baseline/security marks its images.
_SYMBOLS = {"mk_baseline_shared_key": SHARED_KEY, "mk_baseline_none": NONE}


def security_of(image: Image) -> str:
    """Any image that is not marked as a baseline counts as motekey's."""
    return next((name for symbol, name in _SYMBOLS.items() if symbol in image.symbols), MOTEKEY)
