"""`make firmware`, as a user calls it."""

import pytest

from motekey.authority import simulation
from motekey.common import toolchain
from motekey.common.errors import MotekeyError
from motekey.emulator import Mote
from support.firmware import image

SOURCE = """#include "contiki.h"
#include "net/netstack.h"
#include <stdio.h>
PROCESS(app, "app");
AUTOSTART_PROCESSES(&app);
PROCESS_THREAD(app, ev, data)
{
  radio_value_t channel;
  PROCESS_BEGIN();
  NETSTACK_RADIO.get_value(RADIO_PARAM_CHANNEL, &channel);
  printf("%s on %%d\\n", channel);
  PROCESS_END();
}
"""


def make(app, name, suite="p256"):
    toolchain.make("the image", "firmware", f"APP={app}", f"SUITE={suite}")
    return toolchain.directory() / "firmware" / f"{name}-{suite}.elf"


def write(path, text):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(text)
    return path


def test_a_folder_with_spaces_and_a_project_conf(tmp_path):
    folder = write(tmp_path / "my app" / "main.c", SOURCE % "configured").parent
    write(folder / "project-conf.h", "#define IEEE802154_CONF_DEFAULT_CHANNEL 17\n")
    elf = make(folder, "my_app")
    assert b"configured on 17\n" in Mote(elf).console(2)
    assert elf.with_suffix(".hex").read_text().strip().endswith(":00000001FF")


@pytest.mark.long
def test_single_files_of_one_name_are_not_mixed_up(tmp_path):
    paths = {word: write(tmp_path / word / "twin.c", SOURCE % word) for word in ("one", "two")}
    for word in "one", "two", "one":
        assert f"{word} on 26\n".encode() in Mote(make(paths[word], "twin")).console(2)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(MotekeyError, match=r"APP=nonesuch is unknown.* collect ping"):
        make("nonesuch", "")
    with pytest.raises(MotekeyError, match="holds no C files"):
        make(tmp_path, "")
    with pytest.raises(MotekeyError, match="space in its name"):
        make(write(tmp_path / "my ping.c", SOURCE).parent, "")
    with pytest.raises(MotekeyError, match="SUITE=rsa is unknown: use p256"):
        make("ping", "", suite="rsa")


def test_an_image_that_leaves_no_room_for_the_stack_is_refused(tmp_path):
    source = SOURCE.replace("  PROCESS_END", "  static char big[999];\n  puts(big);\n  PROCESS_END")
    with pytest.raises(MotekeyError, match="leave too little stack"):
        make(write(tmp_path / "greedy.c", source % "greedy"), "greedy")


def test_the_image_suits_classic_cooja():
    mote = Mote(image("collect"))
    assert "node_id" not in mote.image.symbols
    assert b".eeprom" not in mote.image.path.read_bytes()


def test_a_baseline_has_its_own_name_no_hex_and_no_authority():
    toolchain.make("the image", "firmware", "APP=ping", "SECURITY=none")
    elf = toolchain.directory() / "firmware/ping-none.elf"
    assert b"not joining: no keys" in Mote(elf).console(2)
    assert not elf.with_suffix(".hex").exists()
    authority = f"CA={simulation.public_folder('p256')}"
    with pytest.raises(MotekeyError, match="is a baseline for simulations"):
        toolchain.make("the image", "firmware", "SECURITY=shared-key", authority)
    for wrong in "", "wep", "none motekey":
        with pytest.raises(MotekeyError, match=f"SECURITY={wrong} is unknown"):
            toolchain.make("the image", "firmware", f"SECURITY={wrong}")
