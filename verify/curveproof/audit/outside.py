"""What the audit assumes of the functions that it does not run: the caller's own, and those of a shared library."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial

from curveproof.audit.arguments import RANDOM_SOURCE
from curveproof.audit.cells import ANY_SECRET, PUBLIC, RANDOM, Cells, union
from curveproof.audit.code import Code
from curveproof.audit.depths import JUMPS_WITHIN, Depths, jumping_memset
from curveproof.audit.machine import Machine, StandIn, Unbounded
from curveproof.c.interface import external_hash_functions
from curveproof.errors import Refusal
from curvespec.api import sizes_of
from curvespec.api_types import NamedSize
from curvespec.bundle import Bundle

_ZERO_BYTES = "_zero_bytes"  # after the prefix. Its C is proved with `P_wipe`
_BEHAVES = "keeps to the calling convention"
_SOURCE = f"the random source {_BEHAVES}, writes only the bytes that it is asked for, and guards its own secrets"
_HASH = (
    f"the external hash {_BEHAVES}, takes constant time, writes only its context and the digest, fails for public"
    " reasons only, and leaves no secret deeper than the bundle wipes"
)


def boundaries(bundle: Bundle) -> list[str]:
    """The symbols at which the bundle hands over to the caller's code."""
    return [*filter(None, [str(bundle.options.get("hook") or "")]), *external_hash_functions(bundle)]


def stand_ins(code: Code, bundle: Bundle) -> dict[int, StandIn]:
    program = code.program
    by_name = dict.fromkeys(boundaries(bundle), StandIn(_hash, lambda: _HASH))
    if hook := bundle.options.get("hook"):
        words = f"{hook} {_BEHAVES}, and touches neither the bundle's stack nor the arguments"
        by_name[str(hook)] = StandIn(lambda machine: None, lambda: words)
    if bundle.options.get("external-hash"):
        size = sizes_of(bundle.spec).get(NamedSize.HASH, 0)
        by_name[f"{bundle.prefix}_hash_final"] = StandIn(partial(_digest, size), lambda: _HASH)
    found = {place: by_name[name] for name, place in program.functions().items() if name in by_name}
    for name, place in program.imports.items():
        found[place] = by_name.get(name) or StandIn(
            partial(_library, name, [~at for at in code.scratch]), partial(_of_the_library, name)
        )
    return found | {program.unused_place(RANDOM_SOURCE): StandIn(_random_source, lambda: _SOURCE)}


def _arguments(machine: Machine, count: int) -> Sequence[Cells]:
    homes = machine.core.arguments([machine.core.pointer_bytes] * count)
    above = machine.stack_top() + machine.core.return_bytes
    size = machine.core.pointer_bytes
    return [machine.load(above + home, size) if isinstance(home, int) else machine.get(home) for home in homes]


def _returns_a_status(machine: Machine) -> None:
    machine.set(machine.core.result, [PUBLIC] * machine.core.result.size)


def _random_source(machine: Machine) -> None:
    _, out, size = _arguments(machine, 3)
    machine.store(machine.number(out, "an address"), [RANDOM] * machine.number(size, "a length"))
    _returns_a_status(machine)


def _hash(machine: Machine) -> None:
    """The first byte of its context, which lies deepest in the stack, stands for all."""
    machine.store(machine.number(_arguments(machine, 1)[0], "an address"), [machine.any_secret])
    _returns_a_status(machine)


def _digest(size: int, machine: Machine) -> None:
    machine.store(machine.number(_arguments(machine, 2)[1], "an address"), [machine.any_secret] * size)
    _hash(machine)


def _of_the_library(name: str) -> str:
    if not re.fullmatch("mem(cpy|move|set)|__mem(cpy|move|set)_chk", name):
        raise Refusal(f"it calls {name}, which the dynamic loader supplies: link that function into the image")
    return f"the C library's {name} does what C says, in a time that does not depend on the data, and with no stack"


def _operands(name: str, machine: Machine) -> Sequence[Cells]:
    """The target, the source or the value to fill it with, and the length."""
    if not name.endswith(_ZERO_BYTES):
        return _arguments(machine, 3)
    to, length = _arguments(machine, 2)
    return to, [0], length


def _library(name: str, changed: Collection[int], machine: Machine) -> int:
    """Any of these bytes of the registers may be left with the data. Gives the marks of that."""
    (to, source, length), copies = _operands(name, machine), "memset" not in name and not name.endswith(_ZERO_BYTES)
    if (size := machine.located(length)) is None:
        marks = machine.marks_at(source, length) if copies else union(source[:1])
        machine.store_unknown(to, length, marks)
    else:
        data = list(machine.read(source, size)) if copies and size else [source[0]] * size
        marks = union(data)
        if size:
            machine.write(to, data)
    registers = machine.state.registers
    for at in changed:
        registers[at] = union((marks, registers[at]))
    if name.endswith(_ZERO_BYTES):  # it is the bundle's own, so its bounds rest on the proof of its C
        machine.findings.add(Unbounded(machine.state.place, writes=True))
    else:
        machine.set(machine.core.result._replace(size=len(to)), to)
    return marks


def linked_routines(code: Code, outside: Mapping[int, StandIn], prefix: str) -> dict[int, StandIn]:
    """memcpy, memset, and the loop that a small bundle has for memset, where the length is not known.

    Their time and stack are audited once, for every length.
    """
    found = {}
    for name, public in {"memcpy": (0, 1, 2), "memset": (0, 2), prefix + _ZERO_BYTES: (0, 1)}.items():
        if (place := code.program.function(name)) is not None:
            homes = [code.core.arguments([code.core.pointer_bytes] * 3)[index] for index in public]
            words = f"where a length is not known, {name} touches just the bytes that C says"
            if name == "memset" and (changed := {at for at in jumping_memset(code) if ~at in code.scratch}):
                effect = partial(_linked, name, code.core.return_bytes, changed)
                found[place] = StandIn(effect, partial(str, f"{words}; {JUMPS_WITHIN}"), _fills_with_public_data)
            with suppress(Refusal):  # then it is run, and any fault is found where it lies
                depths = Depths(code, outside, ANY_SECRET)
                depth = depths.of(place, public=[home for home in homes if not isinstance(home, int)])
                changed = {at for part in depths.written for at in part if ~at in code.scratch}
                applies = partial(_has_unknown_length, name)
                found[place] = StandIn(partial(_linked, name, depth, changed), partial(str, words), applies)
    return found


def _has_unknown_length(name: str, machine: Machine) -> bool:
    return machine.has_terms and machine.located(_operands(name, machine)[2]) is None


def _fills_with_public_data(machine: Machine) -> bool:
    return _has_unknown_length("memset", machine) and machine.located(_arguments(machine, 3)[1]) is not None


def _linked(name: str, depth: int, changed: Collection[int], machine: Machine) -> None:
    """It may leave the data, or any register, in its frame and in the registers that it writes."""
    top, held = machine.stack_top(), union(machine.state.registers[: machine.code.register_bytes])
    marks, frame = union((held, _library(name, changed, machine))), range(top + machine.core.return_bytes - depth, top)
    for address in frame:
        machine.store(address, [union((marks, machine.peek(machine.state, address)))])
