"""Sweeps that compare motekey with the baselines."""

import re
import shlex

import pytest

from motekey.suites import SUITES
from support import manual
from support.scenarios import PAIR_CSC, motekey, rows, summary


def test_a_baseline_runs_once_whatever_the_suites_and_gives_what_sim_gives(tmp_path):
    varied = "--security", "none, motekey", "--method", "0,3", "--seeds", 1
    done = motekey("sweep", PAIR_CSC, *varied, "--duration", 30, "--out", tmp_path)
    assert done.exit_code == 0, done.output
    runs = rows(tmp_path / "runs.csv")
    assert [(run["security"], run["suite"], run["method"]) for run in runs] == [
        ("none", "", ""),
        ("motekey", "p256", "0"),
        ("motekey", "p256", "3"),
    ]
    assert [run["fully_keyed"] for run in runs] == ["", "1", "1"]
    for text in done.output, (tmp_path / "comparison.html").read_text():
        assert "pair, no security, " in text and "None" not in text

    one = "--security", "none", "--seed", 1, "--duration", 30
    motekey("sim", PAIR_CSC, *one, "--out", tmp_path / "one")
    alone = summary(tmp_path / "one")
    assert float(runs[0]["delay_s"]) == alone["delivery"]["delay_s"]["mean"]
    assert float(runs[0]["node_mj"]) == pytest.approx(alone["energy"]["total_mj"] / 2)

    only = "--security", "none", "--seeds", 1, "--duration", 30
    assert "1 saved, 0 to do" in motekey("sweep", PAIR_CSC, *only, "--out", tmp_path).stdout
    assert "EDHOC" not in (tmp_path / "comparison.html").read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--security", "none,"], "--security takes motekey or shared-key or none, not ''"),
        (["--security", "none", "--suite", "p192"], "need motekey among --security"),
    ],
)
def test_a_bad_list_is_refused_before_any_run(tmp_path, flags, cause):
    done = motekey("sweep", PAIR_CSC, *flags, "--out", tmp_path / "out")
    assert done.exit_code == 1 and cause in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.long
def test_the_guides_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (manual.DOCS / "guide/baselines.md").read_text()
    for command in re.findall(r"```sh\n(.*?)```", page, re.S)[0].splitlines():
        done = motekey(*shlex.split(command)[1:])
        assert done.exit_code == 0, done.output
    table = {
        (r["suite"] or r["security"], r["loss"]): r for r in rows(tmp_path / "study/sweep.csv")
    }
    losses = "0", "0.2"
    assert set(table) == {(name, x) for name in ("none", "shared-key", *SUITES) for x in losses}
    assert len(rows(tmp_path / "study/runs.csv")) == 36
    for row in table.values():
        assert float(row["delivery_ratio"]) > 0.98 and 0 < float(row["delay_s"]) < 2
        assert 200 < float(row["steady_ua"]) < 450
    for loss in losses:
        energy = [float(table[name, loss]["node_mj"]) for name in ("none", "shared-key", "p256")]
        assert energy == sorted(energy)
