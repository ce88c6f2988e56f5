"""What the prover knows of unknown elements, against every value that they can have in a small field."""

from contextlib import suppress
from itertools import product
from random import Random
from types import SimpleNamespace

import pytest

from curveproof.whole.fields.mathematics import UnknownField
from curveproof.whole.fields.residues import Residues
from curveproof.whole.language.run import Premises, Run
from curveproof.whole.numbers.cases import CaseEnds, Unknowns, every_case
from curveproof.whole.numbers.forms import number_of
from curveproof.whole.octets import UnknownOctets
from support.known_fields import KnownField, KnownOctets

P, N = 7, 5
ORDER = 2**127 - 1


class ReadableField(UnknownField):
    def integer(self, element):
        return self.values.number(element)


def in_every_case(compute):
    found = set()
    for case in every_case(Unknowns(), 5000):
        with suppress(CaseEnds):
            found.add(compute(Run(SimpleNamespace(bundle=None), case, Premises(), None)))
    return found


def drawn_program(seed, m, fields, numbers, element, are_equal):
    """The answers to the questions that it asks. It takes the same steps whatever they are."""
    random, answers = Random(seed), []
    pools = [[field.element(number) for number in numbers] for field in fields]
    pools[0].append(element)
    for _ in range(9):
        side = int(random.random() < 0.3)
        field, pool, other = fields[side], pools[side], pools[1 - side]
        a, b, k = random.choice(pool[-2:]), random.choice(pool), random.randint(-3, 3)
        match random.randrange(12):
            case 0 | 1:
                pool.append(a + b * k)
            case 2:
                pool.append(a * b + k)
            case 3:
                pool.append(b * field.inverse(a))
            case 4:
                root = field.sqrt(a)
                answers.append(root is None)
                pool.append(a if root is None else root * (-1) ** (k % 2))
            case 5:
                other.append(fields[1 - side].element(field.integer(a)))
            case 6:
                other.append(fields[1 - side].element(m.integer(field.octets(a))))
            case 7:
                answers.append(field.is_odd(a))
            case 8:
                answers.append(m.below(field.integer(a), k % 4))
            case 9:
                answers.append(are_equal(side, a * a, b))
            case _:
                answers.append(field.is_zero(a - b if k % 2 else a))
    return tuple(answers)


@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 600), marks=pytest.mark.long)])
def test_some_case_gives_the_answers_of_each_input(seeds):
    for seed in seeds:

        def unknown(run, seed=seed):
            values, unknowns = [Residues(run, P), Residues(run, N)], run.case.unknowns
            fields = [*map(ReadableField, values)]
            numbers = number_of(unknowns.bits("a", 3)), unknowns.number("b", 1, 8)

            def are_equal(side, u, v):
                return values[side].are_equal(u, v) or fields[side].is_zero(u - v)

            return drawn_program(seed, UnknownOctets(run), fields, numbers, values[0].fresh("element"), are_equal)

        fields = [KnownField(P), KnownField(N)]
        real = {
            drawn_program(seed, KnownOctets(), fields, (a, b), x, lambda side, u, v: (u - v) % (P, N)[side] == 0)
            for a, b, x in product(range(8), range(1, 9), range(P))
        }
        assert real <= in_every_case(unknown), seed


def test_the_two_forms_of_an_sm2_signature_are_equal():
    def compute(run):
        values = Residues(run, ORDER)
        k, r = values.fresh("element"), values.fresh("element")
        d = values.residue_of(run.case.unknowns.number("d", 1, ORDER - 2))
        inverse = values.inverse(d + 1)
        return [values.are_equal((k + r) * inverse - r, (k + r * d * sign) * inverse) for sign in (-1, 1)] == [
            True,
            False,
        ]

    assert in_every_case(compute) == {True}


def test_an_element_that_may_be_zero_does_not_cancel():
    def compute(run):
        values = Residues(run, ORDER)
        a = values.fresh("element")
        return values.are_equal(a * values.inverse(a), values.one)

    assert in_every_case(compute) == {True, False}


def test_a_test_is_remembered_for_multiples_and_for_the_number():
    def compute(run):
        values = Residues(run, ORDER)
        field, a, b = ReadableField(values), values.fresh("element"), values.fresh("element")
        first, second = field.is_zero(a - b), field.is_zero((b * 3 - a * 3) * values.fresh("unit"))
        return first, second, UnknownOctets(run).below(field.integer(a - b), 1)

    assert in_every_case(compute) == {(True,) * 3, (False,) * 3}
