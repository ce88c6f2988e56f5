"""A built bundle, called with the arguments of the C API and held to the reference model."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from curveproof.folder import read_bundle
from curvespec.status import Status
from curvetest.calls import Out
from curvetest.program import build
from curvetest.reference.status import Rejected
from support.bundles import unproved
from support.toy import TOYS, toy_file

STRICT = ["-O2", "-std=c99", "-Wall", "-Wextra", "-Werror"]
EVERYTHING = "field,point,ecdh,sign,verify,hash,encode,selftest"  # that a Weierstrass curve has


class Api:
    """The functions of a bundle whose prefix is t."""

    def __init__(self, sources: Path, cpu: str = "host", **options: object) -> None:
        self.folder, self.spec = sources, read_bundle(sources).spec
        self.machine = build(sources, cpu, cflags=STRICT, timed=False, **options)

    def call(self, function: str, *arguments: object):
        return self.machine.call(f"t_{function}", *arguments)

    def status(self, function: str, *arguments: object) -> Status:
        return Status(self.call(function, *arguments).value)

    def output(self, function: str, size: int, *arguments: object) -> bytes | Status:
        """What the function writes through its first argument, or its error; then it must have written zeros."""
        result = self.call(function, Out(size, skew=1), *arguments)
        if result.value == Status.OK:
            return result.out
        assert result.out == bytes(size)
        return Status(result.value)

    def model(self, function: Callable[..., bytes | None], *arguments: object) -> bytes | Status:
        """What the model says, in the form of `output` or `status`."""
        try:
            result = function(self.spec, *arguments)
        except Rejected as rejection:
            return rejection.status
        return Status.OK if result is None else result


def sources(curve: str, ops: str, *options: str, cpu: str = "host", prefix: str = "t") -> Path:
    """A bundle for a shipped curve, a toy, or the text of a spec."""
    target = ("--isa", "c") if cpu == "host" else ("--isa", cpu) if cpu == "x86-64" else ("--cpu", cpu)
    with tempfile.TemporaryDirectory() as folder:
        if "\n" in curve:
            Path(folder, "spec.yaml").write_text(curve)
            source = ("--spec", Path(folder, "spec.yaml"))
        else:
            source = ("--spec", toy_file(curve, Path(folder))) if curve in TOYS else ("--curve", curve)
        return unproved(*source, *target, "--prefix", prefix, "--ops", ops, *options)


@cache
def api(curve: str, ops: str, *options: str, cpu: str = "host", sanitize: bool = False) -> Api:
    """The same, built once."""
    return Api(sources(curve, ops, *options, cpu=cpu), cpu, sanitize=sanitize)
