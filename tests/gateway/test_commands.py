"""Commands: carried out at most once, never after their minute, and with an honest outcome."""

import pytest

from motekey.gateway.store import Store
from support.gateway_field import Rig, chain


@pytest.fixture
def rig():
    return Rig(chain(2), [2, 3]).settle()


def holding(rig, way="down"):
    """Keeps back the commands, or the responses, and gives the list that gathers them."""
    held, kind = [], 1 if way == "down" else 2
    rig.field.loses = lambda at, _, body: (
        at == way and body[0] >> 5 == kind and not held.append(body)
    )
    return held


def release(rig):
    rig.field.loses = lambda *_: False


def test_commands_for_one_node_keep_their_order(rig):
    outcomes = [rig.command(3, bytes([number])) for number in range(17)]
    assert outcomes.pop()[0].result == "not-sent"
    rig.run(40)
    assert rig.nodes[3].commands == [bytes([number]) for number in range(16)]
    assert [[outcome.result for outcome in each] for each in outcomes] == [["arrived"]] * 16


def test_one_loss_over_eight_hops_is_mended_within_ten_seconds():
    rig = Rig(chain(8)).settle()
    held = holding(rig)
    outcomes = rig.command(9, b"open")
    rig.run(3)
    release(rig)
    rig.run(7)
    assert len(held) == 1 and rig.nodes[9].commands == [b"open"]
    rig.run(10)
    assert outcomes[0].result == "arrived" and rig.nodes[9].commands == [b"open"]


def test_lost_answers_bring_the_same_bytes_and_one_deed(rig):
    holding(rig, "up")
    outcomes, count = rig.command(3, b"open"), len(rig.field.downs)
    rig.run(30)
    release(rig)
    rig.run(29)
    repeats = rig.field.downs[count:]
    assert len(repeats) > 4 and len(set(repeats)) == 1
    assert rig.nodes[3].commands == [b"open"] and outcomes[0].result == "arrived"


@pytest.mark.parametrize("rate", [1 - 190e-6, 1, 1 + 190e-6])
@pytest.mark.parametrize("silence", [0.4, 1000.7, 40_000])
def test_a_command_is_good_at_once_and_never_after_its_minute(rate, silence):
    rig = Rig(chain(1), [2])
    node = rig.nodes[2]
    node.rate = rate
    rig.settle()
    rig.gateway.disconnect()  # which spares the test the lines that keep the sink awake
    rig.run(silence)
    rig.gateway.connect()
    held = holding(rig)
    outcomes = rig.command(2, b"late")
    rig.run(60.001)
    node.hear(held[0])
    assert node.commands == [] and outcomes[0].result == "not-confirmed"
    release(rig)
    count = len(node.command_numbers)
    assert rig.outcome(2, b"now").result == "arrived" and len(node.command_numbers) == count + 1


def test_time_in_the_queue_counts(rig):
    held = holding(rig)
    rig.command(3, b"first")
    rig.run(5)
    outcomes = rig.command(3, b"second")
    rig.run(60.001)
    rig.nodes[3].hear(held[-1])
    assert held[-1] != held[0] and rig.nodes[3].commands == [] and len(outcomes) == 1


def test_a_stamp_that_was_held_back_costs_one_refusal_and_no_lifetime(rig):
    node = rig.nodes[3]
    stale = node.request(2, b"\0\1x")
    rig.run(500)
    rig.restart()
    rig.field.inject(3, stale, parent=2)
    rig.run(1)
    held = holding(rig)
    outcomes = rig.command(3, b"open")
    rig.run(1)
    node.hear(held[0])
    rig.run(30)
    assert node.code == 0x81 and len(set(held)) == 2 and not outcomes
    rig.run(29.001)
    node.hear(held[-1])
    assert node.commands == []
    release(rig)
    assert rig.outcome(3, b"again").result == "arrived"


@pytest.mark.parametrize("rate", [0.2, 5])
def test_a_simulation_at_another_speed_still_takes_commands(rate):
    rig = Rig(chain(1), [2])
    rig.nodes[2].rate = rate
    rig.settle().run(500)
    assert rig.outcome(2, b"open").result == "arrived" and rig.nodes[2].commands == [b"open"]


def test_after_a_restart_the_clock_is_asked_for_first(rig):
    rig.run(1000)
    rig.restart()
    assert rig.outcome(3, b"open").result == "arrived"
    assert len(set(rig.nodes[3].command_numbers)) == 2 and rig.nodes[3].commands == [b"open"]


def test_a_sink_with_another_number_is_remembered():
    rig = Rig({7: 0, 2: 7}).settle()
    rig.restart()
    assert [rig.outcome(node, b"x").result for node in (2, 7)] == ["arrived"] * 2


@pytest.mark.parametrize("change", ["reboot", "start"])
def test_a_command_is_not_repeated_under_new_keys(rig, change):
    holding(rig, "up")
    outcomes = rig.command(3, b"open")
    rig.run(1)
    getattr(rig.nodes[3], change)()
    rig.run(30)
    assert rig.nodes[3].commands == [b"open"]
    assert outcomes[0].result == "not-confirmed" and "unknown" in outcomes[0].detail


def test_a_stop_tells_what_may_have_arrived_from_what_never_left(rig):
    holding(rig, "up")
    first, second = rig.command(3, b"one"), rig.command(3, b"two")
    rig.run(1)
    rig.gateway.close()
    rig.restart()
    rig.run(70)
    assert (first[0].result, second[0].result) == ("not-confirmed", "not-sent")
    assert rig.nodes[3].commands == [b"one"]


def test_replayed_altered_and_misaddressed_answers_confirm_nothing(rig):
    rig.outcome(3, b"earlier")
    earlier = rig.field.ups[-1][1]
    held = holding(rig, "up")
    outcomes = rig.command(3, b"open")
    rig.command(2, b"other")
    rig.run(1)
    others, real = held
    for bit in range(8 * len(real[3:])):
        rig.field.inject(3, (int.from_bytes(real) ^ 1 << bit).to_bytes(len(real)))
    for body in earlier, real[:3] + earlier[3:], others:
        rig.field.inject(3, body)
    rig.run(1)
    assert not outcomes
    rig.field.inject(3, real, parent=2)
    assert rig.run(1, lambda: bool(outcomes))


def test_sequence_numbers_rise_through_a_restored_backup_and_a_clock_set_back(rig):
    rig.outcome(3, b"")
    backup = Store(None)
    rig.store.commit()
    rig.store._db.backup(backup._db)
    for step in range(6):
        if step == 3:
            rig.store = backup
        rig.WALL -= 10**6 * (step == 5)
        rig.restart()
        assert rig.outcome(3, b"").result == "arrived"
    numbers = rig.nodes[3].command_numbers
    assert numbers == sorted(set(numbers)) and len(numbers) == 13


@pytest.mark.parametrize(
    ("node", "size", "words"),
    [
        (77, 1, "unknown"),
        (0, 1, "from 1 to 65535"),
        ("9" * 5000, 1, "from 1 to 65535"),
        ("barn", 1, "no node is named"),
        ("", 1, "no node is named"),
        (3, 41, "at most 40 bytes"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_sent_is_refused_at_once(rig, node, size, words):
    outcomes = rig.command(node, bytes(size))
    rig.run(0)
    assert outcomes[0].result == "not-sent" and words in outcomes[0].detail


def test_the_other_outcomes(rig):
    assert "not keyed" in Rig(chain(1)).outcome(2, b"x").detail
    rig.nodes[3].takes_commands = False
    assert rig.outcome(3, b"x").result == "takes-no-commands"
    rig.field.inject(3, rig.nodes[3].request(2, b"\0\1x"), parent=99)
    rig.field.inject(3, rig.nodes[3].request(3, bytes(9) + b"\0\x63"), parent=99)
    rig.run(2)
    assert "no path" in rig.outcome(3, b"x").detail
    rig.gateway.disconnect()
    outcome = rig.outcome(2, b"x")
    assert outcome.result == "not-sent" and "the sink did not answer" in outcome.detail
