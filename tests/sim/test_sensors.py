"""--sensors: the file as people save it, and what the firmware then reads."""

import re

import pytest

from motekey.emulator.sensors import BANDGAP, PHOTOCELL, THERMISTOR
from motekey.sim import sensors
from motekey.sim.record import SECOND
from motekey.sim.sensors import Level
from support.scenarios import AT_ONCE, csc, refusal, save, succeed

HEAD = "time_s,node,light\n"
PLAIN = HEAD + "0,1,100\n2.5,2,1023\n60,1,0\n"
SAVED = {
    "plain": PLAIN,
    "BOM and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "UTF-16 and tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "empty lines": "\n" + PLAIN.replace("\n", "\n \n,,\n"),
    "spaces": PLAIN.replace(",", " , ").replace("\n", " \n "),
    "semicolons, a title and a comment": "Light, by day\n" + PLAIN.replace(",", ";") + "# end",
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "headings in words": PLAIN.replace(HEAD, "Time (s),Node,Light\n"),
    "another order": "Light,note,Node,time_s\n0,dusk,1,6e1\n100.0,,1,0\n1023,,2,2.5",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_it_reads_the_same_however_it_is_saved(tmp_path, text):
    assert sensors.read(save(tmp_path, text, "light.csv"), {1, 2}) == [
        Level(0, 1, PHOTOCELL, 100),
        Level(2_500_000_000, 2, PHOTOCELL, 1023),
        Level(60 * SECOND, 1, PHOTOCELL, 0),
    ]


def test_temperature_and_supply(tmp_path):
    """At 25 C the thermistor is half the divider. 2.46 V is twice the bandgap."""
    text = "Time (s);Node;Temperature (°C);Supply (V)\n0;1;25,1;2,46\n1;1;-40;\n"
    assert sensors.read(save(tmp_path, text, "room.csv"), {1}) == [
        Level(0, 1, BANDGAP, 512),
        Level(0, 1, THERMISTOR, 513),
        Level(SECOND, 1, THERMISTOR, 23),
    ]


REFUSALS = [
    ("time_s,node,supply_v\n0,1,3000", "supply_v is volts from 2 to 3.6, not '3000'"),
    ("time_s,node,temperature_c\n0,1,-41", "from -40 to 125, not '-41'"),
    (HEAD + "0,1,-1", "not '-1'"),
    (None, "cannot read"),
    ("0,1,100\n", "no line has the headings time_s, node, light"),
    (HEAD, "no rows"),
    (HEAD + "\n0,3,1", "line 3: the scenario has no mote '3'"),
    (HEAD + "-1,1,1", "line 2: time_s is from 0"),
    (HEAD + "nan,1,1", "not 'nan'"),
    (HEAD + "#N/A,1,1\n1,1,1", "not '#N/A'"),
    (HEAD + "0,1,1024", "from 0 to 1023, not '1024'"),
    (HEAD + "0,1,0.5", "not '0.5'"),
    ("time_s;node;light\n1,200;1;1", "line 2: '1,200' is ambiguous: write 1200 or 1.200"),
    (HEAD + "0,1", "not ''"),
    (HEAD + "2,1,1,100", "more cells than headings"),
    (HEAD + "1,1,5\n1.0,1,6", "line 3: mote 1 has another value"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_refusals(tmp_path, text, cause):
    path = tmp_path / "light.csv" if text is None else save(tmp_path, text, "light.csv")
    line = refusal(tmp_path, csc(), "--sensors", path)
    assert cause in line and "light.csv" in line


def test_collect_reports_what_the_file_says(tmp_path):
    """Each node keeps its value through a reboot, and rows after the end do no harm."""
    light = save(tmp_path, HEAD + "0,2,17\n70,2,900\n9999,2,1\n", "light.csv")
    file = save(tmp_path, csc(runs="<app>collect</app>", settings=AT_ONCE))
    flags = "--sensors", light, "--reboot", "2@71", "--duration", 140, "--method", 3
    succeed(file, tmp_path / "out", *flags)
    log = (tmp_path / "out/serial.log").read_text()
    readings = re.findall(r"^([\d.]+).* reading node=(\d) .*light=(\d+)", log, re.MULTILINE)
    seen = [(float(time), int(value)) for time, node, value in readings if node == "2"]
    assert {(time > 70, value) for time, value in seen} == {(False, 17), (True, 900)}
    assert max(seen)[0] > 71
    assert {abs(int(value) - 512) <= 2 for _, node, value in readings if node == "1"} == {True}
