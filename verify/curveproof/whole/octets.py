"""Unknown bytes, lengths and numbers, as the specifications see them in one case of a proof."""

from collections.abc import Hashable, Sequence

from curveproof.whole.language.integers import Bits, as_bits, bits_of, from_bits
from curveproof.whole.language.messages import Span, length_of
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Bit, Form, as_form, number_of
from curveproof.whole.specifications.octets import Octets


def big_endian(bits: Sequence[Bit], size: int) -> list[Bits]:
    return [from_bits(bits[8 * place : 8 * place + 8]) for place in reversed(range(size))]


class UnknownOctets:
    def __init__(self, run: Run) -> None:
        self.run, self.case = run, run.case

    def unknown_bytes(self, name: Hashable, size: int) -> list[Bits]:
        """The same ones for the same name."""
        bits = self.case.unknowns.bits(name, 8 * size)
        return [bits[8 * place : 8 * place + 8] for place in reversed(range(size))]

    def length(self, data: Octets) -> Number:
        return data.length if isinstance(data, Span) else sum(map(length_of, data))

    def bits(self, data: Octets) -> list[Bit]:
        """Those of each byte in turn, least first."""
        return [bit for byte in data for bit in bits_of(as_bits(self.case, byte), 8)]

    def integer(self, data: Octets) -> Form:
        return number_of(self.bits(list(data)[::-1]))

    def little_endian(self, data: Octets, low: int, high: int) -> Form:
        return number_of(self.bits(data)[low:high]) * (1 << low)

    def reveal(self, name: Hashable, fact: bool) -> bool:
        return self.run.reveal(name, fact)

    def below(self, number: Number, limit: Number) -> bool:
        return bool(self.case.decide(self.case.is_negative(as_form(number - limit))))

    def equal(self, a: Number, b: Number) -> bool:
        return self.case.is_within(a - b, 0, 0)
