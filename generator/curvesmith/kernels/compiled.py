"""Compiles each kernel once a process, since the bundles of one gen.yaml or one comparison share most of theirs."""

import hashlib
import pickle
from dataclasses import replace
from typing import Any

from curvesmith.machine.backend import Backend, Routine
from curvesmith.machine.builder import KernelBuilder
from curvesmith.options import STRATEGIES

_MOST_ROUTINES = 512
_ABOVE_KERNELS: dict[str, Any] = {"ops": frozenset(), **{name.replace("-", "_"): "auto" for name in STRATEGIES}}
_ABOVE_KERNELS |= {"max_flash": None, "max_stack": None, "upgrades": ()}
_routines: dict[object, Routine] = {}


def compiled(backend: Backend, builder: KernelBuilder) -> Routine:
    """`backend.compile(builder)`. A routine is reused only if everything in the two builders is equal."""
    try:
        key = replace(backend.options, **_ABOVE_KERNELS), hashlib.sha256(pickle.dumps(builder)).digest()
    except (pickle.PicklingError, AttributeError):  # it holds a closure, which cannot be compared
        return backend.compile(builder)
    routine = _routines[key] = _routines.pop(key) if key in _routines else backend.compile(builder)
    if len(_routines) > _MOST_ROUTINES:
        del _routines[next(iter(_routines))]
    return routine
