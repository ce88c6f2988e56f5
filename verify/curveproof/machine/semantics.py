"""The meaning of an ISA's instructions, and its calling convention. Each folder of `isa/` has a subclass."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import ClassVar

from curveproof.errors import Refusal
from curveproof.machine.graph import Graph
from curveproof.machine.lexer import NUMBER
from curveproof.machine.memory import Memory
from curvespec.bundle import Bundle
from curvespec.kernels import Convention


class Semantics:
    """The registers of one symbolic run. Every register and flag starts as an unknown, which counts as secret.

    A subclass knows only instructions whose time is the same for all data, and those that its `Isa` calls uneven.
    """

    assumptions: ClassVar[tuple[str, ...]] = ()

    def __init__(self, bundle: Bundle, graph: Graph, memory: Memory, defined: Sequence[str] = ()) -> None:
        self.bundle, self.graph, self.memory, self.defined = bundle, graph, memory, defined
        self.target: str | None = None  # set by a jump: a numeric label such as "1b", or a function
        self.returned = False

    def enter(self, arguments: Sequence[object]) -> None:
        """Take the arguments: each is an Address or a limb."""
        raise NotImplementedError

    def execute(self, mnemonic: str, operands: Sequence[str]) -> Sequence[object]:
        """Run one instruction, and return its results in the order in which tags name them."""
        raise NotImplementedError

    def read(self, operand: str) -> object:
        """What a register holds, for the hint `hold`."""
        raise NotImplementedError

    def leave(self) -> object:
        """After the return: refuse a breach of the calling convention, and give the result register."""
        raise NotImplementedError

    def branch(self, condition: object, target: str) -> None:
        if not isinstance(condition, int):
            raise Refusal("this branch may depend on a secret")
        if condition:
            self.target = target


class Caller(Semantics):
    """The registers of a function that calls kernels, whose contracts stand in for their code."""

    # The instruction that only returns, and its operands. Without one, no kernel may be inlined.
    plain_return: ClassVar[tuple[str, tuple[str, ...]] | None] = None

    def step(self, mnemonic: str, operands: Sequence[str], call: Callable[[str], None]) -> None:
        """Run one instruction; if it is a call, by handing `call` its symbol."""
        raise NotImplementedError

    def arguments(self, convention: Convention, count: int) -> list[object]:
        """The first arguments of a call, without an element that is passed in registers."""
        raise NotImplementedError

    def element_in_registers(self, limbs: int) -> list[object]:
        """The limbs in the registers that carry an element to a kernel."""
        raise Refusal("this ISA passes no element in registers")

    def resume(self, result: Sequence[object]) -> None:
        """After a call: every register and flag is unknown, but for these limbs of a result in registers."""
        raise NotImplementedError


def immediate(text: str, low: int, high: int) -> int:
    """An `integer` after Arm's mark #."""
    if not text.startswith("#"):
        raise Refusal(f"expected a constant, but found: {text}")
    return integer(text[1:], low, high)


def integer(text: str, low: int, high: int) -> int:
    """A decimal or hex operand within these ends."""
    if not re.fullmatch(f"{NUMBER}|0x[0-9a-f]{{1,16}}", text) or not low <= int(text, 0) <= high:
        raise Refusal(f"expected a number from {low} to {high}, but found: {text}")
    return int(text, 0)
