"""HKDF, the lemma for each of its HMACs, and the invariant of its loop.

`has_derived(N, before)` says that the specification comes to have made N blocks, that the output holds as much of
those as it has room for, and that `before` holds the last of them, if there is one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from curveproof.whole.buffers import bytes_difference, same_byte
from curveproof.whole.failures import require
from curveproof.whole.hashes.steps import bytes_at
from curveproof.whole.kdf.mathematics import UnknownKeys
from curveproof.whole.language.hints import Predicate
from curveproof.whole.language.integers import SIZE, UNSIGNED, as_number, fixed, is_true, known
from curveproof.whole.language.messages import Piece
from curveproof.whole.language.objects import Storage, pointer, require_apart
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import BYTES
from curveproof.whole.numbers.cases import Number
from curveproof.whole.obligations import Lemma
from curveproof.whole.outputs import output_of
from curveproof.whole.signatures.external import ExternalHash
from curveproof.whole.signatures.functions import HashingFunction
from curveproof.whole.signatures.lockstep import Lockstep
from curveproof.whole.signatures.operands import input_bytes, read_bytes
from curveproof.whole.signatures.streaming import any_piece
from curveproof.whole.specifications import kdf
from curveproof.whole.specifications.octets import Outcome


@dataclass(frozen=True)
class Hkdf(HashingFunction):
    def unless_it_fails(self, name: str) -> tuple[Callable[..., Outcome], str]:
        return kdf.hkdf, kdf.HKDF

    def mathematics(self, run: Run) -> UnknownKeys:
        return run.theory(UnknownKeys)


@dataclass(frozen=True)
class HkdfMac(Lemma):
    """(digest, key, key_len, before, text, len, counter): digest = the HMAC of before || text || counter.

    `before` is a digest, which is left out unless the counter is above 1. A counter of 0 is left out too. With an
    external hash, it returns whether that has worked, and if not leaves nothing that may be read.
    """

    outline = "[vn]:ppnppnn"

    def prove(self, run: Run) -> None:
        m, case = run.theory(UnknownKeys), run.case
        kinds = BYTES, BYTES, SIZE, BYTES, BYTES, SIZE, fixed(8)
        self.require_prototype(run, UNSIGNED if m.hash_is_external else None, *kinds)
        (key, key_at), (text, text_at) = any_piece(run, "key"), any_piece(run, "text")
        least, out = case.choose(3), Storage("digest", 8, [None] * m.digest_bytes)
        counter, before = (case.fresh(2, 255), m.unknown_bytes("before", m.digest_bytes)) if least == 2 else (least, [])
        before_at = input_bytes("before", before or [None]) if least else None
        result = run.call(out.start(), *key_at, before_at, *text_at, counter)
        fails = run.theory(ExternalHash).ends_in_failure()
        require(not m.hash_is_external or known(case, result) == (not fails), "it returns whether the hash has worked")
        if not fails:
            wanted = kdf.hmac(m, key, before, text, [counter] if counter else [])
            require(not bytes_difference(run, out, wanted), "digest is the HMAC")

    def stand_in(self, run: Run, *arguments: Any) -> Any:
        (out, key, key_length, before, text, length, counter), m = arguments, run.theory(UnknownKeys)
        require_apart(out, key, before, text)
        number = as_number(run.case, counter)
        require(before or not is_true(run.case, counter), "`before` is not NULL")
        chained = m.digest_bytes if run.case.is_within(number, 2, None) else 0
        parts: list[Any] = [bytes_at(run, key, key_length), bytes_at(run, before, chained)]
        parts += [bytes_at(run, text, length), [counter] if is_true(run.case, counter) else []]
        fails = m.hash_is_external and run.theory(ExternalHash).fails_in_a_lemma()
        pointer(out).write(8, [None] * m.digest_bytes if fails else kdf.hmac(m, *parts))
        return int(not fails) if m.hash_is_external else None


def _bytes_in(run: Run, blocks: Number) -> Number:
    room, made = output_of(run).length, blocks * run.theory(UnknownKeys).digest_bytes
    return made if run.case.is_within(room - made, 0, None) else room


def _has_derived(run: Run, count: Any, before: Any) -> bool:
    if (state := run.theory(Lockstep).next_state(3)) is None:
        return False
    (blocks, last, output), case, m = state, run.case, run.theory(UnknownKeys)
    return (
        case.are_equal(as_number(case, count), blocks)
        and case.are_equal(m.length(output), _bytes_in(run, blocks))
        and not bytes_difference(run, output_of(run), output)
        and (case.holds(blocks, 1, None) if last else case.are_equal(blocks, 0))
        and all(same_byte(run, *pair) for pair in zip(read_bytes(run, before, len(last)), last))
    )


def _assume_derived(run: Run, count: Any, before: Any) -> None:
    m, blocks = run.theory(UnknownKeys), as_number(run.case, count)
    name = run.case.fresh(0, 1)
    last = [] if run.case.is_within(blocks, 0, 0) else m.unknown_bytes(("block", name), m.digest_bytes)
    output = [] if run.case.are_equal(size := _bytes_in(run, blocks), 0) else [Piece((name,), size)]
    run.theory(Lockstep).state = blocks, last, output
    output_of(run).start_with(output)
    pointer(before).write(8, last)


HAS_DERIVED = Predicate(_has_derived, _assume_derived)
