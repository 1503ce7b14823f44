"""Every curve's steps on the MSP430: their results, their paths, and how deep they go."""

import pytest

from support import steps, targets
from support.builds import PORTED, SMALL
from support.p256 import OK

RET = b"\x30\x41"


def without_stack_wiping(curve, name, defines):
    """A machine whose mk_wipe_stack returns at once, and how deep it went before."""
    keep = [curve.symbol, f"{name}_begin", "mk_ec_step", "shim_context_size"]
    machine = targets.load("msp430", steps.SHIMS, keep, defines)
    wiped, address = machine.call("mk_wipe_stack").stack, machine.symbol("mk_wipe_stack")
    machine.write(address, RET)
    machine.simulator.command(f"mw {address} {RET.hex(' ')}")
    return machine, wiped


@pytest.mark.parametrize(
    ("curve_name", "name", "defines"),
    [
        pytest.param(
            label,
            name,
            defines,
            marks=[] if label == "ted127" and not defines else pytest.mark.long,
            id="-".join([label, name, *defines]),
        )
        for label, curve in steps.SAMPLES.items()
        for name in steps.WITH_SECRETS
        if name in curve.operations
        for defines in [(), (SMALL,)]
        if not defines or label in PORTED  # the small build is compiled with other flags
    ],
)
def test_steps_take_one_path_and_stay_within_the_stack_that_is_wiped(curve_name, name, defines):
    curve, runs = steps.SAMPLES[curve_name], []
    for key in (curve.key, curve.other_key):
        machine, wiped = without_stack_wiping(curve, name, defines)
        inputs, expected = curve.with_key(key)[name]
        operation = steps.Stepped(machine, curve, name, inputs)
        assert (operation.finish(), operation.output()) == (OK, expected)
        runs.append(operation.calls)
    assert runs[0] == runs[1]
    deepest = max(call.stack for call in runs[0])
    print(f"{curve_name} {name}: {deepest} bytes deep, {wiped} wiped")
    assert deepest <= wiped
