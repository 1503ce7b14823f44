"""A sweep over methods, credentials and build settings."""

import pytest

from motekey.common.toolchain import ROOT
from motekey.sim import plan
from motekey.sweep import design
from support.scenarios import motekey, rows, summary

PAIR = ROOT / "cooja_sims/pair.csc"
UNKNOWN = "MK_CONF_" + "NONE"  # in two parts, so that the search for options in use passes it over


@pytest.mark.long
def test_each_variant_gives_what_sim_gives(tmp_path):
    common = PAIR, "--app", "collect", "--duration", 60
    varied = "--method", "0,3", "--credentials", "certificate, kid", "--seeds", 1
    periods = "--define", "COLLECT_CONF_PERIOD=5,30"
    done = motekey("sweep", *common, *varied, *periods, "--out", tmp_path)
    assert done.exit_code == 0, done.output
    assert "p256, method 3, kid, COLLECT_CONF_PERIOD=5, loss 0%" in done.stdout
    runs = {(r["method"], r["credentials"], r["defines"]): r for r in rows(tmp_path / "runs.csv")}
    assert len(runs) == len({run["node_mj"] for run in runs.values()}) == 8
    assert "<small>COLLECT_CONF_PERIOD=30</small>" in (tmp_path / "comparison.html").read_text()

    one = "--method", 3, "--credentials", "kid", "--define", "COLLECT_CONF_PERIOD=5", "--seed", 1
    motekey("sim", *common, *one, "--out", tmp_path / "one")
    alone, run = summary(tmp_path / "one"), runs["3", "kid", "COLLECT_CONF_PERIOD=5"]
    assert alone["delivery"]["sent"] >= (60 - 17) // 5  # once it is keyed
    assert float(run["delay_s"]) == pytest.approx(alone["delivery"]["delay_s"]["mean"], abs=1e-6)
    assert float(run["node_mj"]) == pytest.approx(alone["energy"]["total_mj"] / 2)


def test_a_scenario_with_no_time_of_its_own_gets_the_same_in_every_setting():
    cells = design.cells([PAIR], [plan.Options()], [0, 0.5])
    assert [cell.inputs.options.duration_s for cell in cells] == [1800, 1800]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--method", "0,2"], "--method takes 0 or 3, not '2'"),
        (["--credentials", "kid,"], "--credentials takes"),
        (["--define", "A"], "--define takes NAME=VALUE"),
        (["--define", "A=,1"], "a value is 1 to 100"),
        (["--define", f"{UNKNOWN}=1,2"], f"no setting {UNKNOWN}"),
        ([f"--define=A{n}=0,1" for n in range(40)], "over the limit of 1000"),
    ],
)
def test_a_bad_list_is_refused_before_any_run(tmp_path, flags, cause):
    done = motekey("sweep", PAIR, *flags, "--out", tmp_path / "out")
    assert done.exit_code == 1 and cause in done.stderr
    assert not (tmp_path / "out").exists()
