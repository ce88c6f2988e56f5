"""`make benchmark`: the time and memory that `gen` itself takes, each run in a process of its own, beside its limit."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from benchmarks import page, store
from benchmarks.cases import headlines
from curveproof.folder import read_bundle
from curvespec.api import public_functions
from curvespec.bundle import Bundle
from curvetest.families import board_for
from curvetest.subject import Subject
from curvetest.toolchain import Toolchain
from curvetest.workloads import Workloads

Figure = dict[str, Any]

# Primes of no special form.
GROWTH_PRIMES = {128: "2*3^80 + 217", 256: "3^161 + 304", 512: "3^323 + 202", 1024: "3^646 + 314"}
_IMAGE_CPUS = {"avr": "--cpu atmega2560", "msp430": "--cpu msp430f1611", "m4": "--cpu cortex-m4", "x86": "--isa x86-64"}
_IMAGE_CPUS |= {"m0": "--cpu cortex-m0plus", "m3": "--cpu cortex-m3", "rv32": "--cpu rv32imc", "a64": "--isa aarch64"}
_BUDGETS = {"avr": 32, "msp430": 24, "m0": 20, "m3": 20, "m4": 16, "rv32": 20}  # KB, each midway along its curve
_FITS = {name: f"{_IMAGE_CPUS[name]} --opt fit --max-flash {size}K" for name, size in _BUDGETS.items()}
_INSTRUCTION = re.compile(r"^[ \t]+[a-z]", re.MULTILINE)


def gen(folder: Path, *arguments: str) -> Figure:
    """Run `gen` in the folder. CPU time and memory include those of its workers."""
    start = time.monotonic()
    with subprocess.Popen(
        [sys.executable, "-m", "curvesmith", *arguments], cwd=folder, stdout=subprocess.DEVNULL
    ) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise SystemExit(f"failed: gen {' '.join(arguments)}")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - start
    return {"cpu": round(cpu, 1), "wall": round(wall, 1), "megabytes": round(usage.ru_maxrss * 1024 / 1e6)}


def _files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def bundle(options: str, seconds: int, megabytes: int, folder: Path) -> Figure:
    figure = gen(folder, *options.split(), "--out", "out")
    return {**figure, "command": f"gen {options}", "most seconds": seconds, "most megabytes": megabytes}


def twice(options: str, seconds: int, megabytes: int, folder: Path) -> Figure:
    figure = bundle(options, seconds, megabytes, folder)
    gen(folder, *options.split(), "--out", "again")
    return {**figure, "same bytes": _files(folder / "out") == _files(folder / "again")}


def growth(options: str, bits: int, folder: Path) -> Figure:
    figure = gen(folder, *options.split(), "--prime", GROWTH_PRIMES[bits], "--out", "out")
    return {**figure, **instructions(read_bundle(folder / "out"))}


def instructions(built: Bundle) -> Figure:
    """How many stand in a field's kernels, and how many one product runs."""
    with Subject(built, timed=True) as subject:
        workload = Workloads(subject, 0, 1).of("fe_mul")
        assert workload is not None
        counts = subject.call("fe_mul", *workload.calls[0], profile=True).profile
    written = len(_INSTRUCTION.findall(built.files[f"{built.prefix}_kernels.S"]))
    return {"instructions": written, "in a product": sum(times for times, _ in counts.values())}


def _linked(options: str, folder: Path, unrelated: int = 0) -> Path:
    """An image with every public function of P-256, and this many functions that have nothing to do with it."""
    gen(folder, "--curve", "p256", *options.split(), "--out", "out")
    built, other = read_bundle(folder / "out"), folder / "other.c"
    steps = "".join(f"a[{i}] = (a[{i + 1}] ^ n) * a[{i + 2}];" for i in range(24))
    lines = [f"void other{i}(volatile unsigned *a, unsigned n) {{ n += {i}; {steps} }}" for i in range(unrelated)]
    other.write_text("\n".join([*lines, "int main(void) { return 0; }\n"]))
    toolchain = Toolchain(board_for(built.cpu), folder, None, ["-Os"])
    sources = sorted(path for path in (folder / "out").iterdir() if path.suffix in (".c", ".S"))
    is_hosted = bool(unrelated) or "x86" in options
    objects = [*toolchain.compile([*sources, *[other] * is_hosted]), *toolchain.runtime()]
    keep = [*public_functions(built), *(f"other{i}" for i in range(unrelated))]
    return toolchain.link(objects, keep, collect=True, alone="x86" not in options).path


