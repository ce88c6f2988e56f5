"""A sequence of calls to private kernels, as one function under the Arm procedure call standard.

The frame holds the temporaries, then the pointers that were passed, then the caller's registers, saved once.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from curvesmith.machine.backend import Routine
from curvesmith.machine.instruction import Instruction
from curvesmith.machine.private import Call, Place
from curvesmith.targets.thumb import timing
from curvesmith.targets.thumb.code import (
    LR,
    PC,
    SP,
    ArmPrinterByDepth,
    encoded,
    register_list,
    register_name,
    size,
    widened,
)
from curvesmith.targets.thumb.encoding import encode, stack, step
from curvesmith.targets.thumb.lowering import load_constant
from curvesmith.targets.thumb.private import MOST_IN_REGISTERS, OTHER_ARGUMENTS

_STORING, _LOADING = LR, 12  # the registers that point to where an element in registers is stored, and loaded from
_COUNTING = 12  # the register for a loop's counter
_CALL_AND_RETURN = 3  # cycles
_LINKAGE = 5  # cycles of BL and BX
_RETURN_BYTES = 2


class _Thumb2Sequence:
    def __init__(self, parameters: Sequence[str], limbs: int, temporaries: int, has_loop: bool, small: bool) -> None:
        self.parameters, self.limbs, self.small = parameters, limbs, small
        self.locals = 4 * limbs * temporaries + (4 if has_loop else 0)  # bytes: the temporaries, then a counter
        self.code: list[Instruction] = []
        self._passed = {name: register for register, name in enumerate(parameters)}  # while they are still there
        self.reloaded: set[str] = set()  # the parameters that have to be kept in the frame

    def emit(self, *instructions: Instruction) -> None:
        self.code += encode(instructions, self.small)

    def point(self, places: Mapping[int, Place]) -> None:
        """Put addresses in registers. The loads come first, in one burst."""
        bases, loads, sums, copies = dict(self._passed), [], [], []
        if any(register in places for register in bases.values()):
            bases = {}
        for register, place in places.items():
            same = next(other for other in places if places[other] == place)
            if self.small and same != register:
                copies.append(Instruction("mov", (register,), (same,)))
                continue
            if isinstance(place, int):
                sums.append(Instruction("address", (register,), modifier=4 * self.limbs * place))
                continue
            name, offset = place[0], 4 * self.limbs * place[1]
            if name not in bases:
                bases[name] = register
                self.reloaded.add(name)
                loads.append(_load(register, self.locals + 4 * self.parameters.index(name)))
            if offset:
                sums.insert(0, Instruction("add", (register,), (bases[name],), modifier=offset, keeps_flags=True))
            elif bases[name] != register:
                sums.insert(0, Instruction("mov", (register,), (bases[name],)))
        self.emit(*loads, *sums, *copies)

    def transfer(self, name: str, base: int, count: int, stepping: bool = False) -> None:
        """LDM or STM of r0 upward."""
        ins = Instruction(name[:2] + "r", tuple(range(count)) if name == "ldm" else ())
        text = f"{name}.w {register_name(base)}{'!' if stepping else ''}, {register_list(range(count))}"
        if count == 1:
            text = f"{ins.name} r0, [{register_name(base)}]"
        self.code.append(encoded(ins, "", text, base, count if count > 1 else 0))
        self._passed = {} if name == "ldm" else self._passed

    def store_in_frame(self, temporary: int) -> None:
        """Single stores need no pointer, and are quicker than STM."""
        start = 4 * self.limbs * temporary
        self.emit(*(_store(i, start + 4 * i) for i in range(self.limbs)))

    def call(self, call: Call) -> None:
        if call.inline:
            self.code.append(encoded(Instruction("inline", arg=call)))
        else:
            self.code.append(encoded(Instruction("bl"), "", f"bl {call.symbol}"))
        self._passed = {}

    @contextmanager
    def repeating(self, times: int) -> Iterator[None]:
        """A loop around what is written meanwhile. Its counter waits in the frame."""
        if times > 1:
            self.emit(*load_constant(_COUNTING, times), Instruction("loop", arg=times))
            self.emit(_store(_COUNTING, self.locals - 4))
            self._passed = {}
        yield
        if times > 1:
            self.emit(_load(_COUNTING, self.locals - 4), Instruction("end", (_COUNTING,)))

    def call_in_memory(self, call: Call) -> None:
        """A step whose operands and result are in memory."""
        places = [place for place in (call.target, *call.operands) if place is not None]
        if not call.symbol:
            self._copy(*places)
            return
        self.point(dict(enumerate(places)))
        if call.index is not None:
            self.emit(Instruction("mov", (1,), modifier=call.index))
        self.call(call)

    def _copy(self, target: Place, source: Place) -> None:
        self.point({_STORING: target, _LOADING: source})
        for left in range(self.limbs, 0, -MOST_IN_REGISTERS):
            for name, base in (("ldm", _LOADING), ("stm", _STORING)):
                self.transfer(name, base, min(MOST_IN_REGISTERS, left), stepping=left > MOST_IN_REGISTERS)

    def exchange_operands(self, unstored: Place | None, operands: Sequence[Place | None]) -> None:
        """Store the result of the step before, then bring on the next step's operands."""
        first, *others = operands or [None]
        singly = unstored if isinstance(unstored, int) and not self.small else None
        places = {
            _STORING: unstored if singly is None else None,
            _LOADING: first,
            **dict(zip(OTHER_ARGUMENTS, others)),
        }
        bases = {register: SP if places[register] == 0 else register for register in (_STORING, _LOADING)}
        self.point({r: place for r, place in places.items() if place is not None and bases.get(r) != SP})
        if singly is not None:
            self.store_in_frame(singly)
        elif unstored is not None:
            self.transfer("stm", bases[_STORING], self.limbs)
        if first is not None:
            self.transfer("ldm", bases[_LOADING], self.limbs)


