"""A search of the link's states: docs/internals/model.md."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from motekey.authority import simulation
from motekey.common import toolchain
from motekey.revocation import lists

HERE = Path(__file__).parent
STORE_BYTES = 3800

# Deviations in a run, and the frames within which each follows the one before.
SHORT, DEEP = (1, 3), (2, 3)

# What a scenario's search must meet, or it has ceased to be about its subject.
SUBJECTS = {
    "first-boot": ["handshakes", "writes"],
    "reboot": ["resumptions", "resealed", "secrets_gone"],
    "one-slot": ["evictions", "resumptions", "resealed"],
    "hub": ["evictions", "resumptions", "resealed"],
    "hourly-move": ["secrets_gone", "resumptions"],
    "next-key": ["next_keys", "forgeries"],
    "rekeying": ["handshakes"],
    "many-boots": ["handshakes", "resumptions"],
    "revocation": ["forgeries"],
    "far-revocation": ["forgeries", "evictions"],
    "lone-sink": ["forgeries", "resumptions"],
}

# A table of one link keeps its keys in RAM, whatever it is asked.
ONE_LINK = ("one-slot", "hourly-move", "far-revocation", "lone-sink")
CASES = [(name, "parked") for name in SUBJECTS if name not in ONE_LINK]
CASES += [(name, "ram") for name in SUBJECTS]

# Each fault: the file, its text and what replaces that, where to search, and what must be found.
FAULTS = {
    "a new key restarts the counter that all links share": (
        "link/mk_link_keys.c",
        "peer->receive_counter = 0;",
        "peer->receive_counter = link->counters_out.next[link->counters_out.in_use] = 0;",
        ("first-boot", "parked", 1),
        "nonces",
    ),
    "a neighbour that comes back takes broadcasts from counter 0": (
        "link/mk_link_hello.c",
        "mk_link_read_counter(hello + COUNTER_AT)",
        "0",
        ("one-slot", "ram", 1),
        "delivery: .* twice",
    ),
    "a rebooted node claims to have heard nothing for long": (
        "link/mk_link_keying.c",
        "link->last_heard = link->now;\n}\n\nvoid mk_keying_install",
        "link->last_heard = link->now - 100000;\n}\n\nvoid mk_keying_install",
        ("reboot", "parked", 1),
        "delivery: .* twice",
    ),
    "a frame without a key is acknowledged": (
        "link/mk_link.c",
        "!(frame[0] & MK_FRAME_SECURED))",
        "frame[0])",
        ("reboot", "parked", 1),
        "acknowledgement",
    ),
    "a list leaves neighbours' broadcast keys trusted": (
        "link/mk_link_keying.c",
        "mk_broadcast_distrust(slot);",
        "",
        ("revocation", "parked", 1),
        "revocation: .* a broadcast .* node 2",
    ),
    "a hello need not name the list": (
        "link/mk_link_hello.c",
        ".trusted = !ours ||",
        ".trusted = true ||",
        ("revocation", "parked", 1),
        "revocation: .* a broadcast",
    ),
    "a list puts the announced broadcast key to use": (
        "link/mk_link_hello.c",
        "mk_broadcast_prepare(link);",
        "if (!mk_broadcast_has_next(link)) mk_broadcast_prepare(link);",
        ("next-key", "parked", 1),
        "revocation: .* a broadcast",
    ),
    "a list ends no link": (
        "revocation/mk_revocation_intake.c",
        "if (drop_one(link, &s->list))",
        "if (false && drop_one(link, &s->list))",
        ("revocation", "parked", 1),
        "revocation: .* a unicast frame .* node 3",
    ),
    "a revoked node's stored secret stays good": (
        "link/mk_link_records.c",
        "mk_in_force_revokes(link,",
        "false && mk_in_force_revokes(link,",
        ("revocation", "parked", 1),
        "revocation: .* node 3",
    ),
    "secrets that differ are tried for ever": (
        "link/mk_link_neighbours.c",
        "slot->is_unresumable = true;",
        "(void)slot;",
        ("rekeying", "parked", 1),
        "recovery",
    ),
    "a revoked node can spend the ration of those that lack the list": (
        "link/mk_link_rations.c",
        "(resumes ? 0 : OLD_KEPT)",
        "OLD_KEPT",
        ("lone-sink", "ram", 1),
        "recovery",
    ),
    "a boot does not move the secret": (
        "link/mk_link_resumption.c",
        "ours->has_booted = mk_records_is_from_last_boot(link);",
        "ours->has_booted = false;",
        ("hub", "parked", 1),
        "secrets: .* before its reboot",
    ),
    "a used secret never moves": (
        "link/mk_link_resumption.c",
        "mk_records_note_use(link);",
        "(void)link;",
        ("one-slot", "ram", 1),
        "secrets: .* past its time",
    ),
}


class Model:
    def __init__(self, folder):
        self.folder, self.linker = folder, toolchain.Linker("host")
        self.images = folder / "images"
        self.images.write_bytes(images())
        sources = sorted(HERE.glob("*.c"))
        wrapped = {
            name for path in sources for name in re.findall(r"__wrap_(\w+)", path.read_text())
        }
        self.flags = ["-lmbedcrypto", *(f"-Wl,--wrap={name}" for name in sorted(wrapped))]
        self.objects = folder / "model.o"
        compiler = shlex.split(toolchain.make("the flags", "print-compile", "TARGET=host"))
        subprocess.run(
            [*compiler, "-Wno-missing-prototypes", "-Werror", "-r", "-o", self.objects, *sources],
            cwd=toolchain.ROOT,
            check=True,
        )
        self.program = self.link()

    def link(self, *replacements):
        """A source that is given here stands in for the library's file of the same functions."""
        return self.linker.link([self.objects, *replacements], self.flags)

    def search(self, program, scenario, keys, deviations, reach=3):
        command = [program, self.images, scenario, keys, str(deviations), str(reach)]
        return subprocess.run(command, capture_output=True, text=True)


def images():
    authority = simulation.authority(range(1, 5), 1)
    stores = [authority.image(node)[:STORE_BYTES] for node in range(1, 5)]
    authority.revoke([3])
    authority.give_out()
    sink = authority.identity(1).private_key
    return b"".join(stores) + lists.masked(
        authority.revocations(), authority.admission_key()[1], sink
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return Model(tmp_path_factory.mktemp("model"))


def check(model, scenario, keys, bound):
    done = model.search(model.program, scenario, keys, *bound)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = json.loads(done.stdout)
    print(f"\n{scenario}, {keys}: {counts}")
    assert [subject for subject in SUBJECTS[scenario] if not counts[subject]] == []
    assert bool(counts["parked_writes"]) == (keys == "parked")


@pytest.mark.parametrize(("scenario", "keys"), CASES)
def test_no_run_breaks_a_property(model, scenario, keys):
    check(model, scenario, keys, SHORT)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(model, fault, tmp_path):
    file, right, wrong, where, expected = FAULTS[fault]
    source = (toolchain.ROOT / "protocols" / file).read_text()
    assert source.count(right) == 1, f"{file} has changed: plant this fault anew"
    patched = tmp_path / Path(file).name
    patched.write_text(source.replace(right, wrong))

    done = model.search(model.link(patched), *where)
    print(done.stdout)
    assert done.returncode == 1, done.stderr
    assert re.match(f"VIOLATED {expected}", done.stdout.splitlines()[-1])
