"""--noise and --drift: the files, the refusals, and what the results record."""

import pytest

from motekey.experiment import MotekeyError, Simulation
from motekey.sim import noise
from support.scenarios import AT_ONCE, csc, motekey, refusal, rows, save, succeed, summary

SAVED = {
    "plain": b"-98\n-97\n-40\n",
    "no last newline": b"-98\n-97\n-40",
    "Windows": b"\xef\xbb\xbf-98\r\n-97\r\n-40\r\n\r\n",
    "Excel's text": "-98\r\n-97\r\n-40\r\n".encode("utf-16"),
    "stray spaces": "\n  -98 \n\t\n\N{NO-BREAK SPACE}-97\t\n\N{MINUS SIGN}40\n \n".encode(),
    "decimals": b"-98.0\n-96.6\n-4.000000000000000000e+01\n",
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_trace_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "trace").write_bytes(SAVED[saved])
    assert list(noise.read(tmp_path / "trace").dbm) == [256 - 98, 256 - 97, 256 - 40]


BAD = [
    (b"", "trace: no values"),
    (b"\r\n \n", "trace: no values"),
    (b"dBm\n-98\n", "trace: line 1: a line has one number, such as -98 or -97.5, not 'dBm'"),
    (b"-98\r\n\r\n-97,5\r\n", "line 3: a line has one number"),
    (b"0 -98\n1 -97\n", "not '0 -98'"),
    (b"-98\nnan\n", "line 2: a line has one number"),
    (b"98\n", "line 1: noise is from -128 to 0 dBm, not 98"),
    (b"-1e999\n", "noise is from -128 to 0 dBm"),
    (b"\x7fELF\x1b" + bytes(99999), "line 1: a line has one number"),
    (b"-98\n" * 2_100_000, "trace: larger than the limit of 8 MB"),
]


@pytest.mark.parametrize(("content", "cause"), BAD, ids=range(len(BAD)))
def test_a_bad_trace_is_named_and_overwrites_nothing(tmp_path, content, cause):
    (tmp_path / "trace").write_bytes(content)
    assert cause in refusal(tmp_path, csc(), "--noise", tmp_path / "trace")


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--noise=loud", "takes quiet, none or a file, and cannot read loud: No such file"),
        ("--noise=", "--noise is empty"),
        ("--noise=/dev/zero", "larger than the limit"),
        ("--drift=-1", "--drift is from 0 to 500 ppm, not -1"),
        ("--drift=nan", "--drift is from 0 to 500 ppm, not nan"),
    ],
)
def test_refusals(tmp_path, flag, cause):
    assert cause in refusal(tmp_path, csc(), flag)


@pytest.fixture
def din(tmp_path):
    """Louder than any frame."""
    return save(tmp_path, "-5\n", "din.txt")


def test_the_room_is_followed_and_recorded(tmp_path, din):
    file, logs = save(tmp_path, csc(settings=AT_ONCE)), set()
    for flags, expected in [
        ((), ["quiet", 20, 1]),
        (("--drift", 300), ["quiet", 300, 1]),
        (("--noise", din, "--drift", 0), ["din.txt", 0, 0]),
    ]:
        succeed(file, tmp_path / "out", "--duration", 25, *flags)
        found = summary(tmp_path / "out")
        assert [found[key] for key in ("noise", "drift_ppm", "links_keyed")] == expected
        logs.add((tmp_path / "out" / "serial.log").read_text())
    assert len(logs) == 3


def test_from_python(tmp_path, din):
    file = save(tmp_path, csc())
    with pytest.raises(MotekeyError, match="from 0 to 500 ppm"):
        Simulation(file, drift=501)
    sim = Simulation(file, noise=din, drift=40)
    sim.run_until(25)
    found = sim.finish()["summary"]
    assert (found["noise"], found["drift_ppm"], found["links_keyed"]) == ("din.txt", 40, 0)


@pytest.mark.long
def test_a_sweep_varies_the_room_and_notices_a_changed_trace(tmp_path, din):
    def sweep(*flags):
        file = save(tmp_path, csc())
        return motekey("sweep", file, "--out", tmp_path / "out", "--seeds=1", *flags)

    def keyed():
        table = rows(tmp_path / "out" / "sweep.csv")
        return [(row["noise"], row["drift_ppm"], float(row["fully_keyed"])) for row in table]

    assert "2 to do" in sweep(f"--noise=none,{din}", "--duration=25").stdout
    assert keyed() == [("none", "20", 1), ("din.txt", "20", 0)]
    din.write_text("-95\n")
    assert "2 to do" in sweep(f"--noise={din}", "--drift=20,40", "--duration=25").stdout
    assert keyed() == [("din.txt", "20", 1), ("din.txt", "40", 1)]

    (tmp_path / "other").mkdir()
    namesake = save(tmp_path / "other", "-90\n", din.name)
    assert "two files named din.txt" in sweep(f"--noise={din},{namesake}").stderr
    assert "--drift takes numbers" in sweep("--drift=20,much").stderr
