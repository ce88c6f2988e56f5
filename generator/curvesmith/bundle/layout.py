"""A builder's pieces, wrapped into whole files and laid out in the folder."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from curveproof.c.lexer import lex
from curvesmith.bundle.collisions import collisions
from curvesmith.errors import UsageError
from curvesmith.integration.rust import crate_files
from curvesmith.source.builder import BundleBuilder
from curvespec.record import Request, digest

_HEADERS = {".h": "main.h.j2", "_point.h": "point.h.j2", "_field.h": "field.h.j2", "_internal.h": "internal.h.j2"}
# How a comment starts, by a file's suffix, where that is not with #. The last two get no banner.
_COMMENTS = {**dict.fromkeys((".c", ".h", ".S", ".ino"), "/*"), ".rs": "//", ".json": "", ".properties": ""}
_NOT_CODE = re.compile(r'/\*.*?\*/|"[^"\n]*"|#include[^\n]*', re.DOTALL)  # in an adapter, which the lexer cannot read
_USES_OF_HOOK = 2  # its prototype, and the macro P_HOOK


def sources_of(builder: BundleBuilder, request: Request) -> dict[str, str]:
    """The C and assembly that the verifier reads, by file name, without banners."""
    return {builder.options.prefix + name: text for name, text in sorted(_sources(builder, request).items())}


def lay_out(builder: BundleBuilder, request: Request, adapter_files: Mapping[str, str]) -> dict[str, str]:
    """Every file but the record, by its path in the folder."""
    prefix, layout, sources = builder.options.prefix, builder.options.layout, sources_of(builder, request)
    _check_hook(builder, sources, adapter_files)
    if (header := builder.options.external_hash) in {*sources, *adapter_files}:
        raise UsageError(f"--external-hash {header} is a file of the bundle itself", "give your header another name")
    builder.warnings += collisions(builder.options, sources)
    compiled = [name for name in (*sources, *adapter_files) if name.endswith((".c", ".S"))]

    def render(template: str, **values: object) -> str:
        return builder.render(template, request=request, compiled=compiled, **values)

    def with_banners(files: Mapping[str, str]) -> dict[str, str]:
        styles = {path: _COMMENTS.get(PurePosixPath(path).suffix, "#") for path in files}
        banners = {style: render("bundle/banner.j2", style=style) + "\n" if style else "" for style in styles.values()}
        return {path: banners[styles[path]] + text for path, text in files.items()}

    sources = with_banners({**sources, **adapter_files})
    if layout == "flat":
        summary = digest("".join(sources.values())).removeprefix("sha256:")[:32]
        drop_ins = {f"{prefix}.{kind}": render(f"bundle/drop-in.{kind}.j2", digest=summary) for kind in ("cmake", "mk")}
        return sources | with_banners(drop_ins)
    if layout == "arduino":
        others = {
            "library.properties": render("bundle/library.properties.j2"),
            f"examples/{prefix}_example/{prefix}_example.ino": render("bundle/example.ino.j2"),
        }
    elif layout == "zephyr":
        others = {f"zephyr/{name}": render(f"zephyr/{name}.j2") for name in ("module.yml", "Kconfig", "CMakeLists.txt")}
    else:
        others = crate_files(builder, compiled, request.version)
    return {f"src/{name}": text for name, text in sources.items()} | with_banners(others)


def _sources(builder: BundleBuilder, request: Request) -> dict[str, str]:
    """C and assembly without banners, by file names that lack the prefix."""
    sources = dict(builder.kernels.files())
    bodies = dict(builder.sources)
    bodies["_cpu.c"] = [builder.render(builder.options.target.template("cpu.c.j2"))]
    bodies["_wipe.c"] = [builder.render("bundle/wipe.c.j2")]
    for name, pieces in bodies.items():
        include = f'#include "{builder.options.prefix}_internal.h"' if name.endswith(".c") else ""
        sources[name] = _join([include, *pieces]) + "\n"
    for name, template in _HEADERS.items():
        pieces = builder.declarations[name]
        if name == "_internal.h":
            pieces = [builder.kernels.prototypes(), *pieces]
        sources[name] = builder.render(f"bundle/{template}", body=_join(pieces), version=request.version)
    return sources


def _join(pieces: list[str]) -> str:
    return "\n\n".join(piece.strip("\n") for piece in pieces if piece.strip())


def _check_hook(builder: BundleBuilder, sources: Mapping[str, str], adapter_files: Mapping[str, str]) -> None:
    """A function of the bundle with the hook's name would clash with it, and a local variable would hide it."""
    hook = builder.options.hook
    if hook is None:
        return
    lines = (line for name, text in sources.items() if not name.endswith(".S") for line in lex(text))
    uses = sum(line.tokens.count(hook) for line in lines if line.directive != "#include")
    adapters = (_NOT_CODE.sub("", text) for name, text in adapter_files.items() if name.endswith((".c", ".h")))
    if uses > _USES_OF_HOOK or any(re.search(rf"\b{hook}\b(?!\(\);)", code) for code in adapters):  # they may call it
        raise UsageError(f"--hook {hook} is a name that the bundle already uses", "choose another name")
