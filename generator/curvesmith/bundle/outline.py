"""The generated C, parsed for each function's variables and calls. Nothing that is proved relies on this reading."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from pycparser import CParser, c_ast
from pycparser.c_generator import CGenerator

from curveproof.c.lexer import lex

_INTEGER_BYTES = {
    **{f"{kind}{bits}_t": bits // 8 for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    "char": 1,
}
_STANDARD_TYPES = ("size_t", "uint_fast8_t", *(name for name in _INTEGER_BYTES if name != "char"))
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}
_OPERATIONS = c_ast.BinaryOp, c_ast.Assignment, c_ast.ArrayRef
_BRANCHES = c_ast.If, c_ast.For, c_ast.While, c_ast.DoWhile, c_ast.TernaryOp
_IN_MACROS = ("+", "-", "&", "|", "^", "<<", ">>", "=", "+=", "^=", "[")
_MARK = "_Noreturn"  # a specifier that C99 lacks, which carries "not inlinable" through the parser


@dataclass(frozen=True)
class Function:
    """A C function's definition, as far as its stack frame and its size depend on it."""

    file: str
    declaration: c_ast.Decl
    inlinable: bool
    parameters: int
    scalars: tuple[c_ast.Node, ...]  # the types of its integer and pointer variables
    buffers: tuple[c_ast.Node, ...]  # the types of its arrays and structs
    calls: tuple[str, ...]  # the callee of each call
    macro_calls: int  # how often it uses its own file's macros, which are the rounds of a hash
    addresses: int  # how many different addresses it computes for its callees
    loops: bool
    operators: int  # with those of its macros
    branches: int  # with its loops
    types: Mapping[str, c_ast.Node]

    @property
    def static(self) -> bool:
        return "static" in self.declaration.storage


class Outline:
    """The functions of some C files, and the prototypes of the headers that they share."""

    def __init__(self, prefix: str, headers: str, sources: Mapping[str, str], foreign_types: Mapping[str, int]) -> None:
        """`foreign_types` has the bytes of each type that the user defines."""
        upper = prefix.upper()
        self._attributes = {
            f"{upper}_NOINLINE": _MARK,
            f"{upper}_NOINLINE_NOCLONE": _MARK,
            f"{upper}_PUBLIC": _MARK,
            f"{upper}_WARN_UNUSED": "",
        }
        self._numbers: dict[str, int] = {}
        self._macros: dict[str, int] = {}  # with the operators that each expands to
        foreign = "".join(f"typedef uint8_t {name}[{size}];\n" for name, size in foreign_types.items())
        shared = self._parse(foreign + headers, {})
        types = _typedefs(shared)
        self.prototypes: dict[str, c_ast.Decl] = {node.name: node for node in shared if isinstance(node, c_ast.Decl)}
        self.functions: dict[tuple[str, str], Function] = {}  # by file and name
        self.constant_bytes = 0  # in arrays that have initialisers
        for file, text in sources.items():
            self._macros = {}
            nodes = self._parse(text, types)
            visible = types | _typedefs(nodes)
            for node in _walk(c_ast.FileAST(nodes)):
                if isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.ArrayDecl) and node.init:
                    self.constant_bytes += len(node.init.children()) * self._layout(node.type.type, visible, 4)[0]
                if isinstance(node, c_ast.FuncDef):
                    self.functions[file, node.decl.name] = _function(file, node, visible, self._macros)
        self.external = {name: function for (_, name), function in self.functions.items() if not function.static}

    def named(self, name: str) -> Function | None:
        """The first function of this name, static or not."""
        return next((function for (_, each), function in self.functions.items() if each == name), None)

    def callee(self, caller: Function, name: str) -> Function | None:
        """The definition that a call reaches, if it is in these files."""
        return self.functions.get((caller.file, name)) or self.external.get(name)

    def reached_from(self, names: Iterable[str]) -> list[Function]:
        """The functions of these names, and all that they call."""
        reached = {(each.file, name): each for name in names if (each := self.named(name))}
        waiting = list(reached.values())
        for caller in waiting:  # the list grows as it is read
            for name in caller.calls:
                if (callee := self.callee(caller, name)) and (callee.file, name) not in reached:
                    reached[callee.file, name] = callee
                    waiting.append(callee)
        return waiting

    def size(self, function: Function, ctype: c_ast.Node, word: int) -> int:
        """The most bytes that a type takes, where pointers and plain integers take up to `word`."""
        return self._layout(ctype, function.types, word)[0]

    def structs(self, function: Function) -> int:
        """How many structs, such as points and field elements, a function has in arrays."""
        arrays = (each for each in function.buffers if isinstance(each, c_ast.ArrayDecl))
        return sum(self._value(each.dim) for each in arrays if _is_buffer(each.type, function.types))

    def _layout(self, ctype: c_ast.Node, types: Mapping[str, c_ast.Node], word: int) -> tuple[int, int]:
        """The size and the alignment."""
        match _resolved(ctype, types):
            case c_ast.ArrayDecl(type=element, dim=length):
                size, alignment = self._layout(element, types, word)
                return size * self._value(length), alignment
            case c_ast.Struct(decls=members):
                layouts = [self._layout(member.type, types, word) for member in members]
                end, widest = 0, max(alignment for _, alignment in layouts)
                for size, alignment in layouts:
                    end += -end % alignment + size
                return end + -end % widest, widest
            case c_ast.IdentifierType(names=[*_, name]) if name in _INTEGER_BYTES:
                return _INTEGER_BYTES[name], _INTEGER_BYTES[name]
            case _:
                return word, word

    def _value(self, node: c_ast.Node) -> int:
        if isinstance(node, c_ast.BinaryOp):
            return int(_OPERATORS[node.op](self._value(node.left), self._value(node.right)))
        return self._numbers[node.name] if isinstance(node, c_ast.ID) else int(node.value.rstrip("u"), 0)

    def _parse(self, text: str, types: Mapping[str, c_ast.Node]) -> list[c_ast.Node]:
        known = [*_STANDARD_TYPES, *types]
        names = "".join(f"typedef int {name};" for name in known)
        return list(CParser().parse(names + "\n".join(self._preprocess(text))).ext[len(known) :])

    def _preprocess(self, text: str) -> Iterator[str]:
        """The lines of C, for pycparser. Macros are noted and not expanded: each reads as a name or as a call."""
        only_for_cplusplus = False
        for line in lex(text):
            match line.tokens:
                case ("#ifdef", "__cplusplus"):
                    only_for_cplusplus = True
                case ("#endif",):
                    only_for_cplusplus = False
                case ("#define", name, *body):
                    self._macros[name] = sum(self._macros.get(token, token in _IN_MACROS) for token in body)
                    if len(body) == 1 and body[0].isdigit():
                        self._numbers[name] = int(body[0])
                case tokens if not line.directive and not only_for_cplusplus:
                    yield " ".join(self._attributes.get(token, token) for token in tokens)