def image(options: str, folder: Path) -> Figure:
    figure = gen(folder, "verify", "out", "--elf", str(_linked(options, folder)))
    return {**figure, "command": "gen verify --elf", "remark": f"on P-256 with `{options}`", "most seconds": 30}


def audit(options: str, unrelated: int, folder: Path) -> Figure:
    elf = _linked(options, folder, unrelated)
    with elf.open("rb") as file:
        sizes = [each["p_filesz"] for each in ELFFile(file).iter_segments("PT_LOAD")]
    remark = f"on P-256 with `{options}`, {'among other code, ' * bool(unrelated)}in {sum(sizes) // 1024} KB"
    figure = gen(folder, "audit", "out", "--elf", str(elf))
    return {**figure, "command": "gen audit", "remark": remark, "most seconds": 60, "most megabytes": 1000}


def check(targets: int, folder: Path) -> Figure:
    """The targets are copies of one bundle. Each is read and hashed on its own."""
    gen(folder, "--curve", "p256", "--cpu", "cortex-m4", "--out", "0")
    for number in range(1, targets):
        shutil.copytree(folder / "0", folder / str(number))
    lines = [f"  - {{curve: p256, cpu: cortex-m4, out: '{number}'}}\n" for number in range(targets)]
    (folder / "gen.yaml").write_text("".join(["targets:\n", *lines]))
    return {
        **gen(folder, "--check"),
        "command": "gen --check",
        "remark": f"on {targets} unchanged targets",
        "most seconds": targets,
    }


def benchmarks() -> dict[str, Callable[[Path], Figure]]:
    """By name. The bundles are those of the headline rows, each named after its first row."""
    firsts = {row.options: row.id for row in reversed(headlines())}
    return {
        "avr-p256": partial(twice, "--curve p256 --isa avr", 30, 500),
        "avr-p521": partial(bundle, "--curve p521 --isa avr", 120, 1000),
        **{
            f"bundle-{name}": partial(bundle, options, 45 if "--opt fit" in options else 30, 500)
            for options, name in reversed(firsts.items())
        },
        **{f"fit-{name}": partial(bundle, f"--curve p256 {each}", 45, 500) for name, each in _FITS.items()},
        **{f"growth-avr-{bits:04}": partial(growth, "--isa avr", bits) for bits in GROWTH_PRIMES},
        **{f"growth-m4-{bits:04}": partial(growth, "--cpu cortex-m4", bits) for bits in GROWTH_PRIMES},
        **{f"image-{name}": partial(image, options) for name, options in _IMAGE_CPUS.items()},
        **{f"audit-{name}": partial(audit, options, 0) for name, options in _IMAGE_CPUS.items()},
        "audit-m4-crowded": partial(audit, _IMAGE_CPUS["m4"], 1000),
        **{f"check-{targets:03}": partial(check, targets) for targets in (10, 100)},
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'avr-*', 'bundle-m4-*' or 'growth-*'")
    patterns, known = parser.parse_args().patterns, benchmarks()
    if unused := [each for each in patterns if not any(fnmatch(name, each) for name in known)]:
        parser.error(f"no benchmark is called {unused[0]}; choose from {', '.join(known)}")
    figures = {name: figure for name, figure in store.load(store.GENERATING).items() if name in known}
    figures["_setting"] = {"machine": store.machine()}
    for name, run in known.items():
        if any(fnmatch(name, each) for each in patterns):
            with tempfile.TemporaryDirectory() as folder:
                figure = figures[name] = run(Path(folder))
            shown = f"{figure['cpu']:6.1f} s of CPU, {figure['wall']:6.1f} s in all, {figure['megabytes']:4} MB"
            print(f"{name:32}{shown}  {page.verdict(figure)}", flush=True)
            store.save(store.GENERATING, figures)
    return int(not page.write())


if __name__ == "__main__":
    sys.exit(main())
