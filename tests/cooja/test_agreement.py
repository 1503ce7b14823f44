"""The built-in engine against the real Cooja, on media that lose packets.

A run has several groups that are out of each other's reach, so each is a sample of its own. In a
group, two senders that cannot hear each other share one listener: frames are lost both to the
medium's draws and to collisions. With `-rP`, pytest prints the figures.
"""

import os
from pathlib import Path
from statistics import fmean

import pytest
from scipy import stats

from support.scenarios import csc, rows, save, succeed

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(
        not os.environ.get("COOJA_JAR"), reason="needs Cooja: set COOJA_JAR to its cooja.jar"
    ),
]

GROUPS = [(3 * n + 1, 3 * n + 2, 3 * n + 3) for n in range(8)]
APART_M = 1000
MEDIA = "org.contikios.cooja.radiomediums."
PATTERNS = (
    *("--sent-pattern", r"^sent (?P<number>\d+)"),
    *("--received-pattern", r"^got (?P<number>\d+) of (?P<node>\d+)"),
)


def medium(name, **settings):
    return MEDIA + name + "".join(f"<{tag}>{value}</{tag}>" for tag, value in settings.items())


def edge(source, dest, ratio, signal):
    return (
        f"<edge><source>{source}</source><dest>{MEDIA}DGRMDestinationRadio<radio>{dest}</radio>"
        f"<ratio>{ratio}</ratio><signal>{signal}</signal><delay>50</delay></dest></edge>"
    )


GRAPH = medium("DirectedGraphMedium") + "".join(
    edge(a, b, 0.4, -80) + edge(b, a, 0.9, -60) + edge(c, b, 0.6, -70) + edge(b, c, 0.7, -85)
    for a, b, c in GROUPS
)
DISK = {"interference_range": 60, "success_ratio_tx": 0.9}
# The medium, and how far each sender is from the listener.
CASES = {
    "UDGM": (medium("UDGM", **DISK, success_ratio_rx=0.5), 30, 42),
    "UDGMConstantLoss": (medium("UDGMConstantLoss", **DISK, success_ratio_rx=0.7), 30, 42),
    "LogisticLoss": (medium("LogisticLoss", rssi_inflection_point=-86), 6, 7),
    "DirectedGraphMedium": (GRAPH, 1, 1),
    "Mobility": (medium("UDGM", interference_range=60, success_ratio_rx=0.6), 30, 42),
}


def scenario(folder, case):
    text, left, right = CASES[case]
    motes = [
        (node, x, APART_M * row)
        for row, group in enumerate(GROUPS)
        for node, x in zip(group, (-left, 0, right), strict=True)
    ]
    text = csc(motes, f"<app>{Path(__file__).with_name('chatter')}</app>", medium=text)
    if case == "Mobility":  # every 10 s, one sender goes to the edge of the range and beyond
        moves = [
            f"{group[0] - 1} {time} {x} {APART_M * row}\n"
            for time, x in ((0, -30), (4, -48), (7, -70), (10, -30))
            for row, group in enumerate(GROUPS)
        ]
        save(folder, "".join(moves), "moves.dat")
        plugin = (
            "<plugin>org.contikios.cooja.plugins.Mobility<plugin_config>"
            "<positions>[CONFIG_DIR]/moves.dat</positions></plugin_config></plugin>"
        )
        text = text.replace("</simconf>", plugin + "</simconf>")
    return save(folder, text)


def delivery(file, engine, *flags):
    """For each group, the mean of the shares that arrive from its two senders."""
    out = file.with_name(engine)
    succeed(file, out, "--engine", engine, *PATTERNS, *flags)
    shares = {int(row["node"]): row["delivery_ratio"] for row in rows(out / "nodes.csv")}
    return [(float(shares[left]) + float(shares[right])) / 2 for left, _, right in GROUPS]


def margin(samples):
    """Half the width of the mean's 95% confidence interval."""
    return stats.t.ppf(0.975, len(samples) - 1) * stats.sem(samples)


RADIOS = {"always-on": ("--always-on", "--duration", 180), "sleeping": ("--duration", 120)}


@pytest.mark.parametrize("radio", RADIOS)
@pytest.mark.parametrize("case", CASES)
def test_the_engines_agree_on_delivery(tmp_path, case, radio):
    file = scenario(tmp_path, case)
    ours, theirs = (delivery(file, engine, *RADIOS[radio]) for engine in ("builtin", "cooja"))
    for engine, samples in ("built in", ours), ("Cooja", theirs):
        print(
            f"{case}, {radio}, {engine}: {100 * fmean(samples):.1f} ± {100 * margin(samples):.1f}%"
        )
    assert abs(fmean(ours) - fmean(theirs)) <= margin(ours) + margin(theirs)
    # The comparison means something only if packets are lost and the intervals are narrow.
    assert 0.2 < fmean(theirs) < 0.9
    assert max(margin(ours), margin(theirs)) < 0.05
