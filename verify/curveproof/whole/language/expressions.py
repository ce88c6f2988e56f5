"""Turns a C expression into its type and a Python function that evaluates it in a frame."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from pycparser import c_ast

from curveproof.whole.failures import Unproved, Wrong
from curveproof.whole.language import integers
from curveproof.whole.language.definitions import Definitions
from curveproof.whole.language.integers import COMPARISONS, EXACT, INT, SIZE, IntegerType, common_type, operate
from curveproof.whole.language.objects import Pointer, pointer
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import (
    ArrayType,
    CType,
    FunctionType,
    PointerType,
    RecordType,
    StructType,
    Width,
    shape,
)

Frame = dict[int, Any]  # by a variable's number: its value, or if it is in memory its address
Evaluate = Callable[[Frame], Any]
Typed = tuple[CType, Evaluate]
Callee = tuple[FunctionType, Callable[..., Any]]
_ONE: Typed = (INT, lambda frame: 1)


class Variable(NamedTuple):
    """An integer or a pointer is in memory only if the function takes its address."""

    number: int
    kind: CType
    in_memory: bool


@dataclass(frozen=True)
class SizeOf:
    """The size of cells whose layout is not known. Only memset takes one."""

    width: Width
    count: int


class Surroundings(Protocol):
    """What an expression needs from the machine that runs it."""

    definitions: Definitions
    run: Run

    def callee(self, name: str, file: str) -> Callee: ...


class Expressions:
    """Those of one function. `assigned` lists each variable outside memory that one of them assigns to."""

    def __init__(self, machine: Surroundings, file: str) -> None:
        self.machine, self.file = machine, file
        self.scope: ChainMap[str, Variable] = ChainMap()
        self.assigned: list[int] = []

    def value(self, node: c_ast.Node) -> Typed:
        match node:
            case c_ast.Constant():
                literal, number = integers.constant(node.value)
                return literal, lambda frame: number
            case c_ast.ID(name="NULL"):
                return PointerType(None), lambda frame: None
            case c_ast.ID() if self.variable(node.name) is None and self._global(node.name)[0] == INT:
                return INT, lambda frame: self._global(node.name)[1]
            case c_ast.ID() | c_ast.ArrayRef() | c_ast.StructRef() | c_ast.UnaryOp(op="*"):
                kind, locate, load, _ = self.access(node)
                decayed = PointerType(kind.item) if isinstance(kind, ArrayType) else kind
                return decayed, lambda frame: load(frame, locate(frame))
            case c_ast.UnaryOp():
                return self._unary(node)
            case c_ast.Assignment():
                return self.assignment(node.lvalue, node.op[:-1], self.value(node.rvalue), gives_old=False)
            case c_ast.BinaryOp(op="&&" | "||"):
                a, b = self.condition(node.left), self.condition(node.right)
                return INT, (lambda f: int(a(f) and b(f))) if node.op == "&&" else (lambda f: int(a(f) or b(f)))
            case c_ast.BinaryOp():
                (first, left), (second, right) = self.value(node.left), self.value(node.right)
                kind, apply = self._operator(node.op, first, second)
                return kind, lambda frame: apply(left(frame), right(frame))
            case c_ast.Cast():
                kind = self.machine.definitions.type(node.to_type, self.file)
                if kind is None and isinstance(node.expr, c_ast.UnaryOp) and node.expr.op == "+":  # P_DECLASSIFY
                    marked = self.value(node.expr.expr)[1]
                    return None, lambda frame: self.machine.run.mark(marked(frame))
                return kind, self.converted(self.value(node.expr), kind)
            case c_ast.TernaryOp():
                test, arms = self.condition(node.cond), (self.value(node.iftrue), self.value(node.iffalse))
                kind = arms[0][0]
                if isinstance(kind, IntegerType) and isinstance(arms[1][0], IntegerType):
                    kind = self.promoted(kind, arms[1][0])
                elif kind != arms[1][0] and not (isinstance(kind, PointerType) and arms[1][0] == PointerType(None)):
                    raise Unproved("the arms of ?: differ in type")
                yes, no = (self.converted(arm, kind) for arm in arms)
                return kind, lambda frame: yes(frame) if test(frame) else no(frame)
            case c_ast.ExprList():
                parts = [self.value(each) for each in node.exprs]
                return parts[-1][0], lambda frame: [part(frame) for _, part in parts][-1]
            case c_ast.FuncCall(name=c_ast.ID()):
                return self.call(node.name, node.args.exprs if node.args else ())
        raise Unproved(f"the prover does not know a {type(node).__name__}")

    def condition(self, node: c_ast.Node) -> Callable[[Frame], bool]:
        (kind, evaluate), machine = self.value(node), self.machine
        if isinstance(kind, PointerType):
            return lambda frame: self._compare_pointers("!=", evaluate(frame), None) == 1
        _require_integer(kind)
        return lambda frame: integers.is_true(machine.run.case, evaluate(frame))

    def converted(self, typed: Typed, kind: CType) -> Evaluate:
        evaluate, convert = typed[1], self._conversion(typed[0], kind)
        return evaluate if typed[0] == kind else lambda frame: convert(evaluate(frame))

    def promoted(self, *kinds: IntegerType) -> IntegerType:
        """The type in which an operator works."""
        return common_type(*kinds)

    def variable(self, name: str) -> Variable | None:
        return self.scope.get(name)

    def _global(self, name: str) -> tuple[CType, Any]:
        return self.machine.definitions.global_value(self.file, name)

    def address(self, node: c_ast.Node) -> Typed:
        """The type of an object in memory, and its address."""
        match node:
            case c_ast.ID():
                if (variable := self.variable(node.name)) and variable.in_memory:
                    number = variable.number
                    return variable.kind, lambda frame: frame[number]
                if not variable and isinstance((found := self._global(node.name))[1], Pointer):
                    return found[0], lambda frame: found[1]
            case c_ast.ArrayRef():
                return _pointee(self.value(c_ast.BinaryOp("+", node.name, node.subscript)))
            case c_ast.UnaryOp(op="*"):
                return _pointee(self.value(node.expr))
            case c_ast.StructRef():
                outer, base = self.address(node.name) if node.type == "." else _pointee(self.value(node.name))
                name = node.field.name
                if isinstance(outer, RecordType) and name in outer.members:
                    return outer.members[name], lambda frame: base(frame).member_of(outer, name)
                if isinstance(outer, StructType) and name in outer.members:
                    return outer.members[name][1], lambda frame: base(frame).member_of(outer, name)
        raise Unproved("this has no address")

    def access(self, node: c_ast.Node) -> tuple[CType, Evaluate, Callable[..., Any], Callable[..., None]]:
        """An lvalue's type, and functions to find its place, to load from there and to store there."""
        if isinstance(node, c_ast.ID) and (variable := self.variable(node.name)) and not variable.in_memory:
            number = variable.number

            def get(frame: Frame, _: None) -> Any:
                if number not in frame:
                    raise Wrong(f"this reads {node.name}, which holds no value")
                return frame[number]

            return variable.kind, lambda frame: None, get, lambda frame, _, value: frame.__setitem__(number, value)
        (kind, locate), machine = self.address(node), self.machine
        width, count = shape(kind)

        def load(frame: Frame, at: Pointer) -> Any:
            if isinstance(kind, ArrayType):
                return at.part(width, 0, count)
            cells = at.read(width, count)
            if isinstance(kind, PointerType):
                return None if cells[0] is _NULL else cells[0]
            return machine.run.as_integer(cells[0]) if isinstance(kind, IntegerType) else (at, cells)

        def store(frame: Frame, at: Pointer, value: Any) -> None:
            if isinstance(kind, IntegerType | PointerType):
                if isinstance(width, int) and isinstance(value, integers.ByModel):
                    integers.observed(machine.run.case, value)
                return at.write(width, [_NULL if value is None else value])
            source, cells = value
            if at.overlaps(width, count, source, count) and at.typed(width).at != source.typed(width).at:
                raise Wrong("a struct is assigned from one that partly overlaps it")
            if at.storage.callers:
                raise Unproved("the caller's bytes are accessed as a struct")
            return at.write(width, cells)

        return kind, locate, load, store

    def _unary(self, node: c_ast.UnaryOp) -> Typed:
        machine = self.machine
        if node.op == "&":
            kind, address = self.address(node.expr)
            return PointerType(kind), address
        if node.op == "sizeof":
            is_type = isinstance(node.expr, c_ast.Typename)
            width, count = shape(
                machine.definitions.type(node.expr, self.file) if is_type else self.access(node.expr)[0]
            )
            size = width * count // 8 if isinstance(width, int) else SizeOf(width, count)
            if isinstance(size, int) and size >> 16:
                raise Unproved("this size may not fit a size_t")
            return SIZE, lambda frame: size
        if node.op == "!":
            test = self.condition(node.expr)
            return INT, lambda frame: int(not test(frame))
        if node.op in ("++", "--", "p++", "p--"):
            return self.assignment(node.expr, node.op[-1], _ONE, gives_old=node.op[0] == "p")
        if node.op not in ("+", "-", "~"):
            raise Unproved(f"the prover does not know {node.op}")
        kind, operand = self.value(node.expr)
        promoted = self.promoted(_require_integer(kind))
        op, left = {"+": ("+", 0), "-": ("-", 0), "~": ("^", -1)}[node.op]
        return promoted, lambda frame: operate(machine.run.case, op, promoted, left, operand(frame))

    def assignment(self, target: c_ast.Node, op: str, source: Typed, gives_old: bool) -> Typed:
        kind, locate, load, store = self.access(target)
        given, apply = self._operator(op, kind, source[0]) if op else (source[0], None)
        convert, evaluate = self._conversion(given, kind), source[1]
        if isinstance(target, c_ast.ID) and (variable := self.variable(target.name)) and not variable.in_memory:
            self.assigned.append(variable.number)

        def assign(frame: Frame) -> Any:
            value, at = evaluate(frame), locate(frame)
            old = load(frame, at) if apply else None
            new = convert(apply(old, value) if apply else value)
            store(frame, at, new)
            return old if gives_old else new

        return kind, assign

    def _operator(self, op: str, first: CType, second: CType) -> tuple[CType, Callable[[Any, Any], Any]]:
        machine = self.machine
        if isinstance(first, PointerType) and isinstance(second, PointerType):
            if op in COMPARISONS:
                return INT, lambda a, b: self._compare_pointers(op, a, b)
            if op == "-" and first == second:
                return self.promoted(INT), lambda a, b: self._difference(first.target, a, b)
        if isinstance(first, PointerType) and isinstance(second, IntegerType) and op in ("+", "-"):
            width, count = shape(first.target)
            step = count if op == "+" else -count
            return first, lambda a, b: pointer(a).moved(width, a.storage.offset(machine.run.case, b) * step)
        left, right = _require_integer(first), _require_integer(second)
        kind = self.promoted(left) if op in ("<<", ">>") else self.promoted(left, right)
        return INT if op in COMPARISONS else kind, lambda a, b: _operate(machine.run, op, kind, a, b)

    def _distance(self, width: Width, a: Any, b: Any) -> Any:
        """Two of the caller's buffers may be the same or not, so the pointers must be into one object."""
        if pointer(a).storage.whole is not pointer(b).storage.whole:
            raise Unproved("this compares pointers into different objects")
        return a.checked(width, 0).at - b.checked(width, 0).at

    def _difference(self, kind: CType, a: Any, b: Any) -> Any:
        """In C it must be small enough for any type that ptrdiff_t may be to give the same results as int."""
        (width, count), case = shape(kind), self.machine.run.case
        distance, rest = case.divide(self._distance(width, a, b), count)
        if not case.holds(rest, 0, 0) or not (self.promoted(INT) is EXACT or case.holds(distance, 0, 0x7FFF)):
            raise Unproved("the prover does not follow this difference of pointers")
        return integers.convert(case, distance, self.promoted(INT))

    def _compare_pointers(self, op: str, a: Any, b: Any) -> Any:
        for each in (a, b):
            if each is not None and not callable(each):
                pointer(each).checked(each.storage.width, 0)
        if op in ("==", "!=") and (a is None or b is None):
            return int((a is b) == (op == "=="))
        return operate(self.machine.run.case, op, EXACT, self._distance(pointer(a).storage.width, a, b), 0)

    def call(self, name: c_ast.ID, operands: Sequence[c_ast.Node]) -> Typed:
        function: Evaluate
        if self.variable(name.name):
            kind, function = _pointee(self.value(name), _callable)
        else:
            kind, named = self.machine.callee(name.name, self.file)
            function = lambda frame: named  # noqa: E731
        if not isinstance(kind, FunctionType) or len(operands) != len(kind.parameters):
            raise Unproved(f"{name.name} is not called as it is declared")
        arguments = [self._argument(each, to) for each, (_, to) in zip(operands, kind.parameters)]
        return kind.result, lambda frame: function(frame)(*[argument(frame) for argument in arguments])

    def _argument(self, node: c_ast.Node, kind: CType) -> Evaluate:
        is_null = isinstance(kind, PointerType) and isinstance(node, c_ast.Constant) and node.value == "0"
        return self.converted(self.value(c_ast.ID("NULL") if is_null else node), kind)

    def _conversion(self, old: CType, new: CType) -> Callable[[Any], Any]:
        machine = self.machine
        if isinstance(old, IntegerType) and isinstance(new, IntegerType) and old != new:
            return lambda value: integers.convert(machine.run.case, _number(value), new)
        to_objects = [isinstance(k, PointerType) and not isinstance(k.target, FunctionType) for k in (old, new)]
        if new is None or all(to_objects) or (old == new and not isinstance(new, ArrayType)):
            return lambda value: value
        raise Unproved("the prover does not know this conversion")


_NULL = object()  # a null pointer in a cell, where None means that nothing is there


def _number(value: Any) -> Any:
    if isinstance(value, SizeOf):
        raise Unproved("this depends on a size that the compiler chooses")
    return value


def _operate(run: Run, op: str, kind: IntegerType, a: Any, b: Any) -> Any:
    return operate(run.case, op, kind, _number(a), _number(b))


def _callable(value: Any) -> Any:
    if not callable(value):
        raise Wrong("this calls a pointer that is null, or is not to a function")
    return value


def _pointee(typed: Typed, check: Callable[[Any], Any] = pointer) -> Typed:
    kind, evaluate = typed
    if not isinstance(kind, PointerType):
        raise Unproved("this is not a pointer")
    return kind.target, lambda frame: check(evaluate(frame))


def _require_integer(kind: CType) -> IntegerType:
    if not isinstance(kind, IntegerType):
        raise Unproved("the prover knows this operation only on integers")
    return kind
