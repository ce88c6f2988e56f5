"""The options of one job, as text. The command line and gen.yaml share this table."""

import argparse
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from curvesmith.errors import UsageError
from curvesmith.options import CHOICES, OPS
from curvesmith.targets.catalog import ISAS, in_words
from curvesmith.targets.isa import Isa
from curvespec.layouts import ADAPTERS

FLAGS = ("fpu",)
LISTS = ("ops", "reserve", "adapter")


def _titles_with(option: str) -> str:
    return in_words([isa.title for isa in ISAS.values() if option in isa.options], "and")


def _limb_choices(isa: Isa) -> str:
    widths = [f"{width} (default)" if width == isa.default_part.limb_bits else width for width in isa.limb_widths]
    return f"for --isa {isa.name}: {in_words(widths, 'or')}"


# Long name: what to call the value, and its help.
OPTIONS = {
    "curve": ("NAME", "a shipped curve or field (see `gen list`)"),
    "spec": ("FILE", "your own curve or prime: YAML, std-curves JSON, or EC parameters as PEM, DER or text"),
    "prime": ("NUMBER", 'a field only, such as "2^130 - 5"'),
    "isa": ("ISA", ", ".join(ISAS)),
    "cpu": ("PART", "a part or core, which implies the ISA (see `gen list`)"),
    "limb-bits": ("BITS", "; ".join(_limb_choices(isa) for isa in ISAS.values() if isa.limb_widths)),
    "out": ("DIR", "default: generated/CURVE-CPU"),
    "prefix": ("P", "of every file, symbol and macro; default: the spec's name"),
    "ops": ("LIST", f"some of {', '.join(OPS)}; all; default. `gen list --json` gives each curve's default"),
    **{name: ("NAME", f"{values[0]} (default), {', '.join(values[1:])}") for name, values in CHOICES.items()},
    "adapter": ("LIST", f"also write the files that plug the bundle into some of {', '.join(ADAPTERS)}"),
    "fpu": ("", f"{_titles_with('fpu')}: allow FPU registers as spill space"),
    "reserve": ("REG", f"{_titles_with('reserve')}: never touch this register, such as r9"),
    "hook": ("NAME", "call void NAME(void) during long operations, to feed a watchdog"),
    "external-hash": ("HEADER", "use your own hash, declared in this header"),
    "max-flash": ("BYTES", "such as 8192 or 8K: fail if the bundle takes more flash; --opt fit chooses within it"),
    "max-stack": ("BYTES", "likewise, for the stack of any function"),
}


@dataclass(frozen=True)
class Settings:
    """Values by long name, with lists joined by commas. Paths are relative to `base`.

    `file`, `line` and `lines` say where in a gen.yaml the job and each of its keys are, for error messages.
    """

    values: dict[str, str]
    base: Path = Path()
    file: str = ""
    line: int = 0
    lines: dict[str, int] = field(default_factory=dict)

    @contextlib.contextmanager
    def blame(self, *names: str) -> Iterator[None]:
        """If a UsageError names no file, give it the line of the first of these options that is set."""
        try:
            yield
        except UsageError as error:
            if not error.file:
                error.file = self.file
                error.line = next((self.lines[name] for name in names if name in self.lines), self.line)
            raise


def add_job_options(parser: argparse.ArgumentParser, without: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("target")
    for name, (metavar, text) in OPTIONS.items():
        if name in without:
            continue
        if name in FLAGS:
            group.add_argument(f"--{name}", dest=name, action="append_const", const="true", help=text)
        else:
            group.add_argument(f"--{name}", dest=name, action="append", metavar=metavar, help=text)


def settings_from(arguments: argparse.Namespace) -> Settings:
    """A list option may be repeated; for any other, two different values are a mistake."""
    values = {}
    for name in OPTIONS:
        given = list(dict.fromkeys(getattr(arguments, name, None) or ()))
        if len(given) > 1 and name not in LISTS:
            raise UsageError(f"--{name} is given twice", "give it once; for several targets, write a gen.yaml")
        if given:
            values[name] = ",".join(given)
    return Settings(values)
