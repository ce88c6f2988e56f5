"""Proves a batch of division steps one step at a time, at the states that the kernel logs."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import z3

from curveproof.errors import Refusal
from curveproof.machine.graph import Limb, Node, cone
from curveproof.prove.bitvectors import Vector, Vectors
from curveproof.prove.divstep import divstep, next_zeta
from curveproof.prove.execution import Run
from curveproof.prove.goals import Bounds, Goal
from curveproof.prove.packed_steps import prove_packed


@dataclass(frozen=True)
class Divsteps(Goal):
    """A state is f, g, u, v, q and r in `width` limbs each, all modulo their size, then zeta = -(delta + 1/2).

    Callers may rely on it only for an odd f.
    """

    width: int

    def prove(self, run: Run, bounds: Bounds) -> None:
        if "words" in run.logs:
            prove_packed(run)
            return
        width, count = self.width, run.graph.bits * self.width - 2
        identity = [int(entry and i == 0) for entry in (1, 0, 0, 1) for i in range(width)]
        state: Sequence[Limb] = [*run.inputs["f"], *run.inputs["g"], *identity, *run.inputs["zeta"]]
        log, size = run.logs.get("state", ()), len(state)
        if len(log) != count * size:
            raise Refusal(f"the kernel must log its state after each of {count} steps")
        proved = set()
        for i in range(count):
            following = log[i * size : (i + 1) * size]
            if (shape := _shape(state, following)) not in proved:
                if not self._is_step(run.graph.bits, state, following):
                    raise Refusal(f"step {i + 1} is not a division step")
                proved.add(shape)
            state = following
        if [*run.outputs["m"], *run.outputs["zeta"]] != list(state[2 * width :]):
            raise Refusal("the results are not those of the last step")

    def _numbers(self, vectors: Vectors, state: Sequence[Limb]) -> list[Vector]:
        cuts = [*range(0, 7 * self.width, self.width), len(state)]
        parts = ([vectors.of(limb) for limb in reversed(state[a:b])] for a, b in itertools.pairwise(cuts))
        return [z3.Concat(limbs) if len(limbs) > 1 else limbs[0] for limbs in parts]

    def _is_step(self, bits: int, state: Sequence[Limb], following: Sequence[Limb]) -> bool:
        vectors = Vectors(bits)
        vectors.forget(limb for limb in state if isinstance(limb, Node))
        f, g, u, v, q, r, zeta = self._numbers(vectors, state)
        positive, odd = zeta < 0, g & 1 == 1
        (f, g), (u, q), (v, r) = (divstep(positive, odd, x, y) for x, y in ((f, g), (u, q), (v, r)))
        expected = [f, z3.LShR(g, 1), 2 * u, 2 * v, q, r, next_zeta(zeta, odd)]
        pairs = zip(self._numbers(vectors, following), expected)
        claims = [got == wanted for got, wanted in pairs]
        counter, low = (vectors.of(state[i]) for i in (-1, self.width))
        if any(node.op == "low" for node in cone(following, set(state).__contains__)):
            if not all(isinstance(state[i], Node) for i in (-1, self.width)):
                return False
            claims = [z3.simplify(z3.substitute(claim, *case)) for claim in claims for case in _cases(counter, low)]
        return all(vectors.counterexample(claim, ()) is None for claim in claims)


def _cases(counter: Vector, low: Vector) -> Iterator[list[tuple[Vector, Vector]]]:
    """Each value of zeta's sign and g's parity. Once these are known, a step that multiplies does so by constants."""
    top = counter.size() - 1
    for sign, parity in itertools.product((z3.BitVecVal(0, 1), z3.BitVecVal(1, 1)), repeat=2):
        yield [
            (counter, z3.Concat(sign, z3.Extract(top - 1, 0, counter))),
            (low, z3.Concat(z3.Extract(top, 1, low), parity)),
        ]


def _shape(state: Sequence[Limb], following: Sequence[Limb]) -> tuple[object, ...]:
    """Equal for two steps that make the same computation from their states."""
    names: dict[Limb, object] = {limb: f"in{i}" for i, limb in enumerate(state) if isinstance(limb, Node)}
    steps = []
    for node in cone(following, names.__contains__):
        names[node] = f"n{len(names)}"
        steps.append((node.op, *(names.get(arg, arg) for arg in node.args)))
    return (*(names.get(limb, limb) for limb in (*state, *following)), *steps)
