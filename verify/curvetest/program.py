"""Builds C and assembly for a board once, then calls its functions from Python."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import TracebackType

from curvetest import bounds
from curvetest.calls import Argument, ByteArray, FunctionPointer, Result, Rng, SecretWord
from curvetest.errors import MissingTool
from curvetest.families import board_for
from curvetest.family import Board
from curvetest.image import Image
from curvetest.simulator import CallRequest, Simulator, SimulatorKind, SimulatorSettings
from curvetest.toolchain import Toolchain
from curvetest.tools import NATIVE, RunFailure, runs_elf

_SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g")
_GUARD = 0x5C  # fills the gaps between buffers
_RNG = "curveproof_rng"


def build(
    sources: Path | Iterable[Path],
    cpu: str,
    *,
    cc: str | None = None,
    cflags: Sequence[str] | None = None,
    hook: str | None = None,
    interrupts: bool = False,
    sanitize: bool = False,
    simulator: str | None = None,
    timed: bool = True,
    keep: Sequence[str] = (),
    c_flags: Sequence[str] = (),
) -> "BuiltProgram":
    """Compile a folder's .c and .S files, or the files listed, for `cpu`.

    `cflags` replace -O2, and `c_flags` are added for C files alone. `hook` names a `void f(void)` to supply.
    `interrupts` disturbs every call as an interrupt handler would, where the simulator can. `sanitize` adds ASan and
    UBSan, on the host. Without `timed`, a simulator may skip its cycle model. `keep` names functions that link-time
    optimisation must not drop.
    """
    board = board_for(cpu)
    kind = _choose_simulator(board, simulator)
    if interrupts and (not kind.interrupts or board.why_no_interrupts):
        raise MissingTool(f"{kind.name} cannot interrupt {board.part}")
    files = sorted([*sources.glob("*.c"), *sources.glob("*.S")]) if isinstance(sources, Path) else list(sources)
    flags = [*(["-O2"] if cflags is None else cflags), *(_SANITIZERS if sanitize else ())]
    scratch = tempfile.TemporaryDirectory(prefix="curveproof-")
    try:
        toolchain = Toolchain(board, Path(scratch.name), cc, flags)
        objects = toolchain.compile(files, c_flags)
        return BuiltProgram(scratch, toolchain, objects, kind, hook, interrupts, timed, keep)
    except BaseException:
        scratch.cleanup()
        raise


def _choose_simulator(board: Board, name: str | None) -> SimulatorKind:
    if board.family.native and not runs_elf():
        raise MissingTool(
            "running code on this machine needs Linux\n"
            "  fix: use WSL or a container; or for portable C, name a simulated part, as in --cpu cortex-m4"
        )
    if not name:
        return next(kind for kind in board.simulators if runs_elf() or not kind.needs_linux)
    if kind := board.simulator(name):
        return kind
    known = ", ".join(kind.name for kind in board.simulators)
    raise MissingTool(f"{name} cannot run {board.part}; choose from {known}")


class BuiltProgram:
    """Compiled code on a simulator. Use `build` to get one, and `with` or `close` to free it.

    All the code is linked into one image. Where that outgrows the part's flash, each function gets its own.
    `limit` gives the cycles after which a function counts as hung, from its name and the bytes of its buffers.
    """

    def __init__(
        self,
        scratch: "tempfile.TemporaryDirectory[str]",
        toolchain: Toolchain,
        objects: list[Path],
        simulator: SimulatorKind,
        hook: str | None,
        interrupts: bool,
        timed: bool,
        keep: Sequence[str],
    ) -> None:
        self.board: Board = toolchain.board
        self.toolchain, self.simulator = toolchain, simulator
        self.limit: Callable[[str, int], int] = lambda _function, _size: bounds.UNKNOWN_CODE
        self._scratch, self._hook, self._interrupts, self._timed = scratch, hook, interrupts, timed
        hook_flags = [f"-DHOOK={hook}"] if hook else []
        callbacks = toolchain.harness(NATIVE / "callbacks.c", *self.board.callback_flags, *hook_flags)
        self._objects = [*objects, callbacks, *toolchain.runtime()]
        self._start_up = self._compile_start_up()
        self._loaded: dict[Image, Simulator] = {}
        self._images: dict[str, Image] = {}
        self._whole: Image | None = None
        try:
            self._whole = self._link(keep, collect=False)
        except RunFailure as failure:
            if not any(sign in str(failure) for sign in ("overflowed", "will not fit", "not within region")):
                raise

    def __enter__(self) -> "BuiltProgram":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        while self._loaded:
            self._loaded.popitem()[1].close()
        self._scratch.cleanup()

    def image(self, function: str) -> Image:
        """The image in which `function` runs."""
        if self._whole and function in self._whole.symbols:
            return self._whole
        if function not in self._images:
            self._images[function] = self._link([function], collect=True)
        if function not in self._images[function].symbols:
            raise RunFailure(f"there is no function {function}")
        return self._images[function]

    def flash(self, *functions: str) -> int:
        """Bytes of code and constants that these functions reach, library routines included (on the host, no libc)."""
        return self.alone(*functions).flash

    def alone(self, *functions: str) -> Image:
        """An image of only what these functions reach."""
        image = self.toolchain.link(self._objects, functions, collect=True, alone=True)
        for function in functions:
            if function not in image.symbols:
                raise RunFailure(f"there is no function {function}")
        return image

    def call(
        self,
        function: str,
        *arguments: Argument,
        trace: bool = False,
        profile: bool = False,
        registers: bool = False,
        repeat: int = 1,
    ) -> Result:
        """Call `function`. On the host, `repeat` calls it that often, for `nanoseconds`."""
        image = self.image(function)
        if image not in self._loaded:
            self._loaded[image] = self._load(image)
        simulator = self._loaded[image]
        layout = _Layout(self.board.family.word_bytes, simulator, image, arguments)
        memory, entry = bytes(layout.memory), image.symbols[function]
        limit = self.limit(function, len(memory))
        request = CallRequest(
            entry, layout.words, memory, layout.spans, layout.secret_words, trace, profile, repeat, limit, registers
        )
        try:
            result, after = simulator.run(request)
        except BaseException as error:
            self._loaded.pop(image).close()  # the next call starts afresh
            if isinstance(error, RunFailure):
                raise type(error)(f"{function}: {error}") from None
            raise
        layout.read_back(function, after, result)
        sign = 1 << (self.board.family.int_bits - 1)
        result.value = (result.word & (sign - 1)) - (result.word & sign)
        return result

    def _compile_start_up(self) -> list[Path]:
        if self.simulator.start_up is None:
            return []
        interrupt_flags = ["-DINTERRUPTS"] if self._interrupts else []
        return [self.toolchain.harness(self.simulator.start_up, *self.simulator.start_up_flags, *interrupt_flags)]

    def _link(self, keep: Sequence[str], collect: bool) -> Image:
        return self.toolchain.link([*self._objects, *self._start_up], [*keep, _RNG], collect=collect)

    def _load(self, image: Image) -> Simulator:
        settings = SimulatorSettings(image.symbols.get(self._hook or ""), self._interrupts, self._timed)
        return self.board.load(self.simulator, image, settings)


class _Layout:
    """The arguments of one call as register words and an arena, with guard bytes round each buffer."""

    def __init__(self, word_bytes: int, simulator: Simulator, image: Image, arguments: Sequence[Argument]) -> None:
        self._alignment, self._guard = max(4, word_bytes), 2 * word_bytes
        self.memory = bytearray()
        self.words: list[int] = []
        self.spans: list[tuple[int, int, bool]] = []
        self.secret_words = 0
        self._offsets: dict[ByteArray, int] = {}
        self._buffers: list[ByteArray] = []
        self._tape: ByteArray | None = None
        for argument in arguments:
            if isinstance(argument, bytes):
                argument = ByteArray(argument, writable=False)
            if isinstance(argument, ByteArray):
                self._buffers.append(argument)
                self.words.append(simulator.arena + self._place(argument))
            elif isinstance(argument, Rng):
                self._tape = ByteArray(bytes(2) + len(argument.tape).to_bytes(2, "little") + argument.tape)
                offset = self._place(self._tape)
                self.spans.append((offset + 4, len(argument.tape), True))
                self.words += [simulator.pointer(image.symbols[_RNG]), simulator.arena + offset]
            elif isinstance(argument, FunctionPointer):
                self.words.append(simulator.pointer(image.symbols[argument.symbol]))
            else:
                if isinstance(argument, SecretWord):
                    self.secret_words |= 1 << len(self.words)
                    argument = argument.value
                self.words.append((argument or 0) % (1 << 8 * word_bytes))
        self._pad(0)

    def _pad(self, skew: int) -> None:
        size = self._guard + -(len(self.memory) + self._guard) % self._alignment + skew
        self.memory += bytes([_GUARD]) * size

    def _place(self, buffer: ByteArray) -> int:
        if buffer not in self._offsets:
            self._pad(buffer.skew)
            self._offsets[buffer] = len(self.memory)
            self.spans.append((len(self.memory), len(buffer.data), buffer.secret))
            self.memory += buffer.data
        return self._offsets[buffer]

    def read_back(self, function: str, after: bytes, result: Result) -> None:
        """Fill in the result's buffers, having checked that nothing else changed."""
        contents = {buffer: after[at : at + len(buffer.data)] for buffer, at in self._offsets.items()}
        for buffer, at in self._offsets.items():
            if buffer.writable:
                self.memory[at : at + len(buffer.data)] = contents[buffer]
        if self.memory != after:
            changed = next(index for index, pair in enumerate(zip(self.memory, after)) if pair[0] != pair[1])
            raise RunFailure(f"{function}: {self._blame(changed)}")
        result.buffers = [contents[buffer] for buffer in self._buffers]
        if self._tape:
            result.drawn = int.from_bytes(contents[self._tape][:2], "little")

    def _blame(self, changed: int) -> str:
        def distance(buffer: ByteArray) -> int:
            return max(self._offsets[buffer] - changed, changed - self._offsets[buffer] - len(buffer.data) + 1, 0)

        if not self._buffers:
            return "wrote to memory that is not its own"
        nearest = min(self._buffers, key=distance)
        where = f"byte {changed - self._offsets[nearest]} of buffer {self._buffers.index(nearest) + 1}"
        return f"wrote {where}, which " + (f"has {len(nearest.data)} bytes" if distance(nearest) else "is an input")
