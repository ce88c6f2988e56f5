"""Hints in C: invariants of loops, and names and claims between statements. See docs/whole-functions.md.

A hint is a C expression whose arithmetic is exact, and which changes no object. Nothing in one is taken on trust.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from pycparser import c_ast

from curveproof.c.reader import parse
from curveproof.errors import Refusal
from curveproof.whole.failures import Unproved
from curveproof.whole.language.expressions import Evaluate, Expressions, Frame, Typed, Variable
from curveproof.whole.language.integers import (
    ENDS,
    EXACT,
    Foreign,
    IntegerType,
    as_number,
    convert,
    is_true,
    known,
    operate,
)
from curveproof.whole.language.objects import Pointer, Storage, pointer
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import CType, PointerType, shape
from curveproof.whole.numbers.cases import CaseEnds

# Given a frame and whether to assume, it either shows that a claim holds, or makes the case one in which it does.
Claim = Callable[[Frame, bool], None]


class Hint(NamedTuple):
    line: int
    word: str
    text: str


class Predicate(NamedTuple):
    """A claim about objects that a subject offers to hints. Both functions take the run and the arguments.

    `holds` is true only if the claim is. `assume` fills the objects with unknowns, so as to cover every state of which
    `holds` can be true.
    """

    holds: Callable[..., bool]
    assume: Callable[..., None]


# By name: a predicate, or a function that takes the run and the arguments, gives a number and changes nothing.
HintFunctions = Mapping[str, Predicate | Callable[..., Any]]


class HintExpressions(Expressions):
    """It sees the function's variables, and the names that `let` gives. The C does not see those."""

    def __init__(self, code: Expressions, functions: HintFunctions) -> None:
        super().__init__(code.machine, code.file)
        self.code, self.functions, self.assigned = code, functions, code.assigned
        self.names: dict[str, Variable] = {}

    def variable(self, name: str) -> Variable | None:
        return self.code.variable(name) or self.names.get(name)

    def promoted(self, *kinds: IntegerType) -> IntegerType:
        return EXACT

    def assignment(self, target: c_ast.Node, op: str, source: Typed, gives_old: bool) -> Typed:
        raise Unproved("a hint may not change an object")

    def call(self, name: c_ast.ID, operands: Sequence[c_ast.Node]) -> Typed:
        function, arguments = self.functions.get(name.name), self._arguments(operands)
        if not callable(function):
            raise Unproved(f"a hint has no function {name.name}")
        return EXACT, lambda frame: _applied(function, self.machine.run, arguments(frame))

    def _arguments(self, operands: Sequence[c_ast.Node]) -> Callable[[Frame], list[Any]]:
        parts = [self.value(each)[1] for each in operands]
        return lambda frame: [part(frame) for part in parts]

    def parse(self, hint: Hint) -> c_ast.Node:
        items = parse(f"void hint(void) {{ {hint.text}; }}", self.machine.definitions.headers)
        if len(items) != 1 or len(items[0].body.block_items) != 1:
            raise Unproved("a hint is one expression")
        return items[0].body.block_items[0]

    @contextmanager
    def about(self, hint: Hint) -> Iterator[None]:
        """A hint that fails does not show that the code is wrong."""
        try:
            yield
        except Refusal as refusal:
            raise Unproved(f"in the hint: {refusal.cause}", file=self.file, line=hint.line) from None

    def statement(self, hint: Hint) -> Evaluate:
        """`let NAME = VALUE`, or `show CLAIM`."""
        with self.about(hint):
            node = self.parse(hint)
            if hint.word not in ("let", "show"):
                raise Unproved(f"{hint.word} is not a hint that can stand here")
            execute = self._let(node) if hint.word == "let" else self._show(node)

        def placed(frame: Frame) -> None:
            with self.about(hint):
                execute(frame)

        return placed

    def _let(self, node: c_ast.Node) -> Evaluate:
        if not (isinstance(node, c_ast.Assignment) and node.op == "=" and isinstance(node.lvalue, c_ast.ID)):
            raise Unproved("let takes NAME = VALUE")
        (kind, evaluate), name = self.value(node.rvalue), node.lvalue.name
        kind = EXACT if isinstance(kind, IntegerType) else kind
        variable = self.names.setdefault(name, Variable(-2 - len(self.names), kind, False))
        if self.code.variable(name) or variable.kind != kind or not isinstance(kind, IntegerType | PointerType):
            raise Unproved(f"{name} must be a name of the hints' own, for a number or a pointer")
        self.assigned.append(variable.number)
        return lambda frame: frame.update({variable.number: evaluate(frame)})

    def _show(self, node: c_ast.Node) -> Evaluate:
        """Once it is shown, the case goes on from it. So this can also give an object a simpler spelling.

        `any` and the predicates may add states that the code never reaches, so after them the case is not exact.
        """
        claim = self.claim(node)

        def execute(frame: Frame) -> None:
            claim(frame, False)
            claim(frame, True)

        return execute

    def claim(self, node: c_ast.Node) -> Claim:
        match node:
            case c_ast.BinaryOp(op="&&"):
                parts = self.claim(node.left), self.claim(node.right)
                return lambda frame, assume: parts[0](frame, assume) or parts[1](frame, assume)
            case c_ast.BinaryOp(op="||"):
                test, otherwise = self.condition(node.left), self.claim(node.right)
                return lambda frame, assume: None if test(frame) else otherwise(frame, assume)
            case c_ast.TernaryOp():
                test, yes, no = self.condition(node.cond), self.claim(node.iftrue), self.claim(node.iffalse)
                return lambda frame, assume: (yes if test(frame) else no)(frame, assume)
            case c_ast.BinaryOp() if node.op in ENDS and isinstance(self.value(node.left)[0], IntegerType):
                return self._comparison(self.value(c_ast.BinaryOp("-", node.left, node.right))[1], *ENDS[node.op])
            case c_ast.Assignment(op="="):
                return self._description(node.lvalue, self.value(node.rvalue))
            case c_ast.FuncCall(name=c_ast.ID(name="any"), args=c_ast.ExprList(exprs=[target, low, high])):
                return self._any(target, self.value(low)[1], self.value(high)[1])
            case c_ast.FuncCall(name=c_ast.ID()) if isinstance(found := self.functions.get(node.name.name), Predicate):
                return self._predicate(found, self._arguments(node.args.exprs if node.args else ()))
        test = self.condition(node)

        def plain(frame: Frame, assume: bool) -> None:
            if not test(frame):
                raise CaseEnds if assume else _not_shown()

        return plain

    def _comparison(self, difference: Evaluate, low: int | None, high: int | None) -> Claim:
        def claim(frame: Frame, assume: bool) -> None:
            case = self.machine.run.case
            number = as_number(case, difference(frame))
            if assume:
                case.assume(number, low, high)
            elif not case.holds(number, low, high):
                raise _not_shown()

        return claim

    def _description(self, target: c_ast.Node, source: Typed) -> Claim:
        """`X = VALUE`: the integer or the pointer X has this value."""
        (kind, locate, load, store), evaluate = self.access(target), source[1]
        if not isinstance(kind, IntegerType | PointerType) or type(kind) is not type(source[0]):
            raise Unproved("only an integer or a pointer can be said to have a value")

        def claim(frame: Frame, assume: bool) -> None:
            case, value = self.machine.run.case, evaluate(frame)
            if assume:
                store(frame, locate(frame), convert(case, value, kind) if isinstance(kind, IntegerType) else value)
            elif not _same(self.machine.run, kind, load(frame, locate(frame)), value):
                raise _not_shown()

        return claim

    def _any(self, target: c_ast.Node, low: Evaluate, high: Evaluate) -> Claim:
        """`any(X, LOW, HIGH)`: the integer X has a value within these ends."""
        kind, locate, load, store = self.access(target)
        if not isinstance(kind, IntegerType):
            raise Unproved("any takes an integer")

        def claim(frame: Frame, assume: bool) -> None:
            case = self.machine.run.case
            ends = as_number(case, low(frame)), as_number(case, high(frame))
            if not assume:
                value = as_number(case, load(frame, locate(frame)))
                if not (case.holds(value - ends[0], 0, None) and case.holds(ends[1] - value, 0, None)):
                    raise _not_shown()
                return
            case.is_exact = False
            value = case.fresh(case.bounds(ends[0])[0], case.bounds(ends[1])[1])
            case.assume(value - ends[0], 0, None)
            case.assume(ends[1] - value, 0, None)
            store(frame, locate(frame), convert(case, value, kind))

        return claim

    def _predicate(self, predicate: Predicate, arguments: Callable[[Frame], list[Any]]) -> Claim:
        def claim(frame: Frame, assume: bool) -> None:
            if assume:
                self.machine.run.case.is_exact = False
                _applied(predicate.assume, self.machine.run, arguments(frame))
            elif not _applied(predicate.holds, self.machine.run, arguments(frame)):
                raise _not_shown()

        return claim

    def _ghost(self, name: str) -> Storage:
        if name not in self.machine.run.ghosts:
            raise Unproved(f"there is no object {name} that can change")
        return self.machine.run.ghosts[name]

    def region(self, node: c_ast.Node) -> Callable[[Frame], None]:
        """Gives a function that unsets an object, or `cells(POINTER, COUNT)`."""
        match node:
            case c_ast.ID() if self.variable(node.name) is None:
                return lambda frame: self._ghost(node.name).fill(0, 1, None)
            case c_ast.FuncCall(name=c_ast.ID(name="cells"), args=c_ast.ExprList(exprs=[first, number])):
                (kind, locate), count = self.address(c_ast.UnaryOp("*", first)), self.value(number)[1]
            case _:
                (kind, locate), count = self.address(node), lambda frame: 1
        width, size = shape(kind)
        return lambda frame: locate(frame).fill(width, size * known(self.machine.run.case, count(frame)), None)


def _applied(function: Callable[..., Any], run: Run, arguments: Sequence[Any]) -> Any:
    try:
        return function(run, *arguments)
    except (TypeError, AttributeError):
        raise Unproved("a function is given arguments of the wrong kind or number") from None


def _not_shown() -> Unproved:
    return Unproved("it is not shown to hold")


def _same(run: Run, kind: CType, a: Any, b: Any) -> bool:
    if isinstance(kind, IntegerType):
        if a != b and (isinstance(a, Foreign) or isinstance(b, Foreign)):
            return is_true(run.case, operate(run.case, "==", EXACT, a, b))
        return a == b or run.case.are_equal(as_number(run.case, a), as_number(run.case, b))
    if not (isinstance(a, Pointer) and isinstance(b, Pointer)):
        return a is b
    a = pointer(a).typed(b.storage.width)
    reaches = run.case.holds(b.low - a.low, 0, None) and run.case.holds(a.high - b.high, 0, None)
    return a.storage.whole is b.storage.whole and reaches and run.case.are_equal(a.at, b.at)
