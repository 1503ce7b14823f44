"""`motekey report`, on logs in the forms that Cooja saves."""

import pytest

from motekey.common.toolchain import ROOT
from support.scenarios import motekey, rows, snapshot, summary

A, B = "0100000000000000", "0200000000000000"  # as Cooja's own motes have them
MK, COLLECT = "[INFO: motekey   ]", "[INFO: collect   ]"
RUN = [  # milliseconds, mote, text. It crosses the first hour, where the listener's form changes.
    (3_590_000, 1, f"{MK} ready address={A} pan=abcd suite=2 method=0"),
    (3_590_000, 2, f"{MK} ready address={B} pan=abcd suite=2 method=0"),
    (3_599_000, 1, f"{MK} handshake start peer={B} role=initiator"),
    (3_599_100, 2, f"{MK} handshake start peer={A} role=responder"),
    (3_600_100, 2, f"{MK} handshake end peer={A} role=responder outcome=ok"),
    (3_600_250, 1, f"{MK} handshake end peer={B} role=initiator outcome=ok"),
    (3_601_000, 2, f"{COLLECT} sample number=1"),
    (3_601_500, 1, f"{COLLECT} reading node=2 number=1 hops=1"),
    (3_602_000, 2, f"{COLLECT} sample number=2"),
    (3_603_000, 2, f"{MK} handshake start peer=0900000000000000 role=initiator"),
    (3_660_000, 1, ""),
]


def clock(ms):
    hours = f"{ms // 3_600_000}:" if ms >= 3_600_000 else ""
    return f"{hours}{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"


LISTENER = "".join(f"{clock(ms)}\tID:{mote}\t{text}\n" for ms, mote, text in RUN)


def written(form):
    return "Random seed: 1\n" + "".join(form.format(*line) + "\n" for line in RUN) + "TEST OK\n"


def report(tmp_path, data, *flags):
    (tmp_path / "log").write_bytes(data.encode() if isinstance(data, str) else data)
    return motekey("report", tmp_path / "log", "--out", tmp_path / "out", *flags)


@pytest.mark.parametrize(
    ("log", "flags"),
    [
        (LISTENER, ()),
        ("\ufeff" + LISTENER.replace("\n", " \r\n\r\n  ").replace("\t", " \t "), ()),
        (LISTENER.encode("utf-16"), ()),
        ("\x1b[32m" + LISTENER.replace("\n", "\x1b[0m\n\x1b[1;32m"), ()),
        ("-- Log Listener [x]: Started at noon\n" + LISTENER + "1 2 3\n", ()),
        (written("{}\tID:{}\t{}"), ("--time-unit", "ms")),
        (written("{}000\tID:{}\t{}"), ("--time-unit", "us")),
        (written("{}000:{}:{}"), ()),
        (written("{}000 {} {}"), ()),
        (written("{}000 node-{} {}"), ()),
    ],
    ids=range(10),
)
def test_every_form_gives_the_same(tmp_path, log, flags):
    done = report(tmp_path, log, *flags)
    assert done.exit_code == 0, done.output
    out = tmp_path / "out"
    assert (out / "handshakes.csv").read_text().split()[1:] == ["1,2,ok,3599.000000,1.250000,full"]
    found = summary(out)
    assert (found["lines"], found["unknown_peers"]) == (len(RUN), ["0900000000000000"])
    delivery = found["delivery"]
    assert (delivery["sent"], delivery["delivered"], delivery["delay_s"]["max"]) == (2, 1, 0.5)
    assert not any("_mj" in path.read_text() for path in out.iterdir())


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("\r\n", "it is empty"),
        (bytes(range(256)), "no line has a time"),
        (written("{}\tID:{}\t{}"), "--time-unit ms"),
        (LISTENER * 2, "at line 12 the time goes back"),
        (LISTENER.replace(B, A), "motes 1 and 2 both have the address"),
        ("00:01.000\tID:1\tHello\n", "no handshake"),
    ],
    ids=range(6),
)
def test_a_bad_log_gets_one_line_and_overwrites_nothing(tmp_path, log, cause):
    assert report(tmp_path, LISTENER).exit_code == 0
    before = snapshot(tmp_path / "out")
    done = report(tmp_path, log)
    (line,) = done.stderr.splitlines()
    assert done.exit_code == 1 and cause in line
    assert snapshot(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("mote", "address", "printed"),
    [
        (16, "0200000000000010", "fd00::10"),
        (10, "020000000000000a", "fd00::a"),
        (2, "00124b00060db21a", "fd00::212:4b00:60d:b21a"),
        (2, "00124b00060db21a", "0012.4b00.060d.b21a"),
        (12, None, "fd00::20c:c:c:c"),  # a mote without motekey
    ],
)
def test_a_sender_is_known_by_its_address_as_rpl_udp_prints_it(tmp_path, mote, address, printed):
    log = f"1000:{mote}:{MK} ready address={address} pan=abcd\n" if address else ""
    log += f"2000000:{mote}:[INFO: App       ] Sending request 0 to fd00::1\n"
    log += f"2250000:1:[INFO: App       ] Received request 'hello 0' from {printed}\n"
    sent = r"Sending request (?P<number>\d+)"
    received = r"Received request 'hello (?P<number>\d+)' from (?P<node>\S+)"
    report(tmp_path, log, "--sink", 1, "--sent-pattern", sent, "--received-pattern", received)
    delivery = summary(tmp_path / "out")["delivery"]
    assert (delivery["sent"], delivery["delivered"], delivery["delay_s"]["max"]) == (1, 1, 0.25)


def test_the_log_of_a_simulation_gives_its_results(tmp_path):
    sim, out = tmp_path / "sim", tmp_path / "out"
    flags = "--app", "collect", "--duration", 120, "--reboot", "2@50", "--out", sim
    motekey("sim", ROOT / "cooja_sims/pair.csc", *flags)
    assert "another --out" in motekey("report", sim / "serial.log", "--out", sim).stderr
    assert motekey("report", sim / "serial.log", "--out", out).exit_code == 0
    ours, theirs = rows(out / "handshakes.csv"), rows(sim / "handshakes.csv")
    assert len(ours) >= 2
    for a, b in zip(ours, theirs, strict=True):
        assert float(a.pop("latency_s")) == pytest.approx(float(b["latency_s"]), abs=2e-6)
        assert a.items() <= b.items()
    for name in ("sent", "delivered", "duplicates"):
        assert summary(out)["delivery"][name] == summary(sim)["delivery"][name]
    assert summary(out)["delivery"]["delivered"]
