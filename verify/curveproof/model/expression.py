"""Arithmetic expressions in + - * / ^ ( ) and conj( ), over any values that have those operators."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def evaluate(text: str, names: Mapping[str, T], number: Callable[[int], T]) -> T:
    """The value of `text`, whose names may be dotted (p.x). Raises ValueError if it is no such expression."""

    def walk(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int(value)):
                return number(value)
            case ast.Name() | ast.Attribute():
                name = node.id if isinstance(node, ast.Name) else ast.unparse(node)
                if name not in names:
                    raise ValueError(f"{name} has no value")
                return names[name]
            case ast.Call(func=ast.Name(id="conj"), args=[operand], keywords=[]):
                return walk(operand).conjugate()
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -walk(operand)
            case ast.BinOp(left=base, op=ast.Pow(), right=ast.Constant(value=int(exponent))) if exponent > 0:
                return walk(base) ** exponent
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](walk(left), walk(right))
        raise ValueError(f"{ast.unparse(node)} is not field arithmetic")

    value: T = walk(_parse(text))
    return value


@cache
def _parse(text: str) -> ast.expr:
    try:
        return ast.parse(text.strip().replace("^", "**"), mode="eval").body
    except SyntaxError:
        raise ValueError(f"{text.strip()} is not an expression") from None
