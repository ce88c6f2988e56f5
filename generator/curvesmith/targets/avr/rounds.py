"""Word operations on AVR, under avr-gcc's calling convention."""

from collections.abc import Sequence

from curvesmith.machine.words import Limb, LimbInMemory, Word, WordWriter
from curvesmith.targets.avr.code import argument_pair

_SCRATCH, _ZERO = 0, 1
_POINTERS = (("Z", 30), ("Y", 28))  # by argument
_SAVED = {*range(2, 18), 28, 29}
_REACH = 63  # of a displacement, and of one adiw


class AvrWordWriter(WordWriter):
    """All three words are in registers, taken first from those that a function may overwrite."""

    limb_bits = 8

    def __init__(self, word_bits: int) -> None:
        super().__init__(word_bits)
        free = tuple(reversed(range(28 - 3 * self.limbs, 28)))
        self.x, self.y, self.total = (free[i * self.limbs : (i + 1) * self.limbs][::-1] for i in range(3))
        self._advanced: dict[int, int] = {}  # how far each pointer in use has moved from its argument

    def reach(self, *words: Word) -> None:
        for word in words:
            top, bottom = word[0], word[-1]
            if isinstance(top, LimbInMemory) and isinstance(bottom, LimbInMemory):
                advanced = self._advanced.setdefault(top.argument, 0)
                distance = max(top.offset - _REACH - advanced, 0) + min(bottom.offset - advanced, 0)
                self._advance(top.argument, distance)

    def _advance(self, argument: int, distance: int) -> None:
        low = _POINTERS[argument][1]
        if abs(distance) > _REACH:
            self.lines += [f"subi r{low}, {-distance % 256}", f"sbci r{low + 1}, {-distance % 65536 >> 8}"]
        elif distance:
            self.lines.append(f"{'adiw' if distance > 0 else 'sbiw'} r{low}, {abs(distance)}")
        self._advanced[argument] += distance

    def _address(self, place: LimbInMemory) -> str:
        return f"{_POINTERS[place.argument][0]}+{place.offset - self._advanced[place.argument]}"

    def limb(self, operation: str, target: Limb, source: Limb) -> None:
        if isinstance(target, LimbInMemory):
            if operation != "mov":
                self.limb("mov", _SCRATCH, target)
                self.limb(operation, _SCRATCH, source)
                source = _SCRATCH
            self.lines.append(f"std {self._address(target)}, r{source}")
            return
        self.written.add(target)
        if isinstance(source, LimbInMemory):
            self.lines.append(f"ldd r{target if operation == 'mov' else _SCRATCH}, {self._address(source)}")
            if operation != "mov":
                self.limb(operation, target, _SCRATCH)
        elif operation == "mov" and target % 2 == source % 2 == 1 and self._just_moved(target - 1, source - 1):
            self.lines[-1] = f"movw r{target - 1}, r{source - 1}"
        else:
            self.lines.append(f"{'eor' if operation == 'xor' else operation} r{target}, r{source}")

    def _just_moved(self, target: int, source: int) -> bool:
        return self.lines[-1:] == [f"mov r{target}, r{source}"]

    def step(self, word: Word, operation: str) -> None:
        low, top = word[0], word[-1]
        if operation == "rol":
            self.lines += [f"lsl r{low}", *(f"rol r{limb}" for limb in word[1:]), f"adc r{low}, r{_ZERO}"]
            return
        shift = [f"lsr r{top}", *(f"ror r{limb}" for limb in word[-2::-1])]
        self.lines += shift if operation == "shr" else [f"bst r{low}, 0", *shift, f"bld r{top}, 7"]

    def keep_low(self, register: Limb, bits: int) -> None:
        self.lines.append(f"andi r{register}, {2**bits - 1}")

    def nearby(self, limb: Limb) -> Limb:
        self.limb("mov", _SCRATCH, limb)
        return _SCRATCH

    def finish(self, passes: int, strides: Sequence[int]) -> list[str]:
        pointers = [low for _, low in _POINTERS[: len(strides)]]
        for argument, stride in enumerate(strides):
            self._advance(argument, stride - self._advanced[argument])
        counter = 27 - 3 * self.limbs  # just below the three words
        saved = sorted(_SAVED & self.written.union([counter], *({low, low + 1} for low in pointers)))
        return [
            *(f"push r{register}" for register in saved),
            *(f"movw r{low}, r{argument_pair(argument)}" for argument, low in enumerate(pointers)),
            *(f"ldi r24, {passes}", f"mov r{counter}, r24", "1:"),
            *self.lines,
            *(f"dec r{counter}", "breq 2f", "rjmp 1b", "2:"),
            *(f"pop r{register}" for register in reversed(saved)),
            "ret",
        ]
