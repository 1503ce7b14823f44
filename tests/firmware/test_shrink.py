"""What tools/codegen/shrink must leave alone. Every other firmware test runs what it makes."""

import pytest

from codegen.shrink.__main__ import shrink

RUN = ["ldd r24,Y+1", "ldd r25,Y+2", "subi r24,lo8(-(1))", "std Y+1,r24"]


def program(*body, name="f"):
    """Four functions that differ only in how they start and end."""
    lines = []
    for i in range(4):
        lines += [f'\t.section\t.text.{name}{i},"ax",@progbits', f"{name}{i}:", f"\tldi r18,{i}"]
        lines.insert(-2, f".global\t{name}{i}")
        for each in body:
            each = each.replace("#N", str(i))
            lines.append(each if each.endswith(":") or each.startswith("/*") else f"\t{each}")
        lines += [f"\tldi r19,{i}", "\tret"]
    return "\n".join(lines) + "\n"


def bodies(source):
    found = {}
    for line in source.splitlines():
        if line.endswith(":") and line[0] not in ".1":
            body = found[line[:-1]] = []
        elif line.startswith("\t") and line[1] != ".":
            body.append(line.strip())
    return found


def shrunk(*body):
    return bodies(shrink(program(*body), [], []))


def test_a_run_is_kept_once():
    result = shrunk(*RUN[:2], ".stabn 68,0,1,.LM#N", ".LM#N:", *RUN[2:])
    assert result["f2"] == ["ldi r18,2", "call mk_shared.1", "ldi r19,2", "ret"]
    assert result["mk_shared.1"] == [*RUN, "ret"]


def test_a_called_function_finds_its_arguments_on_the_stack_where_they_were():
    result = shrunk("push r24", *RUN, "call printf", *RUN[::-1])
    assert result["f0"][1] == "push r24"
    assert [*RUN, "jmp printf"] in result.values()


@pytest.mark.parametrize("instruction", ["pop r0", "in r28,__SP_L__", "push r1", "rcall ."])
def test_what_uses_the_stack_is_not_called(instruction):
    result = shrunk(*RUN, instruction, *RUN[::-1])
    assert instruction in result["f0"]


def test_a_common_end_is_jumped_to():
    end = ["in r28,__SP_L__", "in r29,__SP_H__", "ldi r30,7", "jmp __epilogue_restores__"]
    result = shrunk(*end)
    assert result["f0"][1] == "jmp mk_shared.1" and result["mk_shared.1"] == end


@pytest.mark.parametrize(
    "before",
    [["sbrc r2#N,0"], ["cpse r2#N,r1", ".L#N:"], ["brne .+2"]],
    ids=["skip", "skip and label", "distance"],
)
def test_an_instruction_that_may_be_passed_over_stays_one(before):
    result = shrunk(*before, *RUN, "brne .L#N")
    assert result["f0"][2] == RUN[0]


def test_a_skip_does_not_end_a_run():
    result = shrunk(*RUN, "sbrc r24,0", "rjmp .L#N", ".L#N:")
    assert result["f0"][1:4] == ["call mk_shared.1", "sbrc r24,0", "rjmp .L0"]


def test_no_run_holds_a_label_that_is_jumped_to():
    result = shrunk("breq .L#N", *RUN, ".L#N:", *RUN)
    assert result["f0"][2:4] == ["call mk_shared.1"] * 2


@pytest.mark.parametrize(
    "body",
    [
        ["out 0x21,r24", *RUN, "out 0x21,r25"],
        ["sts 157,r24", *RUN],
        ["cli", *RUN],
        ["/* #APP */", *RUN, "/* #NOAPP */"],
        [".L#N:", *RUN, "brne .L#N"],
        [*RUN, "brne .-10"],
    ],
    ids=["port", "register", "atomic", "inline assembly", "loop", "loop by distance"],
)
def test_code_whose_cycles_matter_is_unchanged(body):
    assert shrunk(*body) == bodies(program(*body))


def test_what_an_interrupt_runs_is_unchanged():
    source = program("call f#N", name="__vector_") + program(*RUN) + program(*RUN, name="g")
    result = bodies(shrink(source, [], ["__vector_"]))
    assert result["f1"][1:-2] == RUN and result["g1"][1:-2] == ["call mk_shared.1"]


@pytest.mark.parametrize(("high", "is_shortened"), [("0", True), ("lo8(1)", False)])
def test_only_a_frame_under_256_bytes_gets_the_short_entry(high, is_shortened):
    entry = ["ldi r26,lo8(#N)", f"ldi r27,{high}", "ldi r30,lo8(gs(1f))", "ldi r31,hi8(gs(1f))"]
    result = shrunk(*entry, "jmp __prologue_saves__+((18 - 7) * 2)", "1:")
    assert result["f3"][1:3] == ["ldi r26,lo8(3)", "call mk_enter.7" if is_shortened else entry[1]]


def test_a_function_that_nothing_names_stays_for_the_linker_to_drop():
    source = program(*RUN).replace(".global\tf0\n", "")
    result = shrink(source, [], [])
    assert bodies(result)["f0"][1:-2] == RUN and "mk_shared.1" in bodies(result)
    assert result.count(".text.f0") == 1


def alone(*body):
    """One function, so that nothing is shared."""
    source = program(*body)
    result = shrink(source[: source.index("\t.section\t.text.f1")], [], [])
    return [line.strip() for line in result.splitlines() if line][4:-2]


def test_a_big_endian_number_is_loaded_as_it_is_needed():
    swap = "eor r25,r24", "eor r24,r25", "eor r25,r24"
    assert alone("ldd r24,Y+1", "ldd r25,Y+2", *swap) == ["ldd r25,Y+1", "ldd r24,Y+2"]
    through_z = ["ldd r30,Z+1", "ldd r31,Z+2", "eor r31,r30", "eor r30,r31", "eor r31,r30"]
    assert alone(*through_z) == through_z


def test_a_last_call_is_a_jump_unless_it_may_be_skipped():
    assert alone("call g", "ret") == ["jmp g"]
    assert alone("sbrc r24,0", "call g", "ret") == ["sbrc r24,0", "call g", "ret"]


FAR = [f"ldi r20,{n}" for n in range(70)]


def test_a_far_branch_takes_another_jump_to_its_label():
    result = alone("brne .+2", "rjmp .L9", "inc r2", "brsh .+2", "rjmp .L9", *FAR, ".L9:")
    assert result[:5] == ["breq .Lhop0", "inc r2", "brsh .+2", ".Lhop0:", "rjmp .L9"]
    assert alone("brlt .+2", "rjmp .L9", "inc r2", ".L9:") == ["brge .L9", "inc r2", ".L9:"]


@pytest.mark.parametrize(
    "body",
    [
        ["brne .+2", "rjmp .L9", *FAR, "rjmp .L9", *FAR[::-1], ".L9:"],
        ["brne .+2", "rjmp .L9", "/* #APP */", "nop", "/* #NOAPP */", ".L9:"],
        ["breq .+4", "brlt .+2", "rjmp .L9", "inc r2", ".L9:"],
        ["sbrc r2,0", "brne .+2", "rjmp .L9", "inc r2", ".L9:"],
    ],
    ids=["too far", "inline assembly", "passed by another", "skipped"],
)
def test_some_far_branches_stay(body):
    assert alone(*body)[:4] == body[:4]
