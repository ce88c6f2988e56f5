"""A bundle, built and ready to be called by the names of its C API."""

import os
import re
import tempfile
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from curvespec.api import functions_of, sizes_of
from curvespec.api_types import NamedSize
from curvespec.bundle import Bundle
from curvespec.status import Status
from curvetest import bounds
from curvetest.api import struct_names, uses_hash
from curvetest.calls import Argument, ByteArray, Out, Result
from curvetest.errors import MissingTool
from curvetest.families import board_for, is_portable
from curvetest.program import build
from curvetest.reference.groups import ByteGroup, group_of
from curvetest.reference.status import Rejected
from curvetest.tools import NATIVE, Hang, RunFailure

_EXTRA_SOURCE = re.compile(r"[^-].*\.[cS]")


class Mismatch(Exception):
    """The code under test did not do what the model does."""


class Subject:
    """A bundle under test, built for one CPU and loaded into a simulator.

    `cflags` follow the default flags, and may name more .c and .S files, such as the user's hash. Without `cpu`, a
    -mmcu or -mcpu among them chooses the part. `harness` has more sources to build with the bundle.
    """

    def __init__(
        self,
        bundle: Bundle,
        cpu: str | None = None,
        cc: str | None = None,
        cflags: Sequence[str] | None = None,
        *,
        simulator: str | None = None,
        interrupts: bool = False,
        sanitize: bool = False,
        timed: bool = False,
        harness: Sequence[Path] = (),
        keep: Sequence[str] = (),  # symbols to keep in the link, besides the public functions
    ) -> None:
        self.bundle, self.spec = bundle, bundle.spec
        self.portable = is_portable(bundle.isa)
        parts = [flag for flag in cflags or () if flag.startswith(("-mmcu=", "-mcpu="))]
        self.cpu = cpu or (parts[-1].partition("=")[2] if parts else bundle.cpu)
        self.cc, self.cflags = cc, [flag for flag in cflags or () if flag not in parts]
        self.functions = {function.name: function for function in functions_of(bundle)}  # by name, without the prefix
        hook = bundle.options.get("hook")
        self.hook = hook if isinstance(hook, str) else None
        extra = [flag for flag in self.cflags if _EXTRA_SOURCE.fullmatch(flag)]
        flags = [*self._default_flags(), *(flag for flag in self.cflags if flag not in extra)]
        self.stand_in_hash = bool(bundle.options.get("external-hash")) and not (
            extra or any(flag.startswith("-I") for flag in self.cflags)
        )
        board = board_for(self.cpu)
        kind = board.simulator(simulator) if simulator else None
        tracks_secrets = kind is not None and kind.tracks_secrets
        declassify = f"-D{bundle.prefix.upper()}_DECLASSIFY=VALGRIND_MAKE_MEM_DEFINED"
        valgrind_flags = ["-include", "valgrind/memcheck.h", declassify] if tracks_secrets else []
        with tempfile.TemporaryDirectory(prefix="curveproof-") as folder:
            try:
                self.program = build(
                    [*self._write(Path(folder)), *map(Path, extra), *harness],
                    self.cpu,
                    cc=cc,
                    cflags=flags,
                    hook=self.hook,
                    interrupts=interrupts,
                    sanitize=sanitize,
                    simulator=simulator,
                    timed=timed,
                    keep=[*map(self.symbol, self.functions), *keep],
                    c_flags=[f"-I{folder}", *valgrind_flags],
                )
            except RunFailure as failure:
                raise RunFailure(str(failure).replace(f"{folder}{os.sep}", "")) from None
        self.program.limit = self._limit
        self.hang: Hang | None = None  # once a call has hung, no other is made
        self._sizes: dict[str, int] = {}
        complaint = board.family.unsupported_cpu.get(bundle.isa)
        if complaint and not tracks_secrets and not self.call("cpu_supported").value:  # Valgrind hides CPU features
            self.program.close()
            raise MissingTool(complaint)

    def __enter__(self) -> "Subject":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.program.close()

    def rebuilt(self, *, simulator: str | None = None, interrupts: bool = False, sanitize: bool = False) -> "Subject":
        """The same bundle, compiler and flags, run another way."""
        return Subject(
            self.bundle, self.cpu, self.cc, self.cflags, simulator=simulator, interrupts=interrupts, sanitize=sanitize
        )

    @property
    def testable(self) -> list[str]:
        """The functions whose results can be right: with a stand-in for the user's hash, those that hash nothing."""
        return [name for name, function in self.functions.items() if not (self.stand_in_hash and uses_hash(function))]

    @cached_property
    def group(self) -> ByteGroup:
        return group_of(self.spec)

    @property
    def montgomery(self) -> bool:
        return self.group.curve.model == "montgomery"

    @cached_property
    def sizes(self) -> dict[NamedSize, int]:
        return sizes_of(self.spec)

    @property
    def key_bytes(self) -> tuple[int, int]:
        """The sizes of a private key and of a public key."""
        return self.sizes[NamedSize.PRIVATE_KEY], self.sizes[NamedSize.PUBLIC_KEY]

    def platform(self) -> str:
        """What built the code and what runs it, in a sentence."""
        board, simulator = self.program.board, self.program.simulator
        where = simulator.description or simulator.name
        caveat = f" ({board.caveat})" if board.caveat else ""
        return f"built for {board.part} by `{self.program.toolchain}`, run on {where}{caveat}"

    def symbol(self, name: str) -> str:
        return f"{self.bundle.prefix}_{name}"

    def sizeof(self, struct: str) -> int:
        """The size of P_`struct` under this compiler."""
        if struct not in self._sizes:
            self._sizes[struct] = self.program.call(f"curveproof_sizeof_{struct}").value
        return self._sizes[struct]

    def length(self, value: int) -> ByteArray:
        """A `size_t` to pass by pointer."""
        return ByteArray(value.to_bytes(self.program.board.family.word_bytes, "little"))

    def call(self, name: str, *arguments: Argument, profile: bool = False) -> Result:
        """Call P_`name`, with its `bytes` arguments at odd alignments. Structs must come as ByteArrays."""
        skew = _skew(arguments)
        skewed = [ByteArray(each, skew, writable=False) if isinstance(each, bytes) else each for each in arguments]
        if self.hang:
            raise self.hang
        try:
            return self.program.call(self.symbol(name), *skewed, profile=profile)
        except Hang as hang:
            self.hang = Hang(f"{hang}\nin {self.describe(name, arguments)}")
            raise self.hang from None
        except RunFailure as failure:
            raise RunFailure(f"{failure}\nin {self.describe(name, arguments)}") from None

    def agree(self, name: str, size: int, inputs: Sequence[Argument], model: Callable[[], bytes | None]) -> Result:
        """P_`name`(out, *inputs) must give the model's `size` bytes, or its error and zeros. Size 0 means no `out`."""
        status, wanted = outcome(model, size)
        arguments = [*([Out(size, _skew(inputs))] if size else []), *inputs]
        result = self.call(name, *arguments)
        self.expect(name, arguments, status_name(result.value), status.name)
        if size:
            self.expect(name, arguments, result.out, wanted)
        return result

    def expect(self, name: str, arguments: Sequence[Argument], got: object, wanted: object) -> None:
        if got != wanted:
            raise Mismatch(f"{self.describe(name, arguments)}\ngave   {_show(got)}\nwanted {_show(wanted)}")

    def describe(self, name: str, arguments: Sequence[Argument]) -> str:
        return f"{self.symbol(name)}({', '.join(map(_show, arguments))})"

    def _limit(self, function: str, size: int) -> int:
        name = function.removeprefix(self.symbol(""))
        if name not in self.functions:
            return bounds.UNKNOWN_CODE
        return bounds.most_cycles(self.bundle, self.program.board.family, self.functions[name], size)

    def _default_flags(self) -> list[str]:
        options, board = self.bundle.options, board_for(self.cpu)
        if not self.portable and board.family is not board_for(self.bundle.cpu).family:
            raise MissingTool(f"a bundle for {self.bundle.isa} cannot run on {self.cpu}; leave out --cpu")
        flags = ["-Os" if options.get("opt") in ("size", "fit") else "-O2"]
        if options.get("fpu"):
            flags += board.fpu_flags
        return flags

    def _write(self, folder: Path) -> list[Path]:
        """Write the bundle's files, and one that tells the sizes of its structs; return those to compile."""
        prefix = self.bundle.prefix
        headers = [f"{prefix}{part}.h" for part in ("", "_field") if f"{prefix}{part}.h" in self.bundle.files]
        lines = [f'#include "{header}"' for header in headers]
        for struct in struct_names(self.functions.values()):
            head = f"int curveproof_sizeof_{struct}(void)"
            lines.append(f"{head};\n{head} {{ return (int)sizeof({prefix}_{struct}); }}")
        files = {**self.bundle.files, "curveproof-sizes.c": "\n".join([*lines, ""])}
        if self.stand_in_hash:
            header = self.bundle.options["external-hash"]
            files["curveproof-hash.h"] = (
                (NATIVE / "stand_in_hash.h").read_text(encoding="utf-8").replace("PREFIX", prefix)
            )
            size = self.sizes[NamedSize.HASH]
            files["curveproof-hash.c"] = f'#define STAND_IN_BYTES {size}\n#include "curveproof-hash.h"\n'
            # The stand-in cannot give the known answer, so the bundle's test of its hash compares a digest with itself.
            edits = {f'include "{header}"': 'include "curveproof-hash.h"', f"{prefix}_load_hash_answer(ctx.last);": ""}
            for old, new in edits.items():
                files = {name: text.replace(old, new) for name, text in files.items()}
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        return [folder / name for name in sorted(files) if name.endswith((".c", ".S"))]


def outcome(model: Callable[[], bytes | None], size: int) -> tuple[Status, bytes]:
    """The status and the output that the C function must give."""
    try:
        return Status.OK, model() or b""
    except Rejected as rejected:
        return rejected.status, bytes(size)


def succeeds(model: Callable[..., object], *arguments: object) -> bool:
    """Whether the model accepts these arguments."""
    try:
        model(*arguments)
    except Rejected:
        return False
    return True


def status_name(code: int) -> str:
    return next((status.name for status in Status if status == code), str(code))


def _skew(arguments: Sequence[Argument]) -> int:
    """An alignment that varies with the inputs, and is the same when a case is run again."""
    return zlib.crc32(b"".join(each for each in arguments if isinstance(each, bytes))) % 8


def _show(value: object) -> str:
    if isinstance(value, Out):
        return "out"
    if isinstance(value, ByteArray):
        value = value.data
    return "NULL" if value is None else (value.hex() or '""') if isinstance(value, bytes) else str(value)
