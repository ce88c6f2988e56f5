"""The lemmas for RFC 6979's bits2int and for its generator of nonces, and the invariant of the generator's loop."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from curveproof.whole.buffers import same_byte
from curveproof.whole.failures import require
from curveproof.whole.hashes.contexts import Contexts
from curveproof.whole.language.hints import Predicate
from curveproof.whole.language.integers import SIZE, UNSIGNED, any_size, as_bits, as_number, bits_of, known
from curveproof.whole.language.limbs import limbs_of_bits
from curveproof.whole.language.messages import Message, Span
from curveproof.whole.language.objects import Storage, pointer, require_apart
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import BYTES
from curveproof.whole.obligations import Lemma
from curveproof.whole.octets import big_endian
from curveproof.whole.signatures.external import ExternalHash
from curveproof.whole.signatures.lockstep import Lockstep
from curveproof.whole.signatures.mathematics import UnknownScalars
from curveproof.whole.signatures.operands import (
    input_bytes,
    new_scalar,
    read_bytes,
    reduced_scalar_cells,
    scalar_cells,
    write_scalar,
)
from curveproof.whole.specifications import nonces
from curveproof.whole.specifications.octets import Octets
from curveproof.whole.specifications.signatures import MOST_NONCES

GENERATOR_ENDS = (
    "RFC 6979's generator comes to a candidate in [1, n - 1], as each one is with a chance of about 1/2 or more"
)
_EXTRA_BYTES = 32


@dataclass(frozen=True)
class HashToScalar(Lemma):
    """(e, hash, len): e = bits2int of a buffer of any length."""

    outline = "v:ppn"

    def applies(self, run: Run, *arguments: Any) -> bool:
        source = pointer(arguments[1]).storage
        return isinstance(source, Message) and source.const

    def prove(self, run: Run) -> None:
        self.require_prototype(run, None, run.pointer_to("sc"), BYTES, SIZE)
        m, case = run.theory(UnknownScalars), run.case
        length: Any = case.choose(m.scalar_bytes + 2)
        if length > m.scalar_bytes:
            case.assume(length := any_size(case, "len"), m.scalar_bytes + 1, None)
        message, e = Message(case, "hash", length, const=True), new_scalar(run, "e")
        run.call(e, message.start(), length)
        data: Any = Span(message, 0, length)
        require(case.are_equal(run.number_in(scalar_cells(run, e)), nonces.bits2int(m, data)), "e is bits2int(hash)")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        e, at, length = *arguments[:2], as_number(run.case, arguments[2])
        at.read(8, 0)
        write_scalar(run, e, run.theory(UnknownScalars).bits2int(Span(at.storage, at.checked(8, length).at, length)))


@dataclass(frozen=True)
class Nonce(Lemma):
    """(k, priv, e, extra, skip): k = the nonce for the seed priv || e || extra, where e is below n.

    With an external hash it is the function that runs the generator once, and that returns whether it has a nonce.
    """

    outline = "[vn]:ppppn"

    def applies(self, run: Run, *arguments: Any) -> bool:
        return (self.symbol == "generate") == run.theory(UnknownScalars).hash_is_external

    def prove(self, run: Run) -> None:
        m, case, width, scalar = run.theory(UnknownScalars), run.case, run.bundle.limb_bits, run.pointer_to("sc")
        self.require_prototype(run, UNSIGNED if m.hash_is_external else None, scalar, BYTES, scalar, BYTES, UNSIGNED)
        priv, bits = m.unknown_bytes("priv", m.scalar_bytes), case.unknowns.bits("e", m.scalar_bits)
        extra = m.unknown_bytes("extra", _EXTRA_BYTES) if case.choose(2) else []
        e = new_scalar(run, "e", limbs_of_bits(bits, width, m.scalars.limbs))
        k, skip = new_scalar(run, "k"), case.fresh(0, MOST_NONCES)
        specification = partial(nonces.nonce, m, [*priv, *big_endian(bits, m.scalar_bytes), *extra], skip)
        run.theory(Lockstep).specification = specification
        run.may_not_end = "" if m.hash_is_external else GENERATOR_ENDS
        result = run.call(k, input_bytes("priv", priv), e, input_bytes("extra", extra) if extra else None, skip)
        wanted = None if run.theory(ExternalHash).ends_in_failure() else specification()
        if m.hash_is_external:
            require(known(case, result) == int(wanted is not None), "it returns whether there is a nonce")
        if wanted is not None:
            require(case.are_equal(run.number_in(scalar_cells(run, k)), wanted), "k is RFC 6979's nonce")

    def stand_in(self, run: Run, *arguments: Any) -> Any:
        (k, priv, e, extra, skip), m, case = arguments, run.theory(UnknownScalars), run.case
        require_apart(k, priv, e, extra)
        require(case.holds(skip := as_number(case, skip), 0, MOST_NONCES), f"skip is at most {MOST_NONCES}")
        limbs = (as_bits(case, run.as_integer(cell)) for cell in reduced_scalar_cells(run, e))
        bits = [bit for limb in limbs for bit in bits_of(limb, run.bundle.limb_bits)]
        seed = [*read_bytes(run, priv, m.scalar_bytes), *big_endian(bits, m.scalar_bytes)]
        seed += [] if extra is None else read_bytes(run, extra, _EXTRA_BYTES)
        nonce = None if m.hash_is_external and run.theory(ExternalHash).fails_in_a_lemma() else m.nonce(seed, skip)
        write_scalar(run, k, nonce)
        return int(nonce is not None) if m.hash_is_external else None


def _key_itself(run: Run, key: Octets) -> list[Any]:
    return list(key)


def _key_as_states(run: Run, key: Octets) -> list[Any]:
    """The bytes of the hash's state after HMAC's inner block, and then those after its outer one."""
    m, contexts = run.theory(UnknownScalars), run.theory(Contexts)
    blocks = (nonces.padded(m, key, pad) for pad in (nonces.INNER_PAD, nonces.OUTER_PAD))
    cells = [cell for block in blocks for cell in contexts.state_cells(m.digests.message(block))]
    return Storage("states", contexts.layout.width, cells).start().read(8, len(cells) * contexts.layout.width // 8)


def _generator(stored: Any) -> Predicate:
    """(key, v, skip, rejected): the specification comes to step h with this K and V, and with these counts."""

    def holds(run: Run, key: Any, v: Any, skip: Any, rejected: Any = 0) -> bool:
        if (state := run.theory(Lockstep).next_state(4)) is None:
            return False
        cells = stored(run, state[0])
        counts = (as_number(run.case, each) for each in (skip, rejected))
        return (
            pointer(key).read(8, len(cells)) == cells
            and all(same_byte(run, *pair) for pair in zip(pointer(v).read(8, len(state[1])), state[1]))
            and all(map(run.case.are_equal, counts, state[2:]))
        )

    def assume(run: Run, key: Any, v: Any, skip: Any, rejected: Any = 0) -> None:
        m, name = run.theory(UnknownScalars), run.case.fresh(0, 1)
        any_key, any_v = (m.unknown_bytes((each, name), m.digest_bytes) for each in "KV")
        run.theory(Lockstep).state = any_key, any_v, as_number(run.case, skip), as_number(run.case, rejected)
        pointer(key).write(8, stored(run, any_key))
        pointer(v).write(8, any_v)

    return Predicate(holds, assume)


HINTS = {"generator": _generator(_key_itself), "generator_in_states": _generator(_key_as_states)}
