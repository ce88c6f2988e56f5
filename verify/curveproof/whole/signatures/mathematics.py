"""The mathematics of the signature specifications, on the unknowns of one case of a proof."""

from collections.abc import Callable, Sequence
from typing import Any

from curveproof.whole.buffers import same_byte
from curveproof.whole.fields.algebra import Product
from curveproof.whole.fields.elements import ScalarValues
from curveproof.whole.hashes.digests import Digests
from curveproof.whole.language.integers import INT, operate
from curveproof.whole.language.messages import Span
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Form, number_of, simplest
from curveproof.whole.octets import UnknownOctets, big_endian
from curveproof.whole.signatures.lockstep import Lockstep
from curveproof.whole.specifications import nonces
from curveproof.whole.specifications.octets import Octets


class _Results(list[tuple[object, Octets, Sequence[Number], Any]]):
    """Each call of an unknown function so far: its name, its arguments and its result."""

    def __init__(self, run: Run) -> None:
        super().__init__()


class UnknownScalars(UnknownOctets):
    """Bytes, hashes and scalars.

    Where a lemma shows that some code computes a function of the specifications, that function is taken as unknown:
    it gives the lemma's stand-in and the specification the same result for the same arguments.
    """

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        assert run.bundle.spec.curve
        self.prime, self.curve = run.bundle.spec.prime, run.bundle.spec.curve
        self.scalars, self.digests = run.theory(ScalarValues), run.theory(Digests)
        self.block_bytes, self.digest_bytes = self.digests.function.block_bytes, self.digests.function.digest_bytes
        self.hash_is_external = bool(run.bundle.options.get("external-hash"))
        self.scalar_bits = self.curve.order.bit_length()
        self.scalar_bytes = (self.scalar_bits + 7) // 8
        self._results = run.theory(_Results)

    def remembered(self, name: object, data: Octets, numbers: Sequence[Number], make: Callable[[], Any]) -> Any:
        """What an unknown function gives for some bytes and numbers. `make` gives any result that it can have."""
        for other, its_data, its_numbers, result in self._results:
            is_alike = (
                other == name and len(its_data) == len(data) and all(map(self.case.are_equal, its_numbers, numbers))
            )
            if is_alike and all(same_byte(self.run, a, b) for a, b in zip(its_data, data)):
                return result
        self._results.append((name, list(data), numbers, result := make()))
        return result

    def repeat(self, step: Callable[..., Any], *state: Any) -> Any:
        return self.run.theory(Lockstep).repeat(step, *state)

    # Bytes.

    def digest(self, *parts: Octets) -> Octets:
        return self.digests.hash(*parts)

    def xor(self, byte: Any, other: Any) -> Any:
        return operate(self.case, "^", INT, byte, other)

    def leftmost(self, data: Octets, bits: int) -> Form:
        return number_of(self.bits(list(data)[::-1])[-bits:])

    def octets(self, number: Number, size: int) -> Octets:
        quotients = [self.case.divide(number, 256**place)[0] for place in reversed(range(size))]
        return [simplest(self.case.divide(each, 256)[1]) for each in quotients]

    # Scalars.

    def scalar(self, number: Number) -> Product:
        return self.scalars.residue_of(number)

    def least(self, scalar: Product) -> Form:
        return self.scalars.number(scalar)

    def encode(self, scalar: Product) -> Octets:
        return big_endian(self.scalars.digits_of(scalar), self.scalar_bytes)

    def is_zero(self, scalar: Product) -> bool:
        return bool(self.case.decide(self.scalars.is_zero(scalar)))

    def inverse(self, scalar: Product) -> Product:
        return self.scalars.inverse(scalar)

    # RFC 6979.

    def bits2int(self, data: Octets | Span) -> Any:
        if not isinstance(data, Span):
            return nonces.bits2int(self, data)
        place = data.start, data.length
        return self.remembered(data.message, [], place, lambda: self.case.fresh(0, (1 << self.scalar_bits) - 1))

    def nonce(self, seed: Octets, skip: Number) -> Any:
        def any_nonce() -> Form | None:
            return None if self.hash_is_external and self.case.choose(2) else self.case.fresh(1, self.curve.order - 1)

        return self.remembered("nonce", seed, [skip], any_nonce)
