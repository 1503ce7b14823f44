"""Mote types that differ in their suite or their credentials, in one run."""

import re

import pytest

from support.scenarios import PAIR, motekey, refusal, rows, save, succeed, summary, typed

TED, KID = "<suite>ted127</suite>", "<credentials>kid</credentials>"
# Two nodes of each type, in a line on which only the middle two are of different types.
LEFT, RIGHT = ((1, 0, 0), (2, 40, 0)), ((3, 80, 0), (4, 120, 0))


@pytest.mark.parametrize(
    ("own", "named", "cause"),
    [
        (TED, ("p256+ted127", "0+3", "certificate"), "the suite p256 and the other ted127"),
        (KID, ("p256", 0, "certificate+kid"), "a kid, and the other takes only certificates"),
    ],
    ids=["suite", "credentials"],
)
def test_each_type_keys_its_own_and_the_results_say_why_not_the_other(tmp_path, own, named, cause):
    said = succeed(save(tmp_path, typed((LEFT, ""), (RIGHT, own))), tmp_path, "--duration", 60)
    found = summary(tmp_path)
    assert (found["suite"], found["method"], found["credentials"]) == named
    assert found["parts"] == [[1, 2], [3, 4]]
    assert found["cannot_key"] == [{"cause": f"one end has {cause}", "links": [[2, 3]]}]
    sentence = f"1 link cannot be keyed, that of 2 and 3: one end has {cause}."
    assert sentence in " ".join(said.output.split())
    assert sentence in (tmp_path / "report.html").read_text()
    suites = dict(
        re.findall(r"ID:(\d).* ready .* suite=(\S+)", (tmp_path / "serial.log").read_text())
    )
    assert (suites["1"], suites["2"]) == ("2", "2") and (suites["3"] != "2") == (own == TED)


def test_an_option_makes_the_types_agree(tmp_path):
    file = save(tmp_path, typed((PAIR[:1], KID), (PAIR[1:], TED)))
    succeed(file, tmp_path, "--suite", "ted127", "--credentials", "certificate", "--duration", 15)
    found = summary(tmp_path)
    assert (found["suite"], found["links_keyed"], found["cannot_key"]) == ("ted127", 1, [])


@pytest.mark.parametrize(
    ("own", "flags", "cause"),
    [
        (TED, ("--revoke", "2@9"), "one suite"),
        (KID, ("--revoke", "2@9"), "needs certificates"),
        (TED, ("--method", 0), "ted127 has no method 0"),
        (KID, ("--define", "MK_CONF_KIDS=0"), "another option makes MK_CONF_KIDS 1"),
    ],
)
def test_what_does_not_fit_every_type_is_refused(tmp_path, own, flags, cause):
    assert cause in refusal(tmp_path, typed((LEFT, ""), (RIGHT, own)), *flags)


def test_a_sweep_keeps_each_types_own(tmp_path):
    file = save(tmp_path, typed((LEFT, ""), (RIGHT, TED)))
    done = motekey("sweep", file, "--out", tmp_path, "--seeds", 1, "--duration", 30)
    assert done.exit_code == 0, done.output
    (run,) = rows(tmp_path / "runs.csv")
    assert (run["suite"], run["method"], run["components"]) == ("p256+ted127", "0+3", "2")
