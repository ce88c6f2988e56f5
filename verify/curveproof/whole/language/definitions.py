"""Finds a bundle's functions and types in the trees of its C, as they are in every build."""

from collections.abc import Collection
from copy import copy
from itertools import accumulate
from typing import Any

from pycparser import c_ast

from curveproof.c.reader import CText
from curveproof.c.subset import first_difference, line_of, walk
from curveproof.whole.failures import Unproved
from curveproof.whole.language import integers
from curveproof.whole.language.integers import IntegerType
from curveproof.whole.language.objects import Pointer, Storage
from curveproof.whole.language.types import (
    BYTES,
    ArrayType,
    CType,
    FunctionType,
    PointerType,
    RecordType,
    StructType,
    shape,
)

_MOST_CELLS = 1 << 16
OPAQUE_MEMBER = "(state)"  # which no C can name
OPAQUE = RecordType({OPAQUE_MEMBER: integers.INT})  # the context of an external hash
_OUTSIDE = {
    "init": (("ctx", PointerType(OPAQUE)),),
    "update": (("ctx", PointerType(OPAQUE)), ("msg", BYTES), ("len", integers.SIZE)),
    "final": (("ctx", PointerType(OPAQUE)), ("digest", BYTES)),
}


class Definitions:
    """`wipes` are the kernels that take nothing and change no object. `outside` are an external hash's functions.

    Such a hash's header has two forms: it defines P_HASH_RETURNS_STATUS, or it does not. A function may differ in them.
    """

    def __init__(self, text: CText, wipes: Collection[str]) -> None:
        self.headers, self.wipes = text.headers, wipes
        self._found: dict[tuple[str, str], list[c_ast.FuncDef]] = {}  # by file and name: one for each reading
        self._trees = {name: file.trees for name, file in text.sources.items()}
        self._switch = f"{text.headers.prefix.upper()}_HASH_RETURNS_STATUS"
        self._forms: dict[tuple[str, str], list[c_ast.FuncDef]] = {}
        self._readings = {name: len(file.readings) for name, file in text.sources.items()}
        self._types: dict[str, CType] = {"void": None, **integers.NAMED}
        self._items: dict[tuple[str, str], list[c_ast.Node]] = {}  # likewise, what else a C file declares
        self._globals: dict[tuple[str, str], tuple[CType, Any]] = {}
        for name, file in text.sources.items():
            for item in file.items:
                if isinstance(item, c_ast.FuncDef):
                    self._found.setdefault((name, item.decl.name), []).append(item)
                else:
                    for each in item.type.values.enumerators if isinstance(item.type, c_ast.Enum) else [item]:
                        self._items.setdefault((name, each.name), []).append(each)
        self.outside: dict[str, FunctionType] = {}
        if (stem := f"{self.headers.prefix}_hash_") + "ctx" in self.headers.outside_types:
            own = {name for _, name in (*self._found, *self._items)} | {*self.headers.prototypes}
            self._types[stem + "ctx"] = OPAQUE
            self.outside = {stem + k: FunctionType(integers.INT, v) for k, v in _OUTSIDE.items() if stem + k not in own}

    def home(self, name: str, caller: str) -> str:
        """The file whose function a call in the file `caller` reaches."""
        if (caller, name) in self._found:
            return caller
        for (file, each), nodes in self._found.items():
            if each == name and name in self.headers.prototypes and not any(node.decl.storage for node in nodes):
                return file
        raise Unproved(f"{name} has neither a contract nor a definition")

    def statement_lines(self, file: str) -> set[int]:
        """Those on which a statement starts, in any reading of the file."""
        functions = (node for (home, _), nodes in self._found.items() if home == file for node in nodes)
        return {
            line_of(each) for function in functions for node in walk(function) for each in _statements_of(node) if each
        }

    def function(self, file: str, name: str) -> c_ast.FuncDef:
        return self.forms(file, name)[0]

    def forms(self, file: str, name: str) -> list[c_ast.FuncDef]:
        """Its definition. If that depends on an external hash's header: the void form's, then the status form's."""
        if (file, name) not in self._forms:
            forms = [
                self._form(file, name, returns_status) for returns_status in (False, True)[: 1 + bool(self.outside)]
            ]
            declared = self.headers.prototypes.get(name, forms[0].decl)
            wanted, *kinds = (_unnamed(self.type(each.type, file)) for each in (declared, *(f.decl for f in forms)))
            if any(each.param_decls for each in forms) or any(kind != wanted for kind in kinds):
                raise Unproved(f"{name} is not defined as it is declared", file=file, line=forms[0].coord.line)
            self._forms[file, name] = forms if forms[1:] and first_difference(*forms) else forms[:1]
        return self._forms[file, name]

    def _form(self, file: str, name: str, returns_status: bool) -> c_ast.FuncDef:
        """Less the statements that only wipe. What is left must be the same in every reading that the form allows."""
        ruled_out = (self._switch, not returns_status) if self.outside else None
        trees = [tree for tree, conditions in self._trees[file] if ruled_out not in conditions]
        nodes = self._found[file, name]
        found = [[self._without_wipes(node) for node in nodes if node in tree] for tree in trees]
        if any(len(each) != 1 for each in found) or any(first_difference(each[0], found[0][0]) for each in found[1:]):
            raise Unproved(f"{name} differs between builds", file=file, line=nodes[0].coord.line)
        return found[0][0]

    def prototype(self, file: str, name: str) -> FunctionType:
        """As a call in this file sees it."""
        if name in self.outside:
            return self.outside[name]
        declared = self.headers.prototypes.get(name) or self.function(self.home(name, file), name).decl
        kind = self.type(declared.type, file)
        assert isinstance(kind, FunctionType)
        return kind

    def _without_wipes(self, function: c_ast.FuncDef) -> c_ast.FuncDef:
        kept = [each for each in function.body.block_items or () if not self._only_wipes(each)]
        function = copy(function)
        function.body = c_ast.Compound(kept, function.body.coord)
        return function

    def _only_wipes(self, node: c_ast.Node | None) -> bool:
        match node:
            case c_ast.Compound():
                return all(map(self._only_wipes, node.block_items or ()))
            case c_ast.If() | c_ast.TernaryOp():
                return _is_about_the_build(node.cond) and all(map(self._only_wipes, (node.iftrue, node.iffalse)))
            case c_ast.FuncCall(name=c_ast.ID(), args=None):
                return node.name.name in self.wipes
            case c_ast.Cast(expr=c_ast.Constant(), to_type=c_ast.Typename(type=c_ast.TypeDecl())):
                return isinstance(node.to_type.type.type, c_ast.IdentifierType)
        return node is None

    def _declared(self, file: str, name: str) -> c_ast.Node | None:
        """A typedef, a constant or an enumerator at the top of a C file."""
        first, *others = found = self._items.get((file, name), [None])
        if first and (len(found) != self._readings[file] or any(first_difference(each, first) for each in others)):
            raise Unproved(f"{name} differs between builds")
        return first

    def global_value(self, file: str, name: str) -> tuple[CType, Any]:
        """The type of an enumerator and its value, or of a static constant and its address."""
        if (file, name) not in self._globals:
            match node := self._declared(file, name):
                case c_ast.Enumerator(value=c_ast.Constant()):
                    self._globals[file, name] = integers.INT, _number(node.value)
                case c_ast.Decl():
                    self._globals[file, name] = self.constant(node, file)
                case _:
                    raise Unproved(f"the prover does not know what {name} is")
        return self._globals[file, name]

    def constant(self, node: c_ast.Decl, file: str) -> tuple[CType, Pointer]:
        """A static const array of unsigned integers, with all of them listed."""
        kind = self.type(node.type, file)
        if isinstance(kind, ArrayType) and isinstance(node.init, c_ast.InitList) and node.quals == ["const"]:
            width, listed = shape(kind)[0], node.init.exprs
            cells = [integers.constant(each.value)[1] for each in listed if isinstance(each, c_ast.Constant)]
            is_full = len(listed) == len(cells) == kind.count and isinstance(kind.item, IntegerType)
            if isinstance(width, int) and is_full and not max(cells) >> width:
                return kind, Storage(node.name, width, cells, const=True).start()
        raise Unproved(f"{node.name} is not a constant array with a number for each entry")

    def type(self, node: c_ast.Node, file: str = "") -> CType:
        if set(getattr(node, "quals", None) or ()) - {"const", "volatile"} or getattr(node, "dim_quals", None):
            raise Unproved("the prover knows no qualifier but const and volatile")
        match node:
            case c_ast.TypeDecl() | c_ast.Typename():
                return self.type(node.type, file)
            case c_ast.IdentifierType():
                return self.named(" ".join(node.names), file)
            case c_ast.PtrDecl(type=c_ast.TypeDecl(type=c_ast.IdentifierType(names=["char"]))):
                return PointerType(ArrayType(integers.fixed(8), 1))  # it can be moved, but gives no integer
            case c_ast.PtrDecl():
                return PointerType(self.type(node.type, file))
            case c_ast.ArrayDecl() if node.dim:
                array = ArrayType(self.type(node.type, file), _number(node.dim))
                if 0 < shape(array)[1] <= _MOST_CELLS:
                    return array
            case c_ast.FuncDecl():
                parameters = [(each.name, self.type(each.type, file)) for each in node.args.params]
                decayed = [(name, PointerType(k.item) if isinstance(k, ArrayType) else k) for name, k in parameters]
                return FunctionType(self.type(node.type, file), () if decayed == [(None, None)] else tuple(decayed))
            case c_ast.Struct() if node.decls and len({each.name for each in node.decls} - {None}) == len(node.decls):
                return _struct({member.name: self.type(member.type, file) for member in node.decls})
        raise Unproved("the prover does not know this type")

    def named(self, name: str, file: str = "") -> CType:
        if name in self._types:
            return self._types[name]
        if name in self.headers.types:
            self._types[name] = self.type(self.headers.types[name].type)
            return self._types[name]
        if not isinstance(node := self._declared(file, name), c_ast.Typedef):
            raise Unproved(f"the prover does not know the type {name}")
        return self.type(node.type, file)


