"""Recomputes the hash's tables of constants from its specification."""

from curveproof.errors import Refusal
from curveproof.prove.kernels import KernelProofs, kernel_file
from curveproof.whole.hashes.digests import hash_of
from curveproof.whole.hashes.rounds import BATCH
from curveproof.whole.hashes.words import split
from curveproof.whole.language.limbs import limbs_of_number
from curveproof.whole.specifications.hashes import Hash, KnownWords, Words
from curveproof.whole.specifications.nonces import INNER_PAD, OUTER_PAD
from curvespec.bundle import Bundle
from curvespec.record import CHECKED, Claim

_FROM_STANDARD = Claim(CHECKED, "Every entry is recomputed from the hash's standard.", ())


def _round_constants(function: Hash) -> Words:
    """Those of each call of the rounds, last first."""
    constants = function.constants
    return [word for start in range(0, len(constants), BATCH) for word in reversed(constants[start : start + BATCH])]


def _zero_key(function: Hash) -> Words:
    """HMAC's inner and outer states, under a key of zeros."""
    blocks = ([pad] * function.block_bytes for pad in (INNER_PAD, OUTER_PAD))
    return [word for block in blocks for word in KnownWords(function).compress(function.initial, block)]


_TABLES = {"hash_initial": lambda each: each.initial, "hash_constants": _round_constants, "zero_key": _zero_key}


def check_hash_tables(bundle: Bundle, kernels: KernelProofs) -> dict[str, Claim]:
    """The status of each that the bundle has, by its symbol. Raises Refusal. Version 0.1.0 claims nothing of them."""
    names = [name for name in _TABLES if name in kernels.tables and bundle.version != "0.1.0"]
    for name in names:
        function, width = hash_of(bundle), bundle.limb_bits
        count = kernels.table_limbs[name]
        limbs = [limb for entry in kernels.tables[name] for limb in limbs_of_number(entry, width, count)]
        if limbs != split(_TABLES[name](function), function.word_bits, width):
            cause = f"the table {name} does not hold the words that {function.standard} gives"
            raise Refusal(cause, file=kernel_file(bundle))
    return {f"{bundle.prefix}_table_{name}": _FROM_STANDARD for name in names}
