"""The standard streams: progress, notices and tables."""

import contextlib
import io
import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence

from curvespec.spec import Spec


@contextlib.contextmanager
def safe_streams() -> Iterator[None]:
    """Within this, what goes to a closed stream is dropped, and a character that a stream cannot encode is escaped."""
    with contextlib.ExitStack() as stack:
        for stream, redirect in ((sys.stdout, contextlib.redirect_stdout), (sys.stderr, contextlib.redirect_stderr)):
            if stream is None or stream.closed:
                stack.enter_context(redirect(io.StringIO()))
            elif isinstance(stream, io.TextIOWrapper):
                stack.callback(_restore, stream, stream.errors)
                stream.reconfigure(errors="backslashreplace")
        yield


def _restore(stream: io.TextIOWrapper, errors: str | None) -> None:
    """Drops what cannot be written, on which the interpreter would fail again as it exits."""
    try:
        stream.flush()
    except OSError:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
    stream.reconfigure(errors=errors)


class Progress:
    """One line on standard error that each step overwrites. In a pipe it prints nothing."""

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self("")

    def __call__(self, step: str) -> None:
        if sys.stderr.isatty():
            width = max(shutil.get_terminal_size().columns, 20) - 1
            _tell(f"\r{step[:width]:{width}}\r")


def note(kind: str, text: object) -> None:
    """A warning, a notice or an error, on standard error."""
    with contextlib.suppress(OSError):  # the last flush reports it
        sys.stdout.flush()
    _tell(f"gen: {kind}: {text}\n")


def describe_prime(spec: Spec) -> str:
    """A prime that was mistyped or damaged in pasting shows by its size."""
    return f"{spec.prime.bit_length()}-bit prime {spec.prime:#x}"


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def print_table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Columns that hold numbers are aligned right. None is shown as a dash."""
    cells = [list(heading), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    numeric = [any(isinstance(row[at], int) for row in rows) for at in range(len(heading))]
    for row in cells:
        aligned = (
            cell.rjust(width) if right else cell.ljust(width) for cell, width, right in zip(row, widths, numeric)
        )
        print("  ".join(aligned).rstrip())


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _tell(text: str) -> None:
    """A message that cannot be shown must not stop the work, or change the exit status."""
    with contextlib.suppress(OSError):
        print(text, end="", file=sys.stderr, flush=True)


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
