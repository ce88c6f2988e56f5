"""Prints the API table, curvespec.api, as C."""

import textwrap
from dataclasses import dataclass

from curvesmith.options import Options
from curvespec.api import FUNCTIONS, functions_for, kind_of, size_macros_for, sizes_of
from curvespec.api_types import ApiFunction, ApiParameter, Direction, LengthParameter, NamedSize, ResultKind, Topic
from curvespec.spec import Spec
from curvespec.status import ERROR_MEANINGS, Status

_LINE = 120
# Wrapped although it has no secret, so that its outputs are zeroed in one place.
_WRAPPED_WITHOUT_WIPE = ("point_mul2_vartime", "ecdsa_recover")


@dataclass(frozen=True)
class Wrapper:
    """A public function that calls `inner`, zeroes the outputs if that fails, and wipes if the table says so."""

    function: ApiFunction
    inner: str


class PublicApi:
    """The public functions and sizes of one bundle. Templates know this object as `api`.

    Functions are named without the prefix, and topics as in `Topic`.
    """

    def __init__(self, spec: Spec, options: Options) -> None:
        self._spec, self._options, self._prefix = spec, options, options.prefix
        self._kind = kind_of(spec)
        self._noinline_noclone = f"{options.prefix.upper()}_NOINLINE_NOCLONE"
        self.sizes = sizes_of(spec)
        self.functions = {each.name: each for each in functions_for(spec, options.ops, bool(options.external_hash))}
        self.wrappers = {
            self.symbol(name): Wrapper(function, self.inner_symbol(name))
            for name, function in self.functions.items()
            if _is_wrapped(function)
        }

    def symbol(self, name: str) -> str:
        """A public function's name in C."""
        return f"{self._prefix}_{name}"

    def inner_symbol(self, name: str) -> str:
        """The name in C of the function that a wrapper calls."""
        return f"{self._prefix}_do_{name}"

    def size(self, size: NamedSize) -> str:
        """A size's macro."""
        return f"{self._prefix.upper()}_{size.macro}"

    def zeroed_outputs(self, function: ApiFunction) -> dict[str, str]:
        """The outputs that a wrapper zeroes on a failure, each with the statement that does so."""
        statements = {}
        for output in function.outputs if function.zeroes_on_failure and function.errors else ():
            name, size = output.name, output.size
            if isinstance(size, LengthParameter):  # it may be NULL if it is empty, which memset does not allow
                statements[name] = f"{self.symbol('wipe')}({name}, {size.name});"
            elif size:
                statements[name] = self.zeroing(name, self.size(size) if isinstance(size, NamedSize) else str(size))
        return statements

    def zeroing(self, output: str, size: str) -> str:
        """The statement that zeroes an output. A bundle that saves flash may then do without memset."""
        return (
            f"memset({output}, 0, {size});"
            if self._options.has("details")
            else f"{self.symbol('wipe')}({output}, {size});"
        )

    def status_macros(self) -> str:
        """The definitions of P_OK and the error codes."""
        upper = self._prefix.upper()
        errors = {f"#define {upper}_{code.macro} ({code.value})": text for code, text in ERROR_MEANINGS.items()}
        width = max(map(len, errors))
        lines = (f"{definition:{width}} /* {meaning} */" for definition, meaning in errors.items())
        return "\n".join([f"#define {upper}_{Status.OK.macro} {Status.OK.value}", *lines])

    def size_macros(self, topic: str) -> str:
        """The definitions of a topic's sizes."""
        sizes = (
            size for size, where in size_macros_for(self._spec, self._options.ops).items() if where is Topic[topic]
        )
        return "\n".join(f"#define {self.size(size)} {self.sizes[size]}" for size in sizes)

    def prototypes(self, topic: str) -> list[str]:
        """The declarations of the functions that the bundle has of a topic, each under its comment."""
        declarations = []
        for name, function in self.functions.items():
            if function.topic is Topic[topic]:
                attributes = [] if function.result is ResultKind.VOID else [f"{self._prefix.upper()}_WARN_UNUSED"]
                signature = self._signature(function, self.symbol(name), *attributes)
                declarations.append(f"{self._comment(function)}\n{signature};")
        return declarations

    def signature(self, name: str) -> str:
        """A function's plain signature, whether or not this bundle has the function."""
        return self._signature(self._row(name), self.symbol(name))

    def head(self, name: str) -> str:
        """The head of the definition that does a function's work: the inner one, if the function has a wrapper.

        The signature schemes call the hash's functions too, so those are defined even if they are not public.
        """
        function = self._row(name)
        if not _is_wrapped(function):
            return self.public_head(function)
        storage = [] if function.topic is Topic.HASH else ["static"]
        attribute = self._noinline_noclone if function.wipes else f"{self._prefix.upper()}_NOINLINE"
        return self._signature(function, self.inner_symbol(name), *storage, attribute)

    def public_head(self, function: ApiFunction) -> str:
        """The head of the definition that has a function's public name."""
        return self._signature(function, self.symbol(function.name), f"{self._prefix.upper()}_PUBLIC")

    def _row(self, name: str) -> ApiFunction:
        return next(function for function in FUNCTIONS if function.name == name and function.kind in self._kind)

    def _comment(self, function: ApiFunction) -> str:
        errors = [
            f"{{PU}}_{code.macro} if {condition}."
            for code, condition in function.errors.items()
            if code is not Status.HASH or self._options.external_hash
        ]
        notes = [note for kind, note in function.notes.items() if kind in self._kind]
        paragraphs = (each.format(P=self._prefix, PU=self._prefix.upper()) for each in (function.doc, *notes, *errors))
        width = _LINE - len("/*  */")
        lines = [line for each in paragraphs for line in textwrap.wrap(each, width, break_long_words=False)]
        return "/* " + "\n * ".join(lines) + " */"

    def _signature(self, function: ApiFunction, symbol: str, *specifiers: str) -> str:
        result = "void" if function.result is ResultKind.VOID else "int"
        parameters = ", ".join(map(self._parameter, function.parameters)) or "void"
        return break_signature(" ".join([*specifiers, result, f"{symbol}({parameters})"]))

    def _parameter(self, parameter: ApiParameter) -> str:
        ctype, name = parameter.ctype.format(P=self._prefix), parameter.name
        if not parameter.pointer:
            return f"{ctype}{name}" if ctype.endswith("*") else f"{ctype} {name}"
        if parameter.direction is Direction.IN:
            ctype = f"const {ctype}"
        if isinstance(parameter.size, NamedSize):
            return f"{ctype} {name}[{self.size(parameter.size)}]"
        return f"{ctype} *{name}"


def break_signature(signature: str) -> str:
    """Breaks a function's signature between its parameters, into lines that leave room for a semicolon."""
    first, *others = signature.split(", ")
    lines = [first]
    for parameter in others:
        lines[-1] += ","
        comma = 0 if parameter.endswith(")") else 1
        if len(lines[-1]) + 1 + len(parameter) + comma < _LINE:
            lines[-1] += f" {parameter}"
        else:
            lines.append(f"    {parameter}")
    return "\n".join(lines)


def _is_wrapped(function: ApiFunction) -> bool:
    return function.wipes or function.name in _WRAPPED_WITHOUT_WIPE
