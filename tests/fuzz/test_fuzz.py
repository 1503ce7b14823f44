"""libFuzzer on the parsers. Inputs in found/TARGET once failed, and start every run."""

import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from motekey.authority import simulation
from motekey.common import toolchain

HERE = Path(__file__).parent
STORE_BYTES = 3800
LONG_SECONDS = int(os.environ.get("FUZZ_SECONDS", 300))

OS = toolchain.ROOT / "os"
KERNEL = ["lib/random", "net/linkaddr", "net/packetbuf"]
KERNEL += ["sys/etimer", "sys/log", "sys/process", "sys/timer"]
ROUTING = [*sorted(OS.glob("net/route/*.c")), OS / "net/gateway/mk_gateway_room.c"]
ROUTING += [OS / f"kernel/{name}.c" for name in KERNEL]
# The system's sources are built as for the stand-in of Contiki-NG.
INCLUDES = [HERE.parent / "contiki/mock", OS / "kernel", *OS.glob("net/*/")]

# Each target's sources, and the inputs that its short run tries.
TARGETS = {
    "cbor": (["cbor.c"], 200_000),
    "certificate": (["certificate.c"], 200_000),
    "eeprom": (["eeprom.c", "rig.c", "no_curves.c"], 1_000),
    "fragment": (["fragment.c", "rig.c", "no_curves.c", "any_tag.c"], 500),
    "frame": (["frame.c", "rig.c"], 2_000),
    "oscore": (["oscore.c"], 100_000),
    "route": (["route.c", *ROUTING], 5_000),
    "uplink": (["uplink.c", "rig.c", "no_curves.c"], 1_000),
}
# The rig's networks: method, suite and credentials.
NETWORKS = [
    (0, 2, "certificate"),
    (3, 2, "certificate"),
    (0, -23, "certificate"),
    (0, 2, "kid"),
    (3, -22, "certificate"),
    (3, -22, "kid"),
]


def program(names):
    sources = [HERE / name for name in names]
    wrapped = {name for path in sources for name in re.findall(r"__wrap_(\w+)", path.read_text())}
    flags = ["-fsanitize=fuzzer", *(f"-Wl,--wrap={name}" for name in sorted(wrapped))]
    flags += [f"-I{folder}" for folder in INCLUDES]
    return toolchain.program("fuzzing", sources, flags)


def write_images(path):
    """The first node of each network has a revocation list that the others lack."""
    images = []
    for method, suite, credentials in NETWORKS:
        authority = simulation.authority(range(1, 60), 1, method, suite)
        star = {1: [2, 3, 4], 2: [1], 3: [1], 4: [1]}
        _, *others = simulation.images(authority, star, 1, credentials).values()
        if credentials == "certificate":
            authority.revoke(range(5, 60))
        images += [simulation.images(authority, star, 1, credentials)[1], *others]
    path.write_bytes(b"".join(image[:STORE_BYTES] for image in images))


def seeds(target):
    if target == "frame":  # each recorded frame, to each node, with a higher counter
        return [bytes([to, index, 0, 1, 24, 1]) for to in (0, 1) for index in range(80)]
    if target == "eeprom":  # as flashed, and after a first meeting
        return [bytes([first + network]) for first in (0, 66) for network in range(len(NETWORKS))]
    if target == "fragment":  # pairs and hubs; then a reboot, worn counters and an unsealing
        plain = [bytes([network]) for network in range(2 * len(NETWORKS))]
        return plain + [b"\3" + bytes(25) + deed for deed in (b"\5\1", b"\x09", b"\x08")]
    if target == "uplink":  # a confirmed request; a command, twice; the pieces of a handshake
        handshake = b"\6\0\0\7\1\x10\0\0\0\x20" + bytes(16) + b"\7\1\x10\0\x10\0\x20\x58\x1e"
        return [b"\1\0\0\0\3\0\0\4", b"\1\2\1\x20\4\0\4\0\0\4", b"\0" + handshake]
    if target == "route":  # an advert, and then packets that go up and down
        advert = b"\1\0\1\0\6" + bytes(6)
        up, down = (bytes([0, 3, 0, 60, kind, 0, 1, 0, 3, 0, 1]) + bytes(53) for kind in (1, 2))
        # One of the node's own is refused twice, and then pushed out by those that go down.
        own, refusal = bytes([3, 0, 0, 70]) + bytes(71), b"\1\1\4\0"
        return [advert + up, advert + down, advert + own + 2 * refusal + 7 * down]
    if target == "oscore":
        return [bytes.fromhex("19140837cbf3210017a2d301")]
    kinds = [*itertools.product((0, 3), (2, -24, -23)), (3, -22)]
    issued = (simulation.authority([1], 1, *kind).identity(1) for kind in kinds)
    return [node.credential for node in (*issued, simulation.identity_by_kid(1, 1))]


def fuzz(folder, target, sources, *options):
    corpus = folder / "corpus"
    corpus.mkdir()
    if (HERE / "found" / target).is_dir():
        shutil.copytree(HERE / "found" / target, corpus, dirs_exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    write_images(folder / "images")
    return subprocess.run(
        [program(sources), corpus, "-max_len=600", "-len_control=10", *options],
        cwd=folder,
        env={**os.environ, "FUZZ_IMAGES": str(folder / "images"), "ASAN_OPTIONS": "detect_leaks=0"},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_seeded_run(target, tmp_path):
    sources, runs = TARGETS[target]
    done = fuzz(tmp_path, target, sources, "-seed=1", f"-runs={runs}")
    assert done.returncode == 0, done.stderr[-4000:]
    assert f"Done {runs} runs" in done.stderr


REACHED = {
    "uplink": ["mk_commands_write_answer", "mk_edhoc_receive", "mk_uplink_seal_request"],
    "route": ["mk_route_down_take", "mk_route_forward", "mk_route_queue_add"],
    "eeprom": ["mk_records_load", "mk_records_move", "mk_vault_step", "mk_marks_write"],
    "fragment": [
        *("mk_resumption_unheard", "mk_records_write", "mk_vault_step", "mk_eviction_receive"),
        *("mk_keying_part", "mk_broadcast_take", "mk_link_unseal", "mk_records_review"),
        *("mk_preview_step", "mk_edhoc_note_certificate"),
    ],
}


@pytest.mark.parametrize("target", REACHED)
def test_the_seeds_reach_the_deepest_states(target, tmp_path):
    done = fuzz(tmp_path, target, TARGETS[target][0], "-runs=0", "-print_coverage=1")
    covered = re.findall(r"^COVERED_FUNC: .*? (mk_\w+) ", done.stderr, re.MULTILINE)
    assert set(REACHED[target]) <= set(covered)


def test_the_outsider_gets_through_if_tags_are_not_checked(tmp_path):
    done = fuzz(tmp_path, "frame", [*TARGETS["frame"][0], "any_tag.c"], "-seed=1", "-runs=500")
    assert re.search(r"frame\.c:\d+: not true: .*keyed\[", done.stderr), done.stderr[-4000:]


@pytest.mark.long
@pytest.mark.parametrize("target", TARGETS)
def test_a_long_run(target, tmp_path):
    done = fuzz(tmp_path, target, TARGETS[target][0], f"-max_total_time={LONG_SECONDS}")
    print(*done.stderr.splitlines()[-2:], sep="\n")
    assert done.returncode == 0, f"the input is in {tmp_path}\n{done.stderr[-4000:]}"
