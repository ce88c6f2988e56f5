"""Lemmas that give a function's result in one piece, where its code would give it in parts."""

from dataclasses import dataclass, replace
from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.fields.algebra import Product
from curveproof.whole.fields.arguments import new_input, new_output, read
from curveproof.whole.fields.elements import FieldValues, values_of
from curveproof.whole.fields.quadratic import QuadraticValues
from curveproof.whole.kernels.calls import own_object
from curveproof.whole.language.integers import SIZE, fixed, from_bits, known
from curveproof.whole.language.objects import Storage, pointer
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import BYTES
from curveproof.whole.obligations import Lemma
from curveproof.whole.octets import UnknownOctets
from curveproof.whole.specifications.octets import Octets


@dataclass(frozen=True)
class Reduce(Lemma):
    """r is the least residue of the number in so many bytes, which lie in another object. Each length has a proof."""

    outline = "v:ppn"
    length: int = 1

    def _field(self) -> str:
        return self.symbol.split("_")[-3]

    def _residue(self, run: Run, data: Octets) -> Product:
        number = run.theory(UnknownOctets).integer(data if self.symbol.endswith("be") else data[::-1])
        return values_of(run, self._field()).residue_of(number)

    def prove(self, run: Run) -> None:
        values, data = values_of(run, self._field()), run.theory(UnknownOctets).unknown_bytes("in", self.length)
        self.require_prototype(run, None, run.pointer_to(self._field()), BYTES, SIZE)
        r = new_output(values, "r")
        run.call(r, Storage("in", 8, data, callers=True, const=True).start(), self.length)
        if not values.are_equal(
            values.operand(r.read(values.width, values.limbs), values.prime), self._residue(run, data)
        ):
            raise Unproved(f"it is not shown to reduce a number of {self.length} bytes")

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        return replace(self, length=known(run.case, arguments[2]))

    def stand_in(self, run: Run, *arguments: Any) -> None:
        values, r, data = values_of(run, self._field()), own_object(arguments[0]), pointer(arguments[1])
        if r.storage.whole is data.storage.whole:
            raise Unproved(f"{self.symbol} writes into the object that it reads")
        residue = self._residue(run, [*map(run.as_integer, data.read(8, self.length))])
        r.write(values.width, values.cells_of(residue, reduced=True))


@dataclass(frozen=True)
class QuadraticEqual(Lemma):
    """It returns 1 if a - b is 0 in Fp², and else 0."""

    outline = "n:pp"

    def prove(self, run: Run) -> None:
        values = run.theory(FieldValues)
        self.require_prototype(run, fixed(values.width), *[run.pointer_to("fe2")] * 2)
        a, b = ([values.fresh("element") for _ in range(2)] for _ in range(2))
        result = known(run.case, run.call(new_input(values, "a", *a), new_input(values, "b", *b)))
        if result != all(run.case.decide(values.is_zero(x - y)) for x, y in zip(a, b)):
            raise Unproved("it is not shown to compare both coefficients")

    def stand_in(self, run: Run, *arguments: Any) -> Any:
        values = run.theory(FieldValues)
        a, b = (run.theory(QuadraticValues).joined(read(values, at), read(values, at, 1)) for at in arguments)
        return from_bits([values.is_zero(a - b)])
