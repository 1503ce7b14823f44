"""examples/bare_node.c, built as docs/guide/library.md says, on emulated chips."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from motekey.authority import folder
from motekey.authority.core import Request
from motekey.common import toolchain
from motekey.emulator import Mote
from motekey.flash import matching
from motekey.revocation import lists

MANUAL = (toolchain.ROOT / "docs/guide/library.md").read_text()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    folder.create(work / "ca")
    with folder.editing(work / "ca") as authority:
        authority.provision([Request(node) for node in (1, 2, 3)])
    settings = "TARGET=micaz", f"PREFIX={work / 'micaz'}", f"CA={work / 'ca'}"
    toolchain.make("the library", "install", *settings)
    return work


def built(work, examples):
    for source in (*examples.glob("b*"), Path(__file__).with_name("board.c")):
        shutil.copy(source, work)
    (command,) = re.findall(r"^avr-gcc .*bare_node\.c(?:.*\\\n)*.*", MANUAL, re.MULTILINE)
    subprocess.run(f"{command} -Wall -Wextra -Werror", shell=True, cwd=work, check=True)
    return work


@pytest.fixture(scope="module")
def work(installed):
    return built(installed, toolchain.ROOT / "examples")


@pytest.fixture(scope="module")
def released(installed, tmp_path_factory):
    """The example as the first release had it, unchanged, with today's library."""
    work = shutil.copytree(installed, tmp_path_factory.mktemp("released") / "work")
    return built(work, Path(__file__).with_name("release"))


def converse(nodes, until):
    """Carries frames between two nodes. Gives what each printed, once `until` holds of that."""
    said, unfinished = ([], []), [b"", b""]
    while not until(said):
        assert nodes[0].time < 120, said
        for index, node in enumerate(nodes):
            *lines, unfinished[index] = (unfinished[index] + node.console(node.time + 0.05)).split(
                b"\n"
            )
            for line in lines:
                if line.startswith(b">"):
                    frame = bytes.fromhex(line[1:].decode())
                    nodes[1 - index].serial_write(bytes([len(frame)]) + frame)
                else:
                    said[index].append(line.decode())
    return said


@pytest.mark.parametrize("example", ["work", "released"])
def test_two_nodes_greet_one_catches_up_on_revocations_and_a_reboot_resumes(request, example):
    work = request.getfixturevalue(example)
    authority = folder.open_authority(work / "ca")
    behind = authority.image(1)
    authority.revoke([3])
    nodes = [Mote(work / "bare_node.elf", image) for image in (behind, authority.image(2))]
    head = authority.revocations()[:40]
    said = converse(nodes, lambda said: all(said) and head in nodes[0].eeprom[lists.AREA_AT :])
    assert said == (["hello"], ["hello"])
    converse(nodes, lambda _, end=nodes[0].time + 5: nodes[0].time > end)
    nodes[0].reboot()
    start = nodes[0].time
    assert converse(nodes, all) == (["hello"], ["hello"])
    assert nodes[0].time - start < 9, "a full handshake takes longer"
    assert max(node.peak_ram for node in nodes) < 4096


def test_a_revoked_node_is_refused(work):
    authority = folder.open_authority(work / "ca")
    revoked = authority.image(3)
    authority.revoke([3], rekey=False)
    nodes = [Mote(work / "bare_node.elf", image) for image in (authority.image(1), revoked)]
    assert converse(nodes, any) == (["revoked"], [])


def test_one_image_gives_two_boots_different_seeds_and_each_takes_from_the_reserve(work):
    image = folder.open_authority(work / "ca").image(1)
    mote, stored = Mote(work / "bare_node.elf"), []
    for _ in range(2):
        mote.reboot()
        mote.eeprom = image
        mote.console(mote.time + 1)
        stored.append(mote.eeprom[52:88])
        assert int.from_bytes(mote.eeprom[11:16]).bit_count() == 1
    assert len({*stored, image[52:88]}) == 3


def test_flash_accepts_the_firmware(work):
    image = folder.open_authority(work / "ca").image(1)
    firmware = matching.load(work / "bare_node.elf")
    assert "mk_edhoc_authority" in firmware.symbols
    matching.check(firmware, matching.member(image))
