"""`motekey sweep`, mostly on firmware that acts out a handshake in under a second."""

import os
import re
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import dask
import psutil
import pytest
from distributed import LocalCluster

from motekey.common.toolchain import ROOT
from motekey.emulator import Currents
from motekey.sim import plan
from motekey.sweep import design, pools, store, worker
from support.scenarios import PAIR, bare, bare_pair, csc, motekey, rows, save, snapshot, summary

SHORT = "--duration", "1.5", "--seeds", "2"
SPREAD = "<motedelay_us>50000</motedelay_us>"


@pytest.fixture
def file(tmp_path):
    (folder := tmp_path / "in put").mkdir()
    return save(folder, bare_pair(folder, settings=SPREAD), "a<b>$x$.csc")


def sweep(*arguments, exit_code=0):
    result = motekey("sweep", *arguments)
    assert result.exit_code == exit_code, result.output
    return result


def tables(out):
    return [(out / name).read_text() for name in ("sweep.csv", "runs.csv", "comparison.html")]


def test_every_combination_runs_and_a_crash_costs_only_its_own_runs(tmp_path, file):
    crash = save(tmp_path, csc(PAIR[:1], bare(tmp_path, "jump_astray"), settings=SPREAD), "bad.csc")
    out = tmp_path / "out"
    arguments = crash, file, "--loss", "0,0.25", *SHORT, "--out", out
    assert "4 of 8 runs failed" in sweep(*arguments, exit_code=1).stderr
    runs, table = rows(out / "runs.csv"), rows(out / "sweep.csv")
    assert [(r["scenario"], r["loss"], r["seed"]) for r in runs] == [
        (name, loss, seed) for name in ("bad", file.stem) for loss in ("0", "0.25") for seed in "12"
    ]
    assert ["in jump_astray" in r["error"] for r in runs] == [True] * 4 + [False] * 4
    assert [(r["runs"], r["failed"]) for r in table] == [("0", "2")] * 2 + [("2", "0")] * 2
    energies = [float(r["node_mj"]) for r in runs[6:]]
    half = 12.7062 * abs(energies[0] - energies[1]) / 2  # Student's t for one degree of freedom
    assert half > 0.01
    assert float(table[3]["node_mj_high"]) == pytest.approx(statistics.mean(energies) + half)
    page = (out / "comparison.html").read_text()
    assert page.count("<svg") == 8 and "in jump_astray" in page
    assert "a&lt;b&gt;$x$" in page and not re.search("<b>|<script|https?:", page)

    # What is saved is not done again; what failed or is damaged is.
    before = tables(out)
    damaged = next((out / "runs").glob("*.json"))
    damaged.write_text(damaged.read_text().replace('"nodes": 2', '"nodes": 3'))
    assert "3 saved, 5 to do" in sweep(*arguments, exit_code=1).stdout
    assert tables(out) == before


def test_a_run_of_real_firmware_is_the_one_that_sim_gives(tmp_path):
    flags = ROOT / "cooja_sims/pair.csc", "--loss", 0.4, "--method", 3, "--duration", 90
    sweep(*flags, "--seeds", 1, "--first-seed", 7, "--out", tmp_path)
    assert motekey("sim", *flags, "--seed", 7, "--out", tmp_path).exit_code == 0
    (run,), alone = rows(tmp_path / "runs.csv"), summary(tmp_path)
    assert float(run["latency_s"]) == alone["latency_s"]["mean"]
    assert float(run["node_mj"]) == pytest.approx(alone["energy"]["total_mj"] / 2, abs=1e-6)
    assert "success_ratio_tx 0.6," in (tmp_path / "report.html").read_text()


def test_in_a_mixed_sweep_each_suite_has_its_own_method_and_the_page_says_so(tmp_path):
    flags = ROOT / "cooja_sims/pair.csc", "--suite", "p256,ted127", "--seeds", 1, "--duration", 25
    methods = "method 0 in p256, method 3 in ted127"
    assert methods in sweep(*flags, "--out", tmp_path).stdout
    assert f"EDHOC {methods}," in (tmp_path / "comparison.html").read_text()
    table = rows(tmp_path / "sweep.csv")
    assert [(r["suite"], float(r["fully_keyed"])) for r in table] == [("p256", 1), ("ted127", 1)]

    alike = sweep(*flags, "--method", 3, "--out", tmp_path).stdout
    assert "1 saved, 1 to do" in alike and "methods differ" not in alike
    assert "EDHOC method 3," in (tmp_path / "comparison.html").read_text()