def _load(register: int, offset: int) -> Instruction:
    """From the frame."""
    return Instruction("ldr", (register,), (SP,), modifier=offset)


def _store(register: int, offset: int) -> Instruction:
    """To the frame."""
    return Instruction("str", (), (register, SP), modifier=offset)


def _aligned(code: Sequence[Instruction]) -> list[Instruction]:
    """Chooses short encodings. An inlined kernel was timed as starting on a word, so one before it may be widened."""
    out, at, widenable = timing.choose_widths(code, True), 0, None
    for i, ins in enumerate(out):
        at += ins.encoding.size
        widenable = i if ins.encoding.narrow and ins.encoding.wide else widenable
        if ins.name == "inline":
            if at % 4 and widenable is not None:
                out[widenable], at = widened(out[widenable]), at + 2
            at, widenable = at + ins.arg.inline.size - _RETURN_BYTES, None
    return out


class _SequencePrinter(ArmPrinterByDepth):
    def statement(self, ins: Instruction) -> list[str]:
        """An inlined kernel loses its comments and its return."""
        if ins.name != "inline":
            return super().statement(ins)
        body = (text.partition("//")[0].rstrip() for text in ins.arg.inline.lines[:-1])
        return [f"    //@ inline {ins.arg.symbol}", *(f"    {text}" for text in body if text)]


def sequence(
    parameters: Sequence[str],
    calls: Sequence[Call],
    limbs: int,
    operands_in_registers: bool,
    reserved: Sequence[int],
    small: bool,
) -> Routine:
    """The function, with the cycles and the stack that it takes beside its callees'."""
    places = [place for call in calls for place in (call.target, *call.operands)]
    temporaries = 1 + max((place for place in places if isinstance(place, int)), default=-1)
    writer = _Thumb2Sequence(parameters, limbs, temporaries, any(call.times > 1 for call in calls), small)
    unstored = None
    for call in calls:
        in_registers = operands_in_registers and call.index is None
        writer.exchange_operands(unstored, call.operands if in_registers else ())
        with writer.repeating(call.times):
            if not in_registers:
                writer.call_in_memory(call)
            elif call.symbol:
                writer.call(call)
        unstored = call.target if in_registers else None
    writer.exchange_operands(unstored, ())
    kept = 1 + max(map(parameters.index, writer.reloaded), default=-1)
    saved = [register for register in range(4, 12) if register not in reserved]
    code = [stack("push", [*range(kept), *saved, LR]), *step(SP, -writer.locals), *writer.code]
    code += [*step(SP, writer.locals + 4 * kept), stack("pop", [*saved, PC])]
    code = _aligned(code)
    counted = sum(_LINKAGE if call.inline else call.times for call in calls if call.symbol)  # in the callees' cycles
    cycles = timing.cycles(code) + _CALL_AND_RETURN - counted
    copied = sum(call.inline.size - _RETURN_BYTES for call in calls if call.inline)
    depth = writer.locals + 4 * (kept + len(saved) + 1)
    return Routine(_SequencePrinter().lines(code), cycles, size(code) + copied, depth)
