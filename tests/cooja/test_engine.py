"""`--engine cooja`, on a stand-in for Cooja and, given COOJA_JAR, on the real one."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from motekey.common import toolchain
from support import cooja_stand_in, tshark
from support.scenarios import (
    AT_ONCE,
    PAIR,
    PAIR_CSC,
    UDGM,
    bare,
    csc,
    rows,
    save,
    snapshot,
    succeed,
    summary,
    typed,
)

REAL = pytest.param(
    "real",
    marks=pytest.mark.skipif(
        not os.environ.get("COOJA_JAR"), reason="needs Cooja: set COOJA_JAR to its cooja.jar"
    ),
)
only_real = pytest.mark.parametrize("cooja", [REAL], indirect=True)
only_stand_in = pytest.mark.parametrize("cooja", ["stand-in"], indirect=True)


class Cooja:
    """Runs `motekey` in a process of its own, with its own folder for temporary files."""

    def __init__(self, folder, kind):
        self.program = ["-m", "motekey"] if kind == "real" else [cooja_stand_in.__file__]
        self.out, self.scratch = folder / "out", folder / "a scratch, é"
        self.scratch.mkdir()
        self.out.mkdir()
        (self.out / "nodes.csv").write_text("earlier")

    def start(self, *words, **environment):
        flags = *words, "--engine", "cooja", "--out", self.out
        return subprocess.Popen(
            [sys.executable, *self.program, *map(str, flags)],
            env=os.environ | {"TMPDIR": str(self.scratch)} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def processes(self):
        """Those that work in the scratch folder."""
        found = []
        for link in Path("/proc").glob("[0-9]*/cwd"):
            with suppress(OSError):
                if link.readlink().is_relative_to(self.scratch):
                    found.append(int(link.parent.name))
        return found

    def finish(self, process, status):
        output, errors = process.communicate(timeout=900)
        assert process.returncode == status, errors
        assert not self.processes()
        assert not snapshot(self.scratch)
        if status:
            assert snapshot(self.out) == {"nodes.csv": b"earlier"}
        return errors.strip() if status else output

    def succeed(self, *words):
        return self.finish(self.start(*words), 0)

    def refusal(self, *words, **environment):
        (line,) = self.finish(self.start(*words, **environment), 1).splitlines()
        assert line.isprintable()
        return line


@pytest.fixture(params=["stand-in", REAL])
def cooja(request, tmp_path):
    return Cooja(tmp_path, request.param)


@pytest.fixture
def endless(cooja):
    """A run of a month, once it has shown progress."""
    with cooja.start("sim", PAIR_CSC, "--duration", 30 * 86400) as process:
        try:
            assert process.stdout.readline().startswith("8 s simulated")
            yield process
        finally:
            process.kill()


def good_handshakes(out):
    return [row for row in rows(out / "handshakes.csv") if row["outcome"] == "ok"]


@only_stand_in
def test_on_the_same_medium_the_engines_write_the_same_bytes(cooja, tmp_path):
    text = csc(settings=AT_ONCE).replace(
        "</radiomedium>", "<success_ratio_rx>0.8</success_ratio_rx></radiomedium>"
    )
    flags = "--seed", -7, "--method", 3, "--reboot", "2@20.5", "--duration", 45
    succeed(save(tmp_path, text), tmp_path / "builtin", *flags)
    cooja.succeed("sim", tmp_path / "test.csc", *flags)
    assert len(good_handshakes(cooja.out)) == 2
    ours, theirs = snapshot(tmp_path / "builtin"), snapshot(cooja.out)
    for name in ("summary.json", "report.html"):
        ours[name] = ours[name].replace(b"builtin", b"cooja")
    assert theirs == ours


def test_the_room_reaches_the_motes(cooja, tmp_path):
    logs = set()
    for flags, keyed in [
        (("--drift", 0), 1),
        (("--drift", 500), 1),
        (("--noise", save(tmp_path, "-5\n", "din.txt")), 0),
    ]:
        cooja.succeed("sim", PAIR_CSC, "--duration", 20, *flags)
        assert summary(cooja.out)["links_keyed"] == keyed
        logs.add((cooja.out / "serial.log").read_text())
    assert len(logs) == 3


def test_a_baseline_runs_and_its_key_is_found(cooja):
    cooja.succeed("sim", PAIR_CSC, "--security", "shared-key", "--duration", 15)
    assert summary(cooja.out)["delivery"]["delivered"] >= 8 and not good_handshakes(cooja.out)
    frames = tshark.secured(tshark.dissect(cooja.out, cooja.out / "wireshark"))
    assert frames and all(frame["key_number"] for frame in frames)


@pytest.mark.long
def test_tshark_has_the_keys_of_links_that_are_evicted_and_resumed(cooja, tmp_path):
    file = save(tmp_path, csc([(1, 0, 0), (2, 40, 0), (3, -40, 0)]))
    flags = "--app", Path(__file__).parents[1] / "sim/spokes", "--suite", "opf160"
    more = "--define", "MK_CONF_NEIGHBOURS=1", "--reboot", "1@60", "--duration", 120
    cooja.succeed("sim", file, *flags, *more)
    found = summary(cooja.out)
    assert found["resumed"]["outcomes"]["ok"] >= 3
    assert (found["components"], found["links_resting"]) == (1, 1)
    frames = tshark.secured(tshark.dissect(cooja.out, cooja.out / "wireshark"))
    assert frames and all(frame["key_number"] for frame in frames)


def test_on_a_pair_the_engines_agree_within_5_percent(cooja, tmp_path):
    succeed(PAIR_CSC, tmp_path / "builtin")
    cooja.succeed("sim", PAIR_CSC)
    (ours,), (theirs,) = good_handshakes(tmp_path / "builtin"), good_handshakes(cooja.out)
    for column in ours.keys() - {"outcome", "kind"}:
        print(f"{column}: {ours[column]} built in, {theirs[column]} in Cooja")
        assert float(theirs[column]) == pytest.approx(float(ours[column]), rel=0.05), column
    nodes = (rows(out / "nodes.csv") for out in (tmp_path / "builtin", cooja.out))
    for first, second in zip(*nodes, strict=True):
        for column in ("total_mj", "peak_ram_bytes"):
            assert float(second[column]) == pytest.approx(float(first[column]), rel=0.05)
    assert snapshot(cooja.out).keys() == snapshot(tmp_path / "builtin").keys()
    told = summary(cooja.out)
    assert told["engine"] == "cooja"
    assert 30 <= told["duration_s"] - told["all_keyed_s"] < 31


def test_the_engines_give_a_pair_the_same_settled_current(cooja, tmp_path):
    succeed(PAIR_CSC, tmp_path / "builtin", "--duration", 900)
    cooja.succeed("sim", PAIR_CSC, "--duration", 900)
    ours, theirs = (summary(out)["steady_ua"] for out in (tmp_path / "builtin", cooja.out))
    assert ours and theirs == pytest.approx(ours, rel=0.05)


@only_real
def test_the_grid_keys_all_its_links_and_wireshark_authenticates_every_frame(cooja):
    print(cooja.succeed("demo"))
    told = summary(cooja.out)
    assert told["links_keyed"] == told["links"] == 12
    authentic = subprocess.check_output(
        ["tshark", "-r", cooja.out / "radio.pcap", "-Y", "wpan.key_number && wpan.fcs_ok == 1"],
        env=os.environ | {"WIRESHARK_CONFIG_DIR": str(cooja.out / "wireshark")},
    )
    assert len(authentic.splitlines()) == told["secured_frames"] > 24


@only_real
def test_the_same_seed_gives_the_same_bytes_on_a_lossy_medium(cooja):
    runs = []
    for seed in (-5, -5, 6):
        lossy = toolchain.ROOT / "cooja_sims/lossy-grid.csc"
        cooja.succeed("sim", lossy, "--seed", seed, "--duration", 12, "--reboot", "5@6")
        runs.append(snapshot(cooja.out))
    assert runs[0] == runs[1]
    assert runs[0]["radio.pcap"] != runs[2]["radio.pcap"]


@only_real
def test_a_rebooted_node_gets_a_new_key(cooja):
    cooja.succeed("sim", PAIR_CSC, "--method", 3, "--reboot", "2@30.0000005", "--reboot", "1@0")
    assert [float(row["start_s"]) > 30 for row in good_handshakes(cooja.out)] == [False, True]
    assert (cooja.out / "wireshark/ieee802154_keys").read_text().count(',"0",') == 2


@only_real
@pytest.mark.parametrize(("reach", "ratio", "keyed"), [(160, 1, 1), (160, 0, 0), (140, 1, 0)])
def test_the_medium_is_the_scenarios(cooja, tmp_path, reach, ratio, keyed):
    medium = (
        f"{UDGM}<transmitting_range>{reach}</transmitting_range>"
        f"<success_ratio_tx>{ratio}</success_ratio_tx>"
    )
    file = save(tmp_path, csc([(300, 0, 0), (65535, -90, 120)], medium=medium))
    cooja.succeed("sim", file, "--method", 3, "--duration", 20)
    assert len(good_handshakes(cooja.out)) == keyed
    assert bool(rows(cooja.out / "handshakes.csv")) == bool(keyed)


@pytest.mark.parametrize(
    ("plot", "seconds", "cause"), [("jump_astray", 0.25, "jump"), ("recurse", 0, "stack")]
)
def test_a_crash_names_the_node_the_time_and_the_function(cooja, tmp_path, plot, seconds, cause):
    file = save(tmp_path, csc([(42, 0, 0)], bare(tmp_path, plot), settings=AT_ONCE))
    line = cooja.refusal("sim", file)
    told = re.fullmatch(rf"Error: node 42 crashed at ([\d.]+) s in {plot}: .*{cause}.*", line)
    assert told, line
    assert float(told[1]) == pytest.approx(seconds, abs=0.01)


def test_raw_and_unfinished_lines_are_kept_and_scripts_never_run(cooja, tmp_path):
    trace = tmp_path / "ran"
    runs = f"{bare(tmp_path, 'babble')}<commands>touch {trace}</commands>"
    script = f"<script>TIMEOUT(100); new java.io.File('{trace}').createNewFile();</script>"
    file = save(tmp_path, csc(PAIR[:1], runs, settings=AT_ONCE, script=script))
    cooja.succeed("sim", file, "--reboot", "1@0.05")
    logged = [line.split("\t") for line in (cooja.out / "serial.log").read_text().splitlines()]
    assert [line[2] for line in logged] == ["\\x1b[2J\\xff<b>", "no line ending"] * 2
    assert [line[0] for line in logged[1::2]] == ["0.050000", "0.100000"]
    assert not trace.exists()


def test_cooja_is_given_nothing_of_the_users_file_but_its_numbers(cooja, tmp_path):
    script = "<script>foreign()</script>"
    text = csc(runs="<commands>foreign</commands>", kind="foreign", title="foreign", script=script)
    with cooja.start("sim", save(tmp_path, text), "--app", "ping", "--duration", 1e6) as process:
        process.stdout.readline()
        given = [path.read_text() for path in cooja.scratch.rglob("*.csc")]
        process.terminate()
        cooja.finish(process, 128 + signal.SIGTERM)
    assert len(given) == 1
    assert not re.search("foreign|<script|ScriptRunner|<commands", given[0])


def test_ctrl_c_leaves_nothing_behind(cooja, endless):
    os.killpg(endless.pid, signal.SIGINT)
    assert cooja.finish(endless, 1) == "Aborted!"


def test_a_cooja_that_dies_leaves_nothing_behind(cooja, endless):
    (java,) = cooja.processes()
    os.kill(java, signal.SIGKILL)
    told = cooja.finish(endless, 1)
    assert told == "Error: Cooja was killed by signal 9 (Killed) before the run ended"


def test_cooja_quits_when_motekey_is_killed_outright(cooja, endless):
    assert cooja.processes()
    endless.kill()
    give_up = time.monotonic() + 120
    while cooja.processes():
        assert time.monotonic() < give_up
        time.sleep(0.05)


@only_stand_in
@pytest.mark.parametrize(
    ("mischief", "told"),
    [
        ("refuse", "status 3 before the run ended: ERROR Failed to load simulation: \\x07why"),
        ("hang", 'failed to start: Exception in thread "main" java.lang.LinkageError: why'),
        ("babble", "unexpected answer: babble"),
    ],
)
def test_a_cooja_that_fails_is_quoted_in_one_line(cooja, mischief, told):
    assert cooja.refusal("sim", PAIR_CSC, MISCHIEF=mischief).endswith(told)


@pytest.mark.parametrize("jar", ["", "absent.jar", str(PAIR_CSC)], ids=["unset", "absent", "other"])
def test_without_cooja_it_says_what_to_set_before_it_builds_anything(tmp_path, jar):
    told = Cooja(tmp_path, "real").refusal("sim", PAIR_CSC, "--app", "unbuildable", COOJA_JAR=jar)
    assert "COOJA_JAR" in told


def revoked_in_both(cooja, folder):
    flags = "--seed", 1, "--revoke", "2@25", "--duration", 32
    succeed(
        save(folder, csc(runs="<app>collect</app>", settings=AT_ONCE)), folder / "builtin", *flags
    )
    cooja.succeed("sim", folder / "test.csc", *flags)
    (revocation,) = summary(cooja.out)["revocations"]
    assert [end["neighbour"] for end in revocation["links_ended"]] == [1]
    return revocation


@only_stand_in
def test_the_engines_deliver_a_revocation_alike(cooja, tmp_path):
    revoked_in_both(cooja, tmp_path)
    assert snapshot(cooja.out)["serial.log"] == snapshot(tmp_path / "builtin")["serial.log"]


@only_real
def test_cooja_delivers_a_revocation_as_soon(cooja, tmp_path):
    theirs = revoked_in_both(cooja, tmp_path)
    (ours,) = summary(tmp_path / "builtin")["revocations"]
    assert theirs["delivered_s"] == pytest.approx(ours["delivered_s"], abs=0.5)


def test_a_node_starts_stops_and_returns_in_cooja_as_it_does_built_in(cooja, tmp_path):
    console = toolchain.ROOT / "tests/sim/console"
    file = save(tmp_path, csc(runs=f"<app>{console}</app>", settings=AT_ONCE))
    flags = ["--start", "2@1", "--input", "2@3:a", "--stop", "2@4", "--start", "2@7"]
    flags += ["--input", "2@9:b", "--stop", "1@2", "--duration", 10]
    flags += ["--sensors", save(tmp_path, "time_s,node,light\n0,2,7\n5,2,901\n", "light.csv")]
    succeed(file, tmp_path / "builtin", *flags)
    cooja.succeed("sim", file, *flags)
    heard = re.findall(r"\tID:2\t((?:typed|light) .*)", (cooja.out / "serial.log").read_text())
    assert heard == ["typed 1 [a]", "light 7", "typed 2 [b]", "light 901"]
    nodes = (rows(out / "nodes.csv") for out in (tmp_path / "builtin", cooja.out))
    for ours, theirs in zip(*nodes, strict=True):
        assert float(theirs["total_mj"]) == pytest.approx(float(ours["total_mj"]), rel=0.05)


def test_the_button_is_pressed_in_cooja(cooja, tmp_path):
    gadget = toolchain.ROOT / "tests/firmware/apps/gadget"
    file = save(tmp_path, csc(runs=f"<app>{gadget}</app>", settings=AT_ONCE))
    cooja.succeed("sim", file, "--press", "2@3-4.5", "--duration", 5)
    heard = re.findall(
        r"\tID:2\t((?:press|held|release).*)", (cooja.out / "serial.log").read_text()
    )
    assert heard == ["press", "held 1", "release"]


def test_typed_lines_arrive_whole_whatever_the_node_is_doing(cooja, tmp_path):
    """Before the boot, during the handshake, and at every phase of the radio's sleep."""
    console = toolchain.ROOT / "tests/sim/console"
    file = save(tmp_path, csc(runs=f"<app>{console}</app>", settings=AT_ONCE))
    lines = {0: "early"} | {round(2 + 0.37 * n, 2): f"{n} ".ljust(60, "x") for n in range(100)}
    flags = [f"--input=2@{time}:{text}" for time, text in lines.items()]
    succeed(file, tmp_path / "builtin", *flags, "--duration", 41)
    cooja.succeed("sim", file, *flags, "--duration", 41)
    for out in tmp_path / "builtin", cooja.out:
        heard = re.findall(r"\tID:2\ttyped \d+ \[(.*)\]", (out / "serial.log").read_text())
        assert heard == list(lines.values())
        assert good_handshakes(out)


@only_real
def test_each_mote_type_has_its_own_suite_and_credentials(cooja, tmp_path):
    owns = "", "<suite>ted127</suite>", "<suite>ted127</suite><credentials>kid</credentials>"
    line = [(node, 40 * node, 0) for node in range(1, 7)]
    text = typed(*((line[2 * n : 2 * n + 2], own) for n, own in enumerate(owns)))
    cooja.succeed("sim", save(tmp_path, text), "--duration", 40)
    told = summary(cooja.out)
    assert told["parts"] == [[1, 2], [3, 4], [5, 6]]
    assert [group["links"] for group in told["cannot_key"]] == [[[4, 5]], [[2, 3]]]


@only_stand_in
def test_outsiders_are_refused_by_name(cooja):
    assert "--flood needs --engine builtin" in cooja.refusal("sim", PAIR_CSC, "--flood", "2@5")