def first_run(file, losses=(), seed=1, **options):
    return design.Run(
        design.cells([file], [plan.Options(suite="p256", **options)], losses)[0], seed
    )


@pytest.mark.long
def test_suites_last_alike_once_keyed_and_a_short_sweep_does_not_rank_them(tmp_path):
    flags = ROOT / "cooja_sims/pair.csc", "--suite", "p256,opf160", "--seeds", 1, "--out", tmp_path
    advice = "It needs --duration 1800 or more."
    assert sweep(*flags, "--duration", 50).stdout.count(advice) == 1
    assert advice in tables(tmp_path)[2]
    for line in rows(tmp_path / "sweep.csv") + rows(tmp_path / "runs.csv"):
        assert line["estimated_battery_days"] == line["steady_ua"] == ""
    assert advice not in sweep(*flags, "--duration", 1000).stdout
    p256, opf160 = rows(tmp_path / "sweep.csv")
    assert float(p256["handshake_mj"]) > 2 * float(opf160["handshake_mj"])
    for name in ("estimated_battery_days", "steady_ua"):
        assert float(p256[name]) == pytest.approx(float(opf160[name]), rel=0.03)


def test_a_saved_battery_life_that_averaged_the_handshakes_is_not_shown(tmp_path, file):
    out = tmp_path / "out"
    sweep(file, *SHORT, "--out", out)
    before = tables(out)[:2]
    with store.opened(out) as saved:
        for key in [path.stem for path in (out / "runs").glob("*.json")]:
            old = {name: v for name, v in saved.load(key).items() if not name.startswith("steady")}
            saved.save(key, old | {"estimated_battery_days": {"min": 19.25}})
    said = sweep(file, *SHORT, "--out", out).stdout
    assert "2 saved, 0 to do" in said and "19.25" not in said
    assert tables(out)[:2] == before and "For the first node" not in tables(out)[2]


def test_whatever_bears_on_a_run_changes_its_key_and_nothing_else_does(tmp_path, file, monkeypatch):
    text, table = file.read_text(), Currents.load()
    keys = [first_run(file).key]
    moved = shutil.copytree(file.parent, tmp_path / "moved")
    assert first_run(save(moved, text.replace("Test", "Renamed"))).key == keys[0]
    for change in (
        {"seed": 2},
        {"losses": [0.1]},
        {"method": 3},
        {"duration_s": 9},
        {"app": "ping"},
        {"currents": replace(table, battery_mah=1)},
        {"currents": replace(table, milliamps={**table.milliamps, "cpu.idle": 1})},
    ):
        keys.append(first_run(file, **change).key)
    for old, new in (
        ('x="30"', 'x="31"'),
        ("50000", "50001"),
        ("UDGM", "UDGM<success_ratio_rx>0.5</success_ratio_rx>"),
        ("<plugin_config>", "<plugin_config><script>TIMEOUT(900)</script>"),
    ):
        keys.append(first_run(save(moved, text.replace(old, new))).key)
    shutil.copy(moved / "initiate.elf", moved / "respond.elf")
    keys.append(first_run(moved / file.name).key)
    monkeypatch.setattr(design, "simulator_digest", lambda: "another release")
    keys.append(first_run(file).key)
    assert len(set(keys)) == len(keys)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def simulators(process):
    found = []
    for child in psutil.Process(process.pid).children():
        try:
            if "motekey.sweep.worker" in child.cmdline():
                found.append(child)
        except psutil.Error:
            continue
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_leaves_nothing_running_and_resumes(tmp_path, file, number):
    def lasting(milliseconds, name):
        script = f"<plugin_config><script>TIMEOUT({milliseconds})</script>"
        return save(file.parent, file.read_text().replace("<plugin_config>", script), name)

    out = tmp_path / "out"
    arguments = [lasting(1500, "a.csc"), lasting(10**9, "b.csc"), "--seeds=1", "--jobs=1"]
    arguments += ["--out", out]
    with subprocess.Popen(
        [sys.executable, "-m", "motekey", "sweep", *arguments],
        stderr=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as on a terminal
    ) as process:
        try:
            wait_until(lambda: list(out.glob("runs/*.json")))
            (endless,) = wait_until(lambda: simulators(process))
            wait_until(lambda: list(tmp_path.glob("motekey-run-*/*.elf")))
            assert "another sweep is writing" in sweep(*arguments, exit_code=1).stderr
            process.send_signal(number)
            said = process.communicate(timeout=300)[1].decode()
        finally:
            process.kill()
    wait_until(lambda: has_ended(endless))
    assert not list(tmp_path.glob("motekey-run-*"))
    if number == signal.SIGINT:
        assert (process.returncode, said) == (
            130,
            "Interrupted. The same command resumes the sweep.\n",
        )
    lasting(1400, "b.csc")
    assert "1 saved, 1 to do" in sweep(*arguments).stdout
    assert [float(run["duration_s"]) for run in rows(out / "runs.csv")] == [1.5, 1.4]