def parameters_of(declaration: c_ast.Decl) -> list[c_ast.Decl]:
    """A function's parameters."""
    return [parameter for parameter in declaration.type.args.params if parameter.name]


def _is_buffer(ctype: c_ast.Node, types: Mapping[str, c_ast.Node]) -> bool:
    return isinstance(_resolved(ctype, types), c_ast.ArrayDecl | c_ast.Struct)


def _is_address(argument: c_ast.Node, buffers: set[str]) -> bool:
    match argument:
        case c_ast.ID(name=name):
            return name in buffers
        case c_ast.UnaryOp(op="&") | c_ast.BinaryOp(op="+" | "-") | c_ast.StructRef():
            return True
    return False


def _resolved(ctype: c_ast.Node, types: Mapping[str, c_ast.Node]) -> c_ast.Node:
    match ctype:
        case c_ast.TypeDecl():
            return _resolved(ctype.type, types)
        case c_ast.IdentifierType(names=[name]) if name in types:
            return _resolved(types[name], types)
    return ctype


def _typedefs(nodes: list[c_ast.Node]) -> dict[str, c_ast.Node]:
    return {node.name: node.type for node in nodes if isinstance(node, c_ast.Typedef)}


def _function(file: str, node: c_ast.FuncDef, types: Mapping[str, c_ast.Node], macros: Mapping[str, int]) -> Function:
    nodes = list(_walk(node.body))
    variables = [each for each in nodes if isinstance(each, c_ast.Decl) and "static" not in each.storage]
    buffers = {variable.name for variable in variables if _is_buffer(variable.type, types)}
    calls = [each for each in nodes if isinstance(each, c_ast.FuncCall)]
    arguments = [argument for call in calls for argument in call.args or ()]
    return Function(
        file,
        node.decl,
        inlinable=_MARK not in node.decl.funcspec,
        parameters=len(parameters_of(node.decl)),
        scalars=tuple(variable.type for variable in variables if not _is_buffer(variable.type, types)),
        buffers=tuple(variable.type for variable in variables if _is_buffer(variable.type, types)),
        calls=tuple(call.name.name for call in calls),
        macro_calls=sum(call.name.name in macros for call in calls),
        addresses=len({CGenerator().visit(each) for each in arguments if _is_address(each, buffers)}),
        loops=any(isinstance(each, c_ast.For | c_ast.While | c_ast.DoWhile) for each in nodes),
        operators=sum(isinstance(each, _OPERATIONS) for each in nodes) + sum(macros.get(c.name.name, 0) for c in calls),
        branches=sum(isinstance(each, _BRANCHES) for each in nodes),
        types=types,
    )


def _walk(node: c_ast.Node) -> Iterator[c_ast.Node]:
    """Every node below this one, but for the members of a struct."""
    for child in node:
        yield child
        if not isinstance(child, c_ast.Struct):
            yield from _walk(child)
