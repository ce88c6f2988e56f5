"""A kernel before it is compiled, and the constant tables that kernels read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.ir import Parameter, Pointer


@dataclass(frozen=True)
class KernelVariant:
    """One way to write a kernel. `key` finds its searched answers; `method` names the strategy, for the record."""

    parameters: Sequence[Parameter]
    contract: str
    write: Callable[[KernelBuilder], None]
    key: str = ""
    method: str = ""
    like: str = ""  # for a private kernel, the key of the platform's, whose answers serve until it has its own
    vartime: bool = False  # whether it is for public operands, and may use instructions whose time depends on them
    declared: bool = True  # whether the internal header gets its prototype
    small: bool = False  # whether short code counts for more than fast code


@dataclass
class Table:
    """Constant entries of `limbs` limbs each, in flash."""

    symbol: str
    limbs: int
    entries: list[int] = field(default_factory=list)

    def add(self, value: int) -> int:
        """Append an entry, and return its index."""
        self.entries.append(value)
        return len(self.entries) - 1

    def pointer(self) -> Pointer:
        return Pointer("table", self.symbol)


def parameters(text: str) -> list[Parameter]:
    """From C, such as "void *r, P_limb bit"."""
    split = (part.strip().replace("*", "* ").rpartition(" ") for part in text.split(",") if part)
    return [Parameter(name, c_type) for c_type, _, name in split]