def test_a_simulator_that_is_killed_is_a_failed_run(file):
    with pools.local(1) as pool:
        future = pool.submit(design.simulator_digest(), first_run(file, duration_s=1e6).packed())
        wait_until(lambda: simulators(psutil.Process()))[0].kill()
        assert future.result(300) == {"error": "the simulator was ended by signal 9"}


def test_a_worker_with_other_sources_refuses(file):
    assert "motekey differs" in worker.execute("other", first_run(file).packed())["error"]


def loopback_cluster(folder, workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(folder),
    )


def test_dask_gives_the_same_files_without_seeing_ours(tmp_path, file, monkeypatch):
    sweep(file, *SHORT, "--out", tmp_path / "here")
    connect = pools.dask

    def connect_without_the_inputs(*arguments):
        shutil.rmtree(file.parent)
        return connect(*arguments)

    monkeypatch.setattr(pools, "dask", connect_without_the_inputs)
    with loopback_cluster(tmp_path, 1) as cluster:
        sweep(file, *SHORT, "--scheduler", cluster.scheduler_address, "--out", tmp_path / "there")
        assert cluster.scheduler.n_tasks == 2
    assert tables(tmp_path / "there") == tables(tmp_path / "here")


@pytest.mark.long
def test_a_scheduler_that_goes_away_stops_the_sweep_and_blames_no_run(tmp_path, file):
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),
        loopback_cluster(tmp_path, 0) as cluster,
        ThreadPoolExecutor(1) as thread,
    ):
        flags = "--scheduler", cluster.scheduler_address, "--out", tmp_path
        thread.submit(wait_until, lambda: len(cluster.scheduler.tasks) == 2)
        thread.submit(cluster.close)
        result = sweep(file, *SHORT, *flags, exit_code=1)
    assert "no workers yet" in result.stdout
    assert "lost the Dask scheduler" in result.stderr and "failed:" not in result.stderr


def test_a_scheduler_that_does_not_answer_or_no_dask_is_one_line(tmp_path, file, monkeypatch):

    with socket.socket() as ours, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        ours.bind(("127.0.0.1", 0))  # reserved, but not listening
        arguments = file, "--scheduler", f"127.0.0.1:{ours.getsockname()[1]}", "--out", tmp_path
        (line,) = sweep(*arguments, exit_code=1).stderr.splitlines()
        assert "cannot reach the Dask scheduler at 127.0.0.1" in line
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "extra, [dask]" in sweep(*arguments, exit_code=1).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["absent.csc"], "absent.csc: cannot be read"),
        (["--loss", "0,10%"], "not '10%'"),
        (["--loss", "0", "--loss", "nan"], "share from 0 to 1"),
        (["--suite", "p256,rot13"], "suite rot13"),
        (["--suite", "p256,ted127", "--method", "0"], "ted127 has no method 0"),
        (["--seeds", 0], "--seeds must be from 1"),
        (["--seeds", 60_000, "--loss", "0,1"], "over the limit"),
        (["--duration", 0], "--duration is 0 s"),
        (["--scheduler", ""], "--scheduler is empty"),
    ],
)
def test_a_mistake_stops_the_sweep_before_it_starts(tmp_path, file, flags, cause):
    (out := tmp_path / "out").mkdir()
    (out / "sweep.csv").write_text("earlier")
    (line,) = sweep(file, *flags, "--out", out, exit_code=1).stderr.splitlines()
    assert cause in line
    assert snapshot(out) == {"sweep.csv": b"earlier"}


def test_a_saved_run_counts_only_whole_and_under_its_own_key(tmp_path):
    with store.opened(tmp_path) as saved:
        saved.save("a", {"links": 1})
        text = Path(tmp_path, "runs/a.json").read_text()
        for key, content in {"b": text, "c": text[:-9], "d": "", "e": "[]"}.items():
            Path(tmp_path, f"runs/{key}.json").write_text(content)
        assert [saved.load(key) for key in "abcdef"] == [{"links": 1}] + [None] * 5
