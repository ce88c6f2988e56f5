"""Runs a parsed function, with its counters concrete and its field elements symbolic.

Every branch and index is an integer that comes from the text or from a table, so one run covers all inputs, and the
function's time cannot depend on them. Whatever C leaves undefined, or to the width of an int, is refused.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar, cast

from curveproof.errors import Refusal
from curveproof.formula.assembled import Assembled, Secret
from curveproof.formula.sources import Sources
from curveproof.formula.syntax import ASSEMBLY, CFunction, CNode, Variable
from curvespec.kernels import TWO_PRODUCTS, Convention, KernelId, arity, factors_of

V = TypeVar("V")

_MOST_STEPS = 200_000
_MOST_DEPTH = 4
_INT_MAX = 0x7FFF
_POINTER = "*"
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "&": operator.and_,
    ">>": operator.rshift,
    "<": operator.lt,
    ">": operator.gt,
    "==": operator.eq,
}


@dataclass(frozen=True)
class Meaning(Generic[V]):
    """What one field's routines do to symbolic values. `apply` is for an operation, and `decode` for stored limbs."""

    field: str
    apply: Callable[[str, Sequence[V]], V]
    decode: Callable[[int], V]


@dataclass(frozen=True)
class _Limbs:
    """An element that was fetched from a table."""

    number: int


@dataclass(frozen=True)
class Tight:
    """An element whose limbs are known to be below the tight bound."""

    value: Any


class CObject:
    """One C object, as cells of one type. A cell is None until it is written; `lines` says where that was."""

    def __init__(self, type: str, cells: Sequence[Any], writable: bool = True) -> None:
        self.type, self.cells, self.writable = type, list(cells), writable
        self.lines = [0] * len(cells)


@dataclass(frozen=True)
class Place:
    """An object of C type `type` in a memory, or with a `length`, an array of them. A pointer's value is a place."""

    memory: CObject
    offset: int
    type: str
    length: int = 0


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, Tight) else value


class _Return(Exception):
    pass


