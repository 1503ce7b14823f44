import csv
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from motekey.cli import main
from motekey.common import toolchain
from motekey.emulator import HZ, Mote
from motekey.profile.handshake import SCENARIO
from motekey.targets import avr

KNOWN = [Path(__file__).with_name("known.S")]


def output(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)))
    assert done.exit_code == 0, done.output
    return done.stdout


def by_name(profile):
    return {c.function: (c.calls, c.own_cycles, c.inclusive_cycles) for c in profile.costs()}


def test_a_program_of_known_cost():
    machine = avr.Machine(avr.link(KNOWN, ["outer"]))
    profile = machine.start_profile()
    assert machine.call("outer").cycles == 92
    once = {
        "(caller)": (1, 4, 92),
        "outer": (1, 30, 88),
        "detour": (1, 4, 4),
        "leaf": (3, 24, 24),
        "tail": (1, 3, 11),
        "recursive": (3, 27, 27),
    }
    assert by_name(profile) == once
    for recording in (False, True):
        profile.record(recording)
        machine.call("outer")
    assert by_name(profile) == {name: tuple(2 * n for n in row) for name, row in once.items()}


def test_interrupts_and_sleep_on_a_mote():
    mote = Mote(toolchain.program("micaz", KNOWN, ["-Wl,--defsym=main=on_a_mote"]))
    profile = mote.start_profile()
    profile.record(False)
    mote.run(1000 / HZ)
    before = mote.meter.awake_cycles
    profile.record(True)
    mote.run((1000 + 10 * 256) / HZ)
    costs = by_name(profile)
    assert costs["doze"] == (10, 90, 90)
    assert costs["quiet"] == (10, 40, 40)
    assert costs["__vector_16"] == (10, 70, 110)
    assert costs["__vectors"] in [(10, 60, 170), (10, 70, 180)]  # 4 to enter, then RJMP or JMP
    assert sum(own for _, own, _ in costs.values()) == mote.meter.awake_cycles - before

    mote.reboot()
    mote.run(0.01)
    assert sum(cost.own_cycles for cost in profile.costs()) == mote.meter.awake_cycles - before
    assert by_name(profile)["doze"][1] == by_name(profile)["doze"][2]


@pytest.mark.parametrize(("curve", "operation"), [("p192", "sign"), ("p256", "field_mul")])
def test_an_operation_adds_up_to_its_row(curve, operation):
    (row,) = json.loads(output("bench", "--curve", curve, "--operation", operation, "--json"))
    (report,) = json.loads(output("profile", operation, "--curve", curve, "--json"))
    functions = report["functions"]
    assert (report["curve"], report["operation"]) == (curve, operation)
    assert sum(f["own_cycles"] for f in functions) == report["cycles"] == row["cycles"]
    assert all(f["own_cycles"] <= f["inclusive_cycles"] <= row["cycles"] for f in functions)
    assert [f["calls"] for f in functions if f["inclusive_cycles"] == row["cycles"] - 4] == [1]


def test_a_short_table_still_adds_up():
    table = output("profile", "field_inv", "--top", 3)
    lines = re.findall(r"^(?:\(\d+ more\)|Total|\w+ +[\d,]+) +([\d,]+) ", table, re.MULTILINE)
    *own, total = (int(number.replace(",", "")) for number in lines)
    assert (len(own), sum(own)) == (4, total)
    assert f"p256 field_inv: {total:,} cycles" in table


def test_a_handshake_adds_up_to_what_the_simulator_charges(tmp_path):
    reports = json.loads(output("profile", "handshake", "--json"))
    output("sim", SCENARIO, "--out", tmp_path, "--drift", 0)  # exact cycles, as the profiler has
    with (tmp_path / "handshakes.csv").open() as file:
        first = next(csv.DictReader(file))
    assert [report["role"] for report in reports] == ["initiator", "responder"]
    for report in reports:
        functions = {f["function"]: f for f in report["functions"]}
        total = sum(f["own_cycles"] for f in functions.values())
        assert total == report["cycles"] == int(first[f"{report['role']}_cycles"])
        assert functions["mk_ecdsa_sign_begin"]["calls"] == 1
        assert functions["mk_ec_step"]["inclusive_cycles"] > total / 2
        # Every cycle is under main or under an interrupt.
        assert sum(functions[f]["inclusive_cycles"] for f in ("main", "__vectors")) == total


def test_a_ted127_handshake_has_method_3_and_signs_nothing():
    reports = json.loads(output("profile", "handshake", "--suite", "ted127", "--json"))
    assert [(report["suite"], report["method"]) for report in reports] == [("ted127", 3)] * 2
    for report in reports:
        calls = {f["function"]: f["calls"] for f in report["functions"]}
        assert calls["mk_ecdh_begin"] == 3 and "mk_ecdsa_sign_begin" not in calls


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nothing", "no operation 'nothing': use field_mul, "),
        ("ecdh --curve p257", "no curve 'p257': use p256, p192"),
        ("ecdh --method 3", "are for `motekey profile handshake`"),
        ("handshake --curve p192", "takes --suite"),
        ("handshake --suite p257", "the suite p257 is not"),
        ("handshake --suite ted127 --method 0", "ted127 has no method 0"),
        ("handshake --app nothing", "no application nothing"),
    ],
)
def test_bad_arguments(arguments, message):
    done = CliRunner().invoke(main, ["profile", *arguments.split()])
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr
