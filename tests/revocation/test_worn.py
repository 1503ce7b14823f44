"""An EEPROM whose bytes no longer hold does not keep a revoked node in."""

import pytest

from revocation.rig import OK, SPACE, Network, bundle

LINE = [(1, 2), (2, 3), (2, 4)]


@pytest.mark.parametrize("worn_at", [3005, 3400 + 50, 3000 + 123])
def test_one_worn_slot_costs_nothing(worn_at):
    network = Network(LINE)
    network.converge(600)
    node = network.nodes[2]
    node.set_faults(worn_at=worn_at)
    for serial in range(900, 904):
        network.revoke_serials([serial])
        assert network.nodes[1].deliver(bundle(network.authority)) == OK
        network.spread(30, 2, 4)
    network.revoke(3)
    network.spread(30, 2, 4)
    assert node.causes("lost") == [(3, "revoked")]
    assert node.eeprom[2600] == 1 and node.eeprom[3800:] == b"\xff" * 296
    assert node.boot() == OK and node.number == 5 and node.revokes(3)


def test_records_that_reach_the_third_slot_are_never_written_over():
    network = Network(revoked=[900])
    node = network.nodes[1]
    end = 88 + len(node.eeprom[88:2600].rstrip(b"\xff"))
    unknown = b"\x7f" + (2600 - end - 7).to_bytes(2)
    node._target.write(node._eeprom[0] + end, unknown)
    node.set_faults(worn_at=3400)
    network.revoke_serials([901])
    assert node.deliver(bundle(network.authority)) == SPACE
    assert node.eeprom[2600:3000] == b"\xff" * 400


def test_with_no_slot_left_the_link_still_ends_and_only_the_others_are_keyed_again():
    network = Network(LINE)
    network.converge(600)
    node = network.nodes[2]
    node.set_faults(worn_at=2600, worn_len=1200)
    network.revoke(3)
    network.run(30)
    assert node.causes("lost") == [(3, "revoked")] and node.count("unstored") == 1
    for neighbour in 1, 3:
        network.nodes[neighbour].boot()
    network.run(3600)
    assert network.is_keyed(1, 2) and network.nodes[1].count("keyed") == 2
    assert not node.is_keyed(3) and node.list_writes == 3
    assert network.nodes[1].receive(node.seal(None, b"heard")) == (OK, (2, b"heard"))
    network.revoke(4)
    network.run(30)
    assert node.causes("lost")[1:] == [(4, "revoked")]


def test_a_sink_that_cannot_store_the_list_says_so_and_keeps_the_old_one():
    network = Network(revoked=[900])
    node = network.nodes[1]
    network.revoke_serials([901])
    node.set_faults(worn_at=2600, worn_len=1200)
    for _ in range(2):
        assert node.deliver(bundle(network.authority)) == SPACE and node.list_writes == 2
    assert node.boot() == OK and node.number == 1 and node.revokes(900)
