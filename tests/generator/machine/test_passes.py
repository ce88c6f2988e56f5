"""What all back ends share: liveness, costs through loops, printing, and the choice among register budgets."""

from types import SimpleNamespace

import pytest

from curvesmith.machine.backend import Backend
from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.instruction import CARRY, FAR, Effects, Indexed, Instruction
from curvesmith.machine.ir import Op, Unschedulable, Value
from curvesmith.machine.liveness import carry_live, drop_unread_carries, live_after
from curvesmith.machine.loops import repetitions, total_cost
from curvesmith.machine.passes import Compilation
from curvesmith.machine.printing import Printer
from curvesmith.options import Options

EFFECTS = Effects(reads_carry={"adc"}, writes_carry={"add", "adc"}, updates={"add", "adc", "loop", "end"})
NOP, END = Instruction("nop"), Instruction("end")


def loop(count, *body):
    return [Instruction("loop", arg=count), *body, END]


def test_inputs_and_outputs_include_the_carry_and_base_registers():
    adc, store = Instruction("adc", (1,), (Indexed(2, 8),)), Instruction("mov", (Indexed(3, 0),), (4,))
    assert (EFFECTS.inputs(adc), EFFECTS.outputs(adc)) == ({1, 2, CARRY}, {1, CARRY})
    assert (EFFECTS.inputs(store), EFFECTS.outputs(store)) == ({3, 4}, {Indexed(3, 0)})
    assert EFFECTS.inputs(Instruction("mov", (1,), (2,))) == {2}
    assert EFFECTS.outputs(adc._replace(keeps_flags=True)) == {1}


@pytest.mark.parametrize("kind", [Instruction, Op])
def test_a_carry_lives_from_its_writer_to_its_reader(kind):
    code = [kind(name) for name in ("add", "add", "mov", "adc", "mov")]
    assert carry_live(code, EFFECTS) == [False, False, True, True, False, False]
    assert not any(carry_live(code, Effects()))


def test_a_carry_passes_an_addition_that_keeps_the_flags():
    code = [Instruction("add"), Instruction("add", keeps_flags=True), Instruction("adc"), Instruction("add")]
    assert [EFFECTS.sets_carry(ins) for ins in drop_unread_carries(code, EFFECTS)] == [True, False, False, False]


def test_what_a_loop_reads_lives_to_its_end():
    code = loop(
        2, Instruction("mov", (1,), (5,)), *loop(2, Instruction("mov", (2,), (1,))), Instruction("mov", (3,), (2,))
    )
    live = live_after(code, EFFECTS, {3})
    assert (live[3], live[5], live[0]) == ({1, 2, 5}, {3, 5}, {5})


def test_costs_count_every_pass_and_each_exit():
    code = [NOP, *loop(3, NOP, *loop(5, NOP)), NOP]
    assert repetitions(code) == [1, 1, 3, 3, 15, 15, 3, 1]
    cost = {"nop": 1, "loop": 0, "end": 2}
    assert total_cost(code, lambda ins: cost[ins.name]) == 20 + 2 * 18
    assert total_cost(code, lambda ins: cost[ins.name], saved_on_exit=lambda end: 1) == 20 + 2 * 18 - 4


class PlainPrinter(Printer):
    def register(self, number):
        return f"r{number}"

    def text(self, ins):
        return ins.name

    def jump_back(self, end, label):
        return [f"{'far' if end.encoding == FAR else 'near'} {label}"]


@pytest.mark.parametrize(("by_depth", "last"), [(False, 3), (True, 1)])
def test_each_loop_jumps_to_its_own_label(by_depth, last):
    printer = PlainPrinter()
    printer.labels_by_depth = by_depth
    assert printer.lines([*loop(2, *loop(2)), *loop(2)]) == ["1:", "2:", "near 2", "near 1", f"{last}:", f"near {last}"]


def test_only_values_that_hints_name_get_tags():
    named, other = Value(), Value()
    code = [Instruction("mul", made=(other, named)), Instruction("mov", made=(other,))]
    code.append(Instruction("hold", (4, 7), made=(other, named)))
    lines = PlainPrinter({named: "t[0]"}).lines(code)
    assert [" ".join(line.split()) for line in lines] == ["mul //@ _ t[0]", "mov", "//@ hold t[0] r7"]


class Attempt(Compilation):
    """Its code is given, and each instruction takes a cycle and a byte."""

    branch_reach = 3

    def __init__(self, code, condition="", fails=""):
        super().__init__(SimpleNamespace(costs=KernelCosts(longest_loop=9)), None)
        self.code, self.condition, self.fails = code, condition, fails

    def passes(self):
        return self.allocate, self.lower, self.choose_sizes

    def allocate(self):
        pass

    def lower(self):
        if self.fails:
            raise Unschedulable(self.fails)

    def cycles(self):
        return total_cost(self.code, lambda ins: 1)

    def size(self, code):
        return len(code)

    def printer(self):
        return PlainPrinter()


def compile_among(*attempts, small=False):
    for attempt in attempts:
        attempt.kernel.small = small
    backend = Backend(Options(None, "t", frozenset()))
    backend.attempts = lambda kernel: attempts
    return backend.compile(None)


def test_the_cheapest_attempt_that_works_is_kept():
    def attempts():
        return Attempt([], fails="no room"), Attempt(loop(9, NOP)), Attempt([NOP] * 9)

    assert compile_among(*attempts()).cycles == 9
    assert compile_among(*attempts(), small=True).size == 3


def test_a_kernel_is_refused_when_no_attempt_works():
    with pytest.raises(Unschedulable, match="no room"):
        compile_among(Attempt([NOP], fails="no room"))
    with pytest.raises(Unschedulable, match="too few registers"):
        compile_among()


def test_each_build_gets_its_own_best_attempt():
    routine = compile_among(Attempt([NOP] * 3, "BIG"), Attempt([NOP] * 2, "BIG"), Attempt([NOP]))
    assert [line.strip() for line in routine.lines] == ["#if BIG", "nop", "nop", "#else", "nop", "#endif"]
    assert routine.cycles == 2


def test_a_loop_beyond_the_reach_of_a_jump_is_refused():
    with pytest.raises(Unschedulable, match="too long"):
        compile_among(Attempt(loop(2, *[NOP] * 9)))


def test_only_a_loop_beyond_the_reach_of_a_branch_is_far():
    lines = compile_among(Attempt(loop(2, *loop(2, NOP, NOP)))).lines
    assert lines[-2:] == ["near 2", "far 1"]
