"""Edits a toy bundle's C and proves its public functions again, on the kernels and formulas as they were proved."""

import re
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from curveproof.folder import read_folder
from curveproof.formula.check import prove_formulas
from curveproof.prove.kernels import prove_kernels
from curveproof.whole.check import prove_whole
from support.bundles import bundle, unproved
from support.toy import toy_file

_SPECS = tempfile.TemporaryDirectory()
FUNCTIONS = ("keypair", "public_key", "public_key_check", "ecdh", "point_mul", "point_mul_base")


def toy_arguments(name, *options):
    ops = () if "--ops" in options else ("--ops", "ecdh,point")
    return "--spec", toy_file(name, Path(_SPECS.name)), "--prefix", "t", *ops, *options


@cache
def toy_folder(name, *options):
    return bundle(*toy_arguments(name, *options))


@cache
def unproved_toy(name, *options):
    return unproved(*toy_arguments(name, *options))


class Editable:
    """No public function is proved beforehand, so a planted bug needs a control that proves without the edit."""

    def __init__(self, folder):
        self.bundle = read_folder(folder).bundle
        self.kernels = prove_kernels(self.bundle)
        self.proofs = [*self.kernels.proofs, *prove_formulas(self.bundle, self.kernels)]

    def edited(self, file, pattern, new):
        """The files, with the first match replaced. With no file named, it is the first that has a match."""
        file = file or next(name for name, text in self.bundle.files.items() if re.search(pattern, text))
        text, count = re.subn(pattern, new, self.bundle.files[file], count=1)
        assert count, pattern
        return {**self.bundle.files, file: text}

    def prove(self, files, *functions):
        """As `gen verify` does, for a record that calls these functions proved."""
        required = [f"t_{name}" for name in functions]
        return prove_whole(replace(self.bundle, files=files), self.kernels, self.proofs, required, try_all=False)

    def generate(self, files):
        """The functions that generating would call proved."""
        return [proof.function for proof in prove_whole(replace(self.bundle, files=files), self.kernels, self.proofs)]


@cache
def editable(name, *options):
    return Editable(unproved_toy(name, *options))
