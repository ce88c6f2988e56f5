"""Bundles that hold only what a test asks of the field layer, and ways to prove and to run them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from curveproof.formula.check import prove_formulas
from curveproof.prove.kernels import KernelProofs, prove_kernels
from curvesmith.bundle.build import assemble
from curvesmith.formula.fields import Fields
from curvesmith.options import Options
from curvesmith.source.builder import BundleBuilder
from curvesmith.targets.catalog import choose_target
from curvespec.bundle import Bundle, Proof
from curvespec.spec import Spec
from curvetest.program import build


def fields_for(spec: Spec, limb_bits: int = 8, ops: str = "", **options: str) -> Fields:
    """The layer of an empty bundle with the prefix t, and formulas in C: on AVR for 8-bit limbs, else in portable C."""
    cpu = choose_target("avr", None) if limb_bits == 8 else choose_target("c", None, limb_bits)
    return Fields(BundleBuilder(spec, Options(cpu, "t", frozenset(ops.split()), **options)))


def finished(fields: Fields) -> Bundle:
    fields.finish()
    return assemble(fields.bundle).bundle


@contextmanager
def running(fields: Fields, folder: Path) -> Iterator[Callable]:
    """Builds the bundle with the real toolchain, and gives the function that calls into it."""
    bundle = finished(fields)
    for name, text in bundle.files.items():
        (folder / name).write_text(text, encoding="utf-8")
    with build(folder, bundle.cpu, cflags=["-O1", "-Wall", "-Wextra", "-Werror"]) as machine:
        yield machine.call


@dataclass(frozen=True)
class Subject:
    """A bundle with the proofs of its kernels. Edits give a new subject."""

    bundle: Bundle
    kernels: KernelProofs

    @property
    def tables(self) -> dict[str, list[int]]:
        return self.kernels.tables

    @staticmethod
    def of(fields: Fields) -> "Subject":
        bundle = finished(fields)
        return Subject(bundle, prove_kernels(bundle))

    def prove(self) -> dict[str, Proof]:
        return {proof.function: proof for proof in prove_formulas(self.bundle, self.kernels)}

    def with_text(self, file: str, text: str) -> "Subject":
        return replace(self, bundle=replace(self.bundle, files={**self.bundle.files, file: text}))

    def edited(self, file: str, old: str, new: str) -> "Subject":
        """With the first `old` in a file replaced."""
        assert old in self.bundle.files[file]
        return self.with_text(file, self.bundle.files[file].replace(old, new, 1))

    def with_entry(self, table: str, index: int, value: int) -> "Subject":
        entries = list(self.tables[table])
        entries[index] = value
        return replace(self, kernels=replace(self.kernels, tables={**self.tables, table: entries}))
