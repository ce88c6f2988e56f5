"""The C that is written once all the rest is there: internal prototypes, and the public functions' wrappers."""

from collections.abc import Mapping
from dataclasses import dataclass

from pycparser import c_ast
from pycparser.c_generator import CGenerator

from curvesmith.bundle.outline import Outline
from curvesmith.bundle.stack import Stack, builds
from curvesmith.source.api import Wrapper, break_signature
from curvesmith.source.builder import BundleBuilder
from curvespec.api_types import ResultKind, Topic

_PUBLIC_HEADERS = (".h", "_field.h", "_point.h")


@dataclass(frozen=True)
class Completion:
    """`stack` has each public function's in the usual build, which calls the kernels `wipes`."""

    outline: Outline
    stack: dict[str, int]
    wipes: list[str]


def complete(builder: BundleBuilder, files: Mapping[str, str]) -> Completion:
    """Add to the builder what its `files` still lack."""
    api, prefix = builder.api, builder.options.prefix
    outline = _outline(builder, files)
    undeclared = (function for name, function in outline.external.items() if name not in outline.prototypes)
    builder.declare("_internal.h", "".join(_prototype(function.declaration) for function in undeclared))

    vectors = builder.kernels.vector_wipes() if any(function.wipes for function in api.functions.values()) else []
    if vectors:
        builder.declare(
            "_internal.h", builder.render(builder.options.target.template("wipe_vectors.h.j2"), wipes=dict(vectors))
        )

    stacks = {build.condition: Stack(builder, outline, build) for build in builds(builder.options.target, prefix)}
    wiping = (public for public, wrapper in api.wrappers.items() if wrapper.function.wipes)
    wipes = [builder.kernels.need("wipe_stack", stacks[""].wipe(public)) for public in wiping]
    wipes += [symbol for _, symbol in vectors if builder.options.fpu]  # the usual build is otherwise soft-float
    wrapped = {wrapper.inner: symbol for symbol, wrapper in api.wrappers.items()}
    for file, name in outline.functions:
        if symbol := wrapped.pop(name, None):
            wrapper = api.wrappers[symbol]
            depths = {condition: stack.wipe(symbol) for condition, stack in stacks.items() if wrapper.function.wipes}
            builder.define(file, _wrapper(builder, wrapper, depths, bool(vectors)))
    assert not wrapped, f"no template defines {', '.join(wrapped)}"

    symbols = (api.symbol(name) for name, function in api.functions.items() if function.topic is not Topic.CPU)
    return Completion(outline, {symbol: stacks[""].depth(symbol) for symbol in symbols}, wipes)


def _outline(builder: BundleBuilder, files: Mapping[str, str]) -> Outline:
    prefix = builder.options.prefix
    texts = {name.removeprefix(prefix): text for name, text in files.items()}
    headers = "".join(texts[name] for name in (*_PUBLIC_HEADERS, "_internal.h"))
    sources = {name: texts[name] for name in (*builder.sources, "_wipe.c") if name.endswith(".c")}
    return Outline(prefix, headers, sources, builder.foreign_types)


def _wrapper(builder: BundleBuilder, wrapper: Wrapper, depths: Mapping[str, int], vectors: bool) -> str:
    """`depths` has the bytes of stack to wipe in each kind of build, by the C condition that is true in it."""
    function = wrapper.function
    return builder.render(
        "bundle/wrapper.c.j2",
        head=builder.api.public_head(function),
        returns=function.result is ResultKind.STATUS,
        call=f"{wrapper.inner}({', '.join(parameter.name for parameter in function.parameters)})",
        outputs=builder.api.zeroed_outputs(function),
        vectors=vectors,
        wipes={condition: builder.kernels.need("wipe_stack", depth) for condition, depth in depths.items()},
    )


def _prototype(declaration: c_ast.Decl) -> str:
    """The prototype that goes with a definition, without its attributes."""
    plain = c_ast.Decl(declaration.name, [], [], [], [], declaration.type, None, None)
    return f"{break_signature(CGenerator().visit(plain))};\n"
