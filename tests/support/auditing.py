"""Links a bundle as firmware is linked, perhaps after an edit, and audits the image."""

import re
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from curveproof.audit.check import audit
from curveproof.folder import read_bundle
from curveproof.machine.elf import LinkedImage
from curveproof.verify import verify
from curvespec.api import public_functions
from curvetest.families import board_for
from curvetest.toolchain import Toolchain
from support.images import sources_of

CLANG = "clang-19"
# By the part: what to generate for it.
PARTS = {
    "cortex-m4": ("--cpu", "cortex-m4"),
    "atmega2560": ("--cpu", "atmega2560"),
    "msp430f1611": ("--cpu", "msp430f1611"),
    "cortex-m0plus": ("--cpu", "cortex-m0plus"),
    "cortex-m3": ("--cpu", "cortex-m3"),
    "rv32imc": ("--cpu", "rv32imc"),
    "aarch64": ("--isa", "aarch64"),
    "atmega4809": ("--cpu", "atmega4809"),
    "msp430fr5994": ("--cpu", "msp430fr5994"),
    "host": ("--isa", "x86-64"),
}
_KEPT = TemporaryDirectory()
_OBJECTS = {}


def each_part(*only_when_long):
    return [pytest.param(cpu, marks=[pytest.mark.long] * (cpu in only_when_long)) for cpu in PARTS]


def linked(folder, cpu, work, *flags, cc=None, edits=(), keep=None, more=""):
    """An edit is a file, a pattern and its replacement. `more` is C to link with the bundle."""
    sources = shutil.copytree(folder, work / "sources")
    for file, pattern, new in edits:
        text, count = re.subn(pattern, new, (sources / file).read_text(), count=1)
        assert count, pattern
        (sources / file).write_text(text)
    main = "int main(void) { return 0; }\n" if cpu == "host" and "main(" not in more else ""
    (sources / "more.c").write_text(f"{more}\n{main}extern int unused;\n")
    toolchain = Toolchain(board_for(cpu), work, cc, ["-g", *(flags or ["-O2"])])
    objects = [*_compiled(toolchain, sources), *toolchain.runtime()]
    return toolchain.link(
        objects, keep or public_functions(read_bundle(folder)), collect=True, alone=cpu != "host"
    ).path


def _compiled(toolchain, folder):
    """The objects of a folder. A source is compiled again only if it, a header, the part or the command differs."""
    if any(flag.startswith(("-flto", "-I", "-i")) for flag in toolchain.cflags):  # these bring in other files
        return toolchain.compile(sources_of(folder))
    headers = tuple((path.name, path.read_bytes()) for path in sorted(folder.glob("*.h")))
    objects = []
    for source in sources_of(folder):
        key = toolchain.board.part, str(toolchain), headers, source.name, source.read_bytes()
        if key not in _OBJECTS:
            (made,) = toolchain.compile([source])
            _OBJECTS[key] = shutil.copy(made, Path(_KEPT.name, f"{len(_OBJECTS)}-{source.stem}.o"))
        objects.append(_OBJECTS[key])
    return objects


@cache
def context_of(folder):
    return verify(read_bundle(folder), try_all=False).context


def audited(folder, elf, only=None, results=False):
    return audit(read_bundle(folder), LinkedImage(elf), only=only, context=context_of(folder) if results else None)