class Interpreter(Generic[V]):
    def __init__(self, sources: Sources, functions: Mapping[str, CFunction], meaning: Meaning[V]) -> None:
        self.sources, self.functions, self.meaning = sources, functions, meaning
        self.prefix = sources.bundle.prefix
        self.element, self.limb = f"{self.prefix}_{meaning.field}", f"{self.prefix}_limb"
        self.limb_bits = sources.bundle.limb_bits
        self._steps = self._depth = 0

    def members(self, type: str) -> tuple[str, ...]:
        """The cells of a struct of elements. An element itself is one cell, with no name."""
        return ("",) if type == self.element else self.sources.members(type, self.element)

    def object(self, type: str, values: Mapping[str, V | Tight], writable: bool) -> Place:
        """A struct or an element, with values for some of its members."""
        return Place(CObject(self.element, [values.get(name) for name in self.members(type)], writable), 0, type)

    def result(self, place: Place, member: str) -> tuple[V, int]:
        """A member's value after the run, and the line that wrote it."""
        cell = place.offset + self.members(place.type).index(member)
        if place.memory.cells[cell] is None:
            raise Refusal(f"the output {member} is never written")
        return _plain(self._operand(Place(place.memory, cell, self.element))), place.memory.lines[cell]

    def is_tight(self, place: Place, member: str) -> bool:
        return isinstance(place.memory.cells[place.offset + self.members(place.type).index(member)], Tight)

    def run(self, function: CFunction, arguments: Sequence[Any]) -> None:
        if len(arguments) != len(function.parameters) or self._depth == _MOST_DEPTH:
            raise Refusal(f"{function.name} is called with the wrong number of arguments, or recursively")
        scope = {variable.name: self._allocate(variable) for variable in (*function.parameters, *function.locals)}
        for parameter, argument in zip(function.parameters, arguments):
            self._store(scope[parameter.name], argument, function.line)
        if function.body.kind == ASSEMBLY:
            return self._run_assembled(function, arguments)
        self._depth += 1
        try:
            self._execute(function.body, scope)
        except _Return:
            pass
        finally:
            self._depth -= 1

    def _run_assembled(self, function: CFunction, arguments: Sequence[Place | Secret]) -> None:
        def fetch(table: str, index: object) -> V:
            target = self.object(self.element, {}, True)
            self._fetch(table, target, index, 0)
            return self._operand(target)

        sources, limbs = self.sources, self.sources.limbs(self.meaning.field)
        run = Assembled(sources.program, self.meaning.field, limbs, self._apply, fetch, sources.callee)
        names = {x.memory: p.name for p, x in zip(function.parameters, arguments) if isinstance(x, Place)}
        for memory, name in names.items():
            run.add(name, memory.cells, memory.writable)
        passed = [run.word(x) if isinstance(x, Secret) else run.address(names[x.memory], x.offset) for x in arguments]
        run.run(function.name, passed)
        for memory, name in names.items():
            for at in range(len(memory.cells)):
                memory.cells[at], memory.lines[at] = run.value(name, at)

    def _apply(self, kernel: KernelId, operands: Sequence[Any]) -> V:
        """A select is carried out here, and a fused kernel is spelled in the plain operations."""
        operation = kernel.sized_operation
        if operation == "select":
            if not isinstance(operands[2], Secret):
                raise Refusal("a select must be given the function's own secret bit")
            chosen: V = operands[operands[2].bit]
            return chosen
        if kernel.tight and operation in ("add", "sub") and not all(isinstance(each, Tight) for each in operands):
            raise Refusal(f"an operand of tight_{operation} is not known to be tight")
        apply, factors, operands = self.meaning.apply, factors_of(operation), [*map(_plain, operands)]
        if kernel.tight and operation in ("mul", "sqr"):
            return cast(V, Tight(apply(operation, operands)))
        if operation in TWO_PRODUCTS:
            a, b, c, d = (operands["abcd".index(name)] for name in TWO_PRODUCTS[operation])
            return apply("sub", [apply("mul", [a, b]), apply("mul", [c, d])])
        if not factors or not kernel.is_combination:
            return apply(operation, operands)
        halved = any(factor.denominator == 2 for factor in factors)
        total, *terms = (apply(f"scale_{abs(2 * k if halved else k)}", [x]) for k, x in zip(factors, operands))
        total = apply("neg", [total]) if factors[0] < 0 else total
        for factor, term in zip(factors[1:], terms):
            total = apply("sub" if factor < 0 else "add", [total, term])
        return apply("half", [total]) if halved else total

    def _allocate(self, variable: Variable) -> Place:
        if not variable.pointer and (variable.const or variable.type not in ("unsigned", self.limb, self.element)):
            raise Refusal(f"{variable.name} has a type that the prover does not model")
        type, cell = (variable.type + _POINTER, _POINTER) if variable.pointer else (variable.type, variable.type)
        return Place(CObject(cell, [None] * (variable.length or 1)), 0, type, variable.length)

    def _execute(self, node: CNode, scope: Mapping[str, Place]) -> None:
        try:
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise Refusal("it does not end")
            if node.kind == "block":
                for statement in node.children:
                    self._execute(statement, scope)
            elif node.kind == "if":
                self._execute(node.children[1 if self._integer(node.children[0], scope) else 2], scope)
            elif node.kind == "for":
                start, condition, advance, body = node.children
                self._execute(start, scope)
                while self._integer(condition, scope):
                    self._execute(body, scope)
                    self._execute(advance, scope)
            elif node.kind == "=":
                self._store(self._place(node.children[0], scope), self._value(node.children[1], scope), node.line)
            elif node.kind == "call":
                self._call(node, [self._value(argument, scope) for argument in node.children])
            else:
                raise _Return
        except Refusal as refusal:
            raise refusal.at(line=node.line) from None

    def _call(self, node: CNode, arguments: list[Any]) -> None:
        name = node.text
        if (callee := self.functions.get(name)) and callee.static:
            return self.run(callee, arguments)
        kernel = self.sources.callee(name)
        if kernel.operation == "get" and len(arguments) == 2:
            return self._fetch(kernel.table, arguments[0], arguments[1], node.line)
        pointers, words = 1 + arity(kernel.sized_operation), 1 if kernel.operation == "select" else 0
        fits = len(arguments) == pointers + words and all(map(self._is_element, arguments[:pointers]))
        if kernel.field != self.meaning.field or not fits:
            raise Refusal(f"{name} is not called as a routine of {self.element}")
        if kernel.convention not in (Convention.PLATFORM, Convention.THUNK):
            raise Refusal(f"a formula in C may not call {name}, which saves no register")
        operands = [*map(self._operand, arguments[1:pointers]), *arguments[pointers:]]
        return self._store(arguments[0], self._apply(kernel, operands), node.line)

    def _fetch(self, table: str, target: Any, index: Any, line: int) -> None:
        entries, limbs = self.sources.table(table)
        if type(index) is not int or index >= len(entries):
            raise Refusal(f"the table {table} has no such entry")
        if self._is_element(target) and limbs == self.sources.limbs(self.meaning.field):
            self._store(target, _Limbs(entries[index]), line)
        elif isinstance(target, Place) and (target.type, target.offset, len(target.memory.cells)) == (
            self.limb,
            0,
            limbs,
        ):
            target.memory.cells = [self._limb(entries[index], at) for at in range(limbs)]
        else:
            raise Refusal(f"an entry of {table} is not the size of its destination")

    def _limb(self, number: int, at: int) -> int:
        return number >> self.limb_bits * at & (1 << self.limb_bits) - 1

    def _is_element(self, pointer: Any) -> bool:
        return isinstance(pointer, Place) and pointer.type == self.element

    def _operand(self, place: Place) -> V:
        value = self._load(place)
        result: V = self.meaning.decode(value.number) if isinstance(value, _Limbs) else value
        return result

    def _load(self, place: Place) -> Any:
        self._check_cell(place)
        if (value := place.memory.cells[place.offset]) is None:
            raise Refusal("this reads a value that was never written")
        return value

    def _store(self, place: Place, value: Any, line: int) -> None:
        self._check_cell(place)
        if place.type.endswith(_POINTER):
            target = place.type.removesuffix(_POINTER)
            fits = (type(value) is int and value == 0) or (isinstance(value, Place) and target in ("void", value.type))
            value = replace(value, type=target) if isinstance(value, Place) else Place(CObject("", []), 0, target)
        elif place.type == self.element:
            fits = not isinstance(value, int | Place | Secret)
        elif isinstance(value, Secret):
            fits = place.type == "unsigned"
        else:
            fits = type(value) is int and value >> (self.limb_bits if place.type == self.limb else 16) == 0
        if not fits:
            raise Refusal(f"the value does not fit the type {place.type}")
        if not place.memory.writable:
            raise Refusal("this overwrites an input")
        place.memory.cells[place.offset], place.memory.lines[place.offset] = value, line

    def _check_cell(self, place: Place) -> None:
        type = _POINTER if place.type.endswith(_POINTER) else place.type
        if place.length or type != place.memory.type or place.offset >= len(place.memory.cells):
            raise Refusal("this is not one element, integer or pointer inside an object")

    def _place(self, node: CNode, scope: Mapping[str, Place]) -> Place:
        if node.kind == "variable" and node.text in scope:
            return scope[node.text]
        if node.kind == "target" and isinstance(pointer := self._value(node.children[0], scope), Place):
            return pointer
        if node.kind == "index":
            array, index = self._place(node.children[0], scope), self._integer(node.children[1], scope)
            if index < array.length:
                return Place(array.memory, array.offset + index, array.type)
        if node.kind == "member":
            struct = self._place(node.children[0], scope)
            if node.text in (members := self.members(struct.type)):
                return Place(struct.memory, struct.offset + members.index(node.text), self.element)
        raise Refusal("this names no object, or lies outside its array")

    def _integer(self, node: CNode, scope: Mapping[str, Place]) -> int:
        if type(value := self._value(node, scope)) is not int:
            raise Refusal("only counters and table entries may steer the code")
        return value

    def _value(self, node: CNode, scope: Mapping[str, Place]) -> Any:
        if node.kind == "number":
            return int(node.text)
        if node.kind in _OPERATORS:
            left, right = (self._integer(child, scope) for child in node.children)
            if node.kind == ">>" and right > 15:
                raise Refusal("this shift depends on the width of an int")
            value = int(_OPERATORS[node.kind](left, right))
            if node.kind in "+-" and not 0 <= value <= _INT_MAX:
                raise Refusal("this sum depends on the width of an int")
            return value
        if node.kind == "address":
            if (place := self._place(node.children[0], scope)).length:
                raise Refusal("the address of a whole array is not modelled")
            return place
        if node.kind == "limb":
            return self._limb(self._integer(node.children[0], scope), 0)
        if node.kind == "limb of":
            element, at = self._value(node.children[0], scope), self._integer(node.children[1], scope)
            if not isinstance(element, _Limbs) or at >= self.sources.limbs(self.meaning.field):
                raise Refusal("only the limbs of a stored constant may be read")
            return self._limb(element.number, at)
        if node.kind in ("offset", "bytes"):
            base = self._value(node.children[0], scope)
            if not isinstance(base, Place) or node.text != self.element:
                raise Refusal("only elements may be counted from a pointer")
            unit = self.sources.limbs(self.meaning.field) * self.limb_bits // 8 if node.kind == "bytes" else 1
            count, rest = divmod(self._integer(node.children[1], scope), unit)
            if rest:
                raise Refusal("this points into the middle of an element")
            return Place(base.memory, base.offset + count, self.element)
        place = self._place(node, scope)
        return replace(place, length=0) if place.length else self._load(place)