def _statements_of(node: c_ast.Node) -> list[c_ast.Node | None]:
    match node:
        case c_ast.Compound():
            return node.block_items or []
        case c_ast.If():
            return [node.iftrue, node.iffalse]
        case c_ast.For() | c_ast.While() | c_ast.DoWhile():
            return [node.stmt]
    return []


def _struct(members: dict[str, CType]) -> CType:
    shapes = [shape(kind) for kind in members.values()]
    width = shapes[0][0]
    if not isinstance(width, int) or any(each != width for each, _ in shapes):
        return RecordType(members)
    starts = list(accumulate((count for _, count in shapes), initial=0))
    return StructType(dict(zip(members, zip(starts, members.values()))), width, starts[-1])


def _number(node: c_ast.Node) -> int:
    """A constant expression of which every part fits an int."""
    value = -1
    if isinstance(node, c_ast.Constant):
        value = integers.constant(node.value)[1]
    elif isinstance(node, c_ast.BinaryOp) and node.op in ("+", "-", "*"):
        a, b = _number(node.left), _number(node.right)
        value = {"+": a + b, "-": a - b, "*": a * b}[node.op]
    if not 0 <= value < 1 << 15:
        raise Unproved("the prover does not know this constant expression")
    return value


def _unnamed(kind: CType) -> list[CType]:
    assert isinstance(kind, FunctionType)
    return [kind.result, *(each for _, each in kind.parameters)]


def _is_about_the_build(node: c_ast.Node) -> bool:
    """Whether a condition reads no variable and has no effect."""
    match node:
        case c_ast.UnaryOp(op="!"):
            return _is_about_the_build(node.expr)
        case c_ast.UnaryOp(op="sizeof", expr=c_ast.Typename(type=c_ast.PtrDecl(type=c_ast.TypeDecl()))):
            return isinstance(node.expr.type.type.type, c_ast.IdentifierType)
        case c_ast.BinaryOp() if node.op in integers.COMPARISONS:
            return _is_about_the_build(node.left) and _is_about_the_build(node.right)
        case c_ast.FuncCall(name=c_ast.ID(name="__builtin_cpu_supports"), args=c_ast.ExprList()):
            return all(isinstance(each, c_ast.Constant) for each in node.args.exprs)
    return isinstance(node, c_ast.Constant)
