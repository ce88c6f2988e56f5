"""Runs a bundle's C on unknown data."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from pycparser import c_ast

from curveproof.c.lexer import lex
from curveproof.c.subset import line_of, walk
from curveproof.errors import Refusal
from curveproof.whole.failures import Unproved, Wrong
from curveproof.whole.language import library
from curveproof.whole.language.expressions import Callee, Evaluate, Expressions, Frame, Variable
from curveproof.whole.language.hints import Hint, HintExpressions, HintFunctions
from curveproof.whole.language.induction import Induction, Summary
from curveproof.whole.language.integers import INT, IntegerType
from curveproof.whole.language.objects import new_object
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.sequencing import Sequencing
from curveproof.whole.language.types import FunctionType, PointerType

Effect = Callable[..., Any]  # stands for a call: it takes the Run, and then the C arguments
_MOST_DEPTH = 24
_RESULT = -1  # where a frame keeps what the function returns. The names in hints have lower numbers
_BREAK, _CONTINUE, _RETURN = "break", "continue", "return"  # how a statement can end, other than with None
_STATE_HINTS = ("invariant", "changes", "decreases", "ensures")


class Machine:
    """`effect_of` gives what stands for a function that a file calls, and `only_reads` tells those that write nothing.

    Each function is translated once, and then runs in whichever case `run` is. Without `hint_functions`, hints are not
    read, and every loop is simply run.
    """

    def __init__(
        self,
        context: Context,
        effect_of: Callable[[str, str], Effect | None],
        only_reads: Callable[[str], bool],
        hint_functions: HintFunctions | None,
    ) -> None:
        self.context, self.definitions = context, context.definitions
        self._effect_of, self.only_reads, self.hint_functions = effect_of, only_reads, hint_functions
        self.run: Run
        self.steps_left = self._depth = 0
        self._bodies: dict[tuple[str, str], list[Callable[..., Any]]] = {}

    def callee(self, name: str, file: str) -> Callee:
        effect: Effect | None
        if name in library.FUNCTIONS:
            kind, effect = library.FUNCTIONS[name]
        else:
            kind, effect = self.definitions.prototype(file, name), self._effect_of(file, name)
        if effect is None:
            return kind, partial(self.call, self.definitions.home(name, file), name)
        return kind, lambda *arguments: effect(self.run, *arguments)

    def call(self, file: str, name: str, *arguments: Any) -> Any:
        """Runs the body of the function that this file defines."""
        if self._depth == _MOST_DEPTH:
            raise Unproved("calls are nested too deep")
        if (file, name) not in self._bodies:
            forms = self.definitions.forms(file, name)
            self._bodies[file, name] = [_Statements(self, file).function(each) for each in forms]
        bodies = self._bodies[file, name]
        body = bodies[len(bodies) > 1 and self.run.hash_returns_status()]
        place = self.run.place
        self._depth += 1
        try:
            result = body(*arguments)
        finally:
            self._depth -= 1
        self.run.place = place
        return result


def hints_in(context: Context, file: str) -> dict[tuple[int, bool], list[Hint]]:
    """By a statement's line: the hints on the lines just above it (False), and the one at its end (True).

    Any other hint would never be checked, so it is refused.
    """
    found, above = dict[tuple[int, bool], list[Hint]](), list[Hint]()
    statements = context.definitions.statement_lines(file)
    for line in lex(context.bundle.files[file]):
        word, _, text = line.hint.partition(" ")
        own = [Hint(line.number, word, text)] if word else []
        if line.number in statements:
            found[line.number, False], found[line.number, True], above = above, own, []
        else:
            above += own
            if above and line.tokens:
                break
    if above:
        raise Unproved("a hint must stand just above a statement, or on its first line", file=file, line=above[0].line)
    return found


class _Statements:
    """Turns one function's statements into Python functions of a frame, which say how the statement ended."""

    def __init__(self, machine: Machine, file: str) -> None:
        self.machine, self.file, self.expressions = machine, file, Expressions(machine, file)
        self.hints = HintExpressions(self.expressions, machine.hint_functions or {})
        self.unused_hints = {} if machine.hint_functions is None else dict(machine.context.once(hints_in, file))
        self.numbers = count()
        self.sequencing = Sequencing(machine.only_reads, self.expressions.variable)
        self.name, self.kind = "", FunctionType(None, ())
        self.addressed: set[str] = set()

    def function(self, node: c_ast.FuncDef) -> Callable[..., Any]:
        kind = self.machine.definitions.type(node.decl.type, self.file)
        assert isinstance(kind, FunctionType)
        self.name, self.kind = node.decl.name, kind
        if not all(isinstance(k, IntegerType | PointerType) for _, k in (*kind.parameters, ("", kind.result or INT))):
            raise Unproved(f"{node.decl.name} takes or returns a struct")
        operands = (each.expr for each in walk(node.body) if isinstance(each, c_ast.UnaryOp) and each.op == "&")
        self.addressed = {each.name for each in operands if isinstance(each, c_ast.ID)}
        self.expressions.scope.update({name: Variable(next(self.numbers), k, False) for name, k in kind.parameters})
        body = self.statement(node.body)

        def call(*arguments: Any) -> Any:
            frame = dict(enumerate(arguments))
            if body(frame) != _RETURN and kind.result is not None:
                raise Wrong(f"{node.decl.name} ends without a result")
            return frame.get(_RESULT)

        return call

    def statement(self, node: c_ast.Node | None) -> Evaluate:
        if node is None:
            return lambda frame: None
        machine, place = self.machine, (self.file, line_of(node))
        above, beside = (self.unused_hints.pop((place[1], where), []) for where in (False, True))
        try:
            before = [self.hints.statement(hint) for hint in above if hint.word not in _STATE_HINTS]
            execute = self._summarized(node, [hint for hint in above if hint.word in _STATE_HINTS])
            after = [self.hints.statement(hint) for hint in beside]
        except Refusal as refusal:
            raise refusal.at(file=place[0], line=place[1]) from None

        def counted(frame: Frame) -> Any:
            machine.run.place = place
            machine.steps_left -= 1
            if machine.steps_left < 0:
                raise Unproved("it does not end, or has too many cases")
            return execute(frame)

        return partial(_in_turn, [*before, counted, *after]) if before or after else counted

    def _summarized(self, node: c_ast.Node, hints: list[Hint]) -> Evaluate:
        """The hint `changes` serves both `ensures` and an invariant."""
        if not any(hint.word == "ensures" for hint in hints):
            return self._statement(node, hints)
        if isinstance(node, c_ast.Decl):
            raise Unproved("the hint `ensures` cannot stand above a declaration")
        first_assigned, others = len(self.expressions.assigned), [hint for hint in hints if hint.word != "ensures"]
        execute = self._statement(node, others if any(hint.word != "changes" for hint in others) else [])
        own = [hint for hint in hints if hint.word in ("ensures", "changes")]
        return partial(Summary(self.hints, own, self.expressions.assigned[first_assigned:]).execute, execute)

    def _full(self, node: c_ast.Node) -> c_ast.Node:
        """An expression that is no part of another."""
        self.sequencing.check(node)
        return node

    def _statement(self, node: c_ast.Node, hints: list[Hint]) -> Evaluate:
        expressions = self.expressions
        match node:
            case c_ast.For(init=c_ast.DeclList()):
                loop = c_ast.For(None, node.cond, node.next, node.stmt, node.coord)
                return self._block([*node.init.decls], partial(self._loop, loop, hints))
            case c_ast.For() | c_ast.While() | c_ast.DoWhile():
                return self._loop(node, hints)
            case _ if hints:
                raise Unproved(f"the hint `{hints[0].word}` must stand just above a loop")
            case c_ast.Compound():
                return self._block(node.block_items or [])
            case c_ast.Decl():
                return self._declaration(node)
            case c_ast.If():
                test = expressions.condition(self._full(node.cond))
                yes, no = self.statement(node.iftrue), self.statement(node.iffalse)
                return lambda frame: yes(frame) if test(frame) else no(frame)
            case c_ast.Break() | c_ast.Continue() | c_ast.EmptyStatement():
                ending = {c_ast.Break: _BREAK, c_ast.Continue: _CONTINUE}.get(type(node))
                return lambda frame: ending
            case c_ast.Return():
                typed = expressions.value(self._full(node.expr)) if node.expr else (None, lambda frame: None)
                result = expressions.converted(typed, self.kind.result)
                where = f"{self.file}:{line_of(node)}"

                def give(frame: Frame) -> Any:
                    frame[_RESULT], self.machine.run.returns[self.name] = result(frame), where
                    return _RETURN

                return give
        _, evaluate = expressions.value(self._full(node))

        def execute(frame: Frame) -> None:
            evaluate(frame)

        return execute

    def _block(self, items: list[c_ast.Node], last: Callable[[], Evaluate] | None = None) -> Evaluate:
        outer = self.expressions.scope
        self.expressions.scope = inner = outer.new_child()
        statements = [*map(self.statement, items), *([last()] if last else [])]
        self.expressions.scope = outer
        own = list(inner.maps[0].values())

        def execute(frame: Frame) -> Any:
            ending = _in_turn(statements, frame)
            for variable in own:
                if (value := frame.pop(variable.number, None)) and variable.in_memory and not value.storage.const:
                    value.storage.end()
            return ending

        return execute

    def _declaration(self, node: c_ast.Decl) -> Evaluate:
        definitions, scope = self.machine.definitions, self.expressions.scope
        number, kind = next(self.numbers), definitions.type(node.type, self.file)
        if node.storage not in ([], ["static"]) or not node.name or node.name in scope.maps[0] or node.name == "NULL":
            raise Unproved("the prover knows only plain local variables, each declared once")
        is_scalar = isinstance(kind, IntegerType | PointerType)
        scope[node.name] = variable = Variable(number, kind, not is_scalar or node.name in self.addressed)
        if node.storage:
            address = definitions.constant(node, self.file)[1]
            return lambda frame: frame.update({number: address})
        if variable.in_memory and (_is_const(node.type) or (node.init and not is_scalar)):
            raise Unproved("the prover does not know a const object, or an array or struct with an initializer")
        start = node.init and c_ast.Assignment("=", c_ast.ID(node.name), node.init)
        initialize = self._statement(start or c_ast.EmptyStatement(), [])
        if not variable.in_memory:
            return initialize
        return lambda frame: frame.update({number: new_object(node.name, kind)}) or initialize(frame)

    def _loop(self, node: c_ast.Node, hints: list[Hint]) -> Evaluate:
        start = self.statement(getattr(node, "init", None))
        first_assigned = len(self.expressions.assigned)
        advance = self.statement(getattr(node, "next", None))
        test = self.expressions.condition(self._full(node.cond)) if node.cond else lambda frame: True
        body, tests_first = self.statement(node.stmt), not isinstance(node, c_ast.DoWhile)
        induction = Induction(self.hints, hints, self.expressions.assigned[first_assigned:]) if hints else None
        machine, place = self.machine, (self.file, line_of(node))

        def execute(frame: Frame) -> Any:
            start(frame)
            close = induction.enter(frame) if induction else None
            while not tests_first or test(frame):
                if (ending := body(frame)) in (_BREAK, _RETURN):
                    return _RETURN if ending == _RETURN else None
                advance(frame)
                machine.run.place = place
                if not tests_first and not test(frame):
                    break
                if close:
                    close()
            return None

        return execute


def _in_turn(statements: list[Evaluate], frame: Frame) -> Any:
    for statement in statements:
        if ending := statement(frame):
            return ending
    return None


def _is_const(node: c_ast.Node) -> bool:
    return _is_const(node.type) if isinstance(node, c_ast.ArrayDecl) else "const" in node.quals
