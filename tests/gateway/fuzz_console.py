"""An atheris target: the sink's console, and the bodies behind it.

An input is a series of steps. Each has a kind, a length, and that many bytes.
"""

import sys

import atheris

with atheris.instrument_imports(include=["motekey.gateway", "motekey.revocation"]):
    import motekey.gateway.core
    import motekey.gateway.status

from motekey.gateway.store import Store
from support.gateway_field import OURS, Rig, chain
from support.gateway_node import NODE

rig = Rig(chain(2), [2, 3]).settle()
rig.store.commit()
KEYED, RECORDED = rig.store, list(rig.field.ups)
rig.nodes.pop(2)
INSIDER = rig.nodes.pop(3)  # whose keys the fuzzer may use


def sealed(plaintext):
    partial = INSIDER._partial()
    option = bytes([0x18 | len(partial)]) + partial + b"\x08" + INSIDER.boot + NODE
    ciphertext = INSIDER.keys.seal(plaintext, (NODE, partial), (NODE, partial))
    return bytes([0x20 | len(option)]) + option + ciphertext


def step(kind, data, outcomes):
    field, first = rig.field, data[0] if data else 0
    if kind == 0:
        rig.gateway.receive(data)
    elif kind == 1:
        rig.gateway.receive(OURS + data + b"\n")
    elif kind == 2:
        field.inject(first % 6, data[2:], parent=first >> 4, hops=int.from_bytes(data[1:2]))
    elif kind == 3:
        node, body = RECORDED[first % len(RECORDED)]
        field.inject(node, bytes(map(int.__xor__, body, data[1:].ljust(len(body), b"\0"))))
    elif kind == 4:
        field.inject(3, sealed(data), parent=2)
    elif kind == 5:
        outcomes.append(rig.command(first % 5, data[1:]))
    elif kind == 6:
        rig.gateway.relay(data)
    rig.run(first / 4 if kind == 7 else 0.02)


def try_input(data):
    rig.store = Store(None)
    KEYED._db.backup(rig.store._db)
    rig.field.take()
    rig.restart()
    rig.run(0.1)
    outcomes = []
    while len(data) >= 2:
        step(data[0] % 8, data[2 : 2 + data[1]], outcomes)
        data = data[2 + data[1] :]
    rig.gateway.close()
    assert all(len(each) == 1 and each[0].result.startswith("not-") for each in outcomes)
    assert all(node == 3 and len(payload) <= 40 for node, payload in rig.stored())
    assert rig.store.node(2).secret == KEYED.node(2).secret and not rig.store.node(2).next_secret
    assert all(len(line) <= 7 + 2 * 84 for line in rig.field.lines)
    motekey.gateway.status.nodes(rig.store, rig.roster)
    for gathered in rig.field.lines, rig.field.downs, rig.notes, rig.messages, rig.relayed:
        gathered.clear()


atheris.Setup(sys.argv, try_input)
atheris.Fuzz()
