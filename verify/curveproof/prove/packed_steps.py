"""Proves a batch of division steps that is taken in parts, each on two words that carry the matrix in their upper bits.

The argument uses three facts about steps on integers with f odd, which `whole.gcds.steps.step_flaw` proves. Numbers
that agree in their k lowest bits take the same k steps. After n steps with the matrix M, 2^n (f, g) = M (f0, g0), and
no row of M sums to more than 2^n in absolute value. And |f| and |g| do not grow.

A part of n steps starts from the words F = (f mod 2^n) + 2^A and G = (g mod 2^n) + 2^B. So it takes the steps of f and
g, and never overflows. It leaves x + 2^(A - n) u + 2^(B - n) v in each word, where (u, v) is a row of M and |x| < 2^n.
M (f, g)/2^n is then right in n fewer bits than f and g were, and a batch is short enough for that to last.
"""

from collections.abc import Iterator, Sequence

import z3

from curveproof.errors import Refusal
from curveproof.machine.graph import Limb, Node
from curveproof.prove.bitvectors import Vector, Vectors
from curveproof.prove.divstep import divstep, next_zeta
from curveproof.prove.execution import Run

_BITS, _PARTS, _A, _B = 64, (16, 15, 16, 15), 34, 52


def prove_packed(run: Run) -> None:
    """Each part logs (F, G, zeta) at its start and after each step, then M, then f, g, the whole matrix and zeta."""
    lengths = {"words": 3 * (sum(_PARTS) + len(_PARTS)), "entries": 4 * len(_PARTS), "state": 7 * len(_PARTS)}
    found = {name: len(log) for name, log in run.logs.items()}
    if run.graph.bits != _BITS or len(run.inputs["f"]) != 1 or lengths != found:
        raise Refusal(f"packed steps must be logged in parts of {_PARTS} steps, on one limb of {_BITS} bits")
    logs = {name: iter(log) for name, log in run.logs.items()}
    state: Sequence[Limb] = [*run.inputs["f"], *run.inputs["g"], 1, 0, 0, 1, *run.inputs["zeta"]]
    vectors = Vectors(_BITS)

    def require(claims: Iterator[Vector], what: str) -> None:
        if any(vectors.counterexample(claim, ()) is not None for claim in claims):
            raise Refusal(f"in the packed steps, {what}")

    def logged(name: str, count: int) -> list[Limb]:
        return [next(logs[name]) for _ in range(count)]

    for count in _PARTS:
        words = logged("words", 3)
        require(_are_packed(vectors, count, state, words), "the words are not f and g under the identity matrix")
        for step in range(count):
            before, words = words, logged("words", 3)
            require(_is_step(vectors, before, words), f"step {step + 1} is not a division step")
        entries = logged("entries", 4)
        require(_are_unpacked(vectors, count, words[:2], entries), "the entries are not those in the words")
        earlier, state = state, logged("state", 7)
        require(_is_applied(vectors, count, entries, [*earlier[:6], words[2]], state), "the matrix is applied wrongly")
    if [*run.outputs["m"], *run.outputs["zeta"]] != list(state[2:]):
        raise Refusal("the results are not those of the last step")


def _unknown(vectors: Vectors, limbs: Sequence[Limb]) -> list[Vector]:
    """From here on, the limbs may have any values."""
    vectors.forget(limb for limb in limbs if isinstance(limb, Node))
    return [vectors.of(limb) for limb in limbs]


def _equal(vectors: Vectors, limbs: Sequence[Limb], wanted: Sequence[Vector]) -> Iterator[Vector]:
    return (vectors.of(limb) == value for limb, value in zip(limbs, wanted, strict=True))


def _are_packed(vectors: Vectors, count: int, state: Sequence[Limb], words: Sequence[Limb]) -> Iterator[Vector]:
    (f, g, *_, zeta), low = _unknown(vectors, state), (1 << count) - 1
    return _equal(vectors, words, [(f & low) + (1 << _A), (g & low) + (1 << _B), zeta])


def _is_step(vectors: Vectors, words: Sequence[Limb], following: Sequence[Limb]) -> Iterator[Vector]:
    f, g, zeta = _unknown(vectors, words)
    first, second = divstep(zeta < 0, g & 1 == 1, f, g)
    return _equal(vectors, following, [first, second >> 1, next_zeta(zeta, g & 1 == 1)])


def _are_unpacked(vectors: Vectors, count: int, words: Sequence[Limb], entries: Sequence[Limb]) -> Iterator[Vector]:
    x, u, v = z3.BitVecs("x u v", _BITS)
    bounded = z3.And([z3.And(-1 << count <= each, each <= 1 << count) for each in (x, u, v)])
    for word, row in zip(_unknown(vectors, words), (entries[:2], entries[2:])):
        is_packed = z3.And(bounded, word == x + (u << _A - count) + (v << _B - count))
        yield from (z3.Implies(is_packed, claim) for claim in _equal(vectors, row, [u, v]))


def _is_applied(
    vectors: Vectors, count: int, entries: Sequence[Limb], state: Sequence[Limb], following: Sequence[Limb]
) -> Iterator[Vector]:
    a, b, c, d, f, g, u, v, q, r, zeta = _unknown(vectors, [*entries, *state])
    numbers = [z3.LShR(a * f + b * g, count), z3.LShR(c * f + d * g, count)]
    return _equal(vectors, following, [*numbers, a * u + b * q, a * v + b * r, c * u + d * q, c * v + d * r, zeta])
