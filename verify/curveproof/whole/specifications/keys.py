"""What the functions for keys, ECDH and multiplication must compute.

The steps are those of SEC 1, for every model that has a y, and of RFC 7748 for Montgomery curves.
"""

from collections.abc import Callable
from typing import Any, Protocol

from curveproof.whole.specifications.octets import OctetMathematics, Octets, Outcome
from curvespec.spec import Curve, Spec
from curvespec.status import Status

DRAWS = 64
UNSPECIFIED: Outcome = (Status.POINT, [[]])  # either OK and any bytes, or this error and zeros


class Mathematics(OctetMathematics, Protocol):
    prime: int
    degree: int  # 2 over Fp², where a coordinate is c0 || c1
    curve: Curve
    generator: Any

    def point(self, x: Any, y: Any) -> Any:
        """The point with these coordinates, or None if it is not on the curve. Over Fp² each is a pair of numbers."""

    def times(self, k: Any, point: Any) -> Any: ...

    def plus(self, a: Any, b: Any) -> Any: ...

    def is_identity(self, point: Any) -> bool: ...

    def coordinates(self, point: Any) -> tuple[Octets, Octets]:
        """x and y of a point of order n. Each number in them is big-endian and as long as the prime."""

    def low_bits(self, data: Octets, bits: int) -> Octets:
        """Of a big-endian number, whose first byte has the last of those bits."""

    def little_endian(self, data: Octets, low: int, high: int) -> Any:
        """The number, with only its bits from `low` to before `high`."""

    def are_congruent(self, a: Any, b: int) -> bool:
        """Modulo the prime."""

    def ladder(self, k: Any, u: Any) -> Any:
        """The element that RFC 7748's ladder gives."""

    def is_zero(self, element: Any) -> bool: ...

    def encode(self, element: Any) -> Octets:
        """Little-endian, and as long as the prime."""

    def skip_unusable_draws(self) -> Any:
        """It may pass over some first draws that `usable_draw` rejects, at most DRAWS. Gives their number."""

    def draw(self) -> Octets | None:
        """The bytes for a key or a scalar, from one call of the random source. None if that is NULL or fails."""


def scalar_below(m: Mathematics, data: Octets, limit: int) -> Any:
    """The number, or None unless it is from 1 to limit - 1."""
    k = m.integer(data)
    return k if m.below(k, limit) and not m.below(k, 1) else None


def _private_key(m: Mathematics, data: Octets) -> Any:
    """SM2 signs with 1/(1 + d), so its keys end at n - 2."""
    return scalar_below(m, data, m.curve.order - 1 if m.curve.signature == "sm2" else m.curve.order)


def valid_point(m: Mathematics, data: Octets) -> Any:
    """The point x || y, or None unless each number in it is below p and it is on the curve."""
    size = len(data) // (2 * m.degree)
    numbers = [m.integer(data[at : at + size]) for at in range(0, len(data), size)]
    if not m.reveal(("in range", *data), all(m.below(each, m.prime) for each in numbers)):
        return None
    point = m.point(*numbers) if m.degree == 1 else m.point(numbers[:2], numbers[2:])
    return point if m.reveal(("on the curve", *data), point is not None) else None


def has_order_n(m: Mathematics, point: Any) -> bool:
    return m.is_identity(m.times(m.curve.order, point)) and not m.is_identity(point)


def valid_key(m: Mathematics, data: Octets) -> Any:
    """The same, but None also unless it has order n."""
    point = valid_point(m, data)
    return point if point is not None and has_order_n(m, point) else None


def encoded_point(m: Mathematics, point: Any) -> Octets:
    x, y = m.coordinates(point)
    return [*x, *y]


def usable_draw(m: Mathematics, data: Octets) -> Octets | None:
    """The private key that a draw gives, or None. On a Montgomery curve, this only looks for a source that is stuck."""
    if m.curve.model != "montgomery":
        priv = m.low_bits(data, m.curve.order.bit_length())
        return None if m.reveal(("out of range", *data), _private_key(m, priv) is None) else priv
    bits = m.prime.bit_length()
    number = m.little_endian(data, 0, bits)
    return (
        None if any(m.reveal((each, *data), m.are_congruent(number, each)) for each in (0, (1 << bits) - 1)) else data
    )


def first_usable_draw(m: Mathematics, usable: Callable[..., Octets | None] = usable_draw) -> Octets | None:
    tries = m.skip_unusable_draws()
    while m.below(tries, DRAWS) and (data := m.draw()) is not None:
        if (found := usable(m, data)) is not None:
            return found
        tries += 1
    return None


def public_key_check(m: Mathematics, pub: Octets) -> Outcome:
    return (Status.PUBLIC_KEY if valid_key(m, pub) is None else Status.OK), []


def private_key_check(m: Mathematics, priv: Octets) -> Outcome:
    return (Status.PRIVATE_KEY if _private_key(m, priv) is None else Status.OK), []


def public_key(m: Mathematics, priv: Octets) -> Outcome:
    if (d := _private_key(m, priv)) is None:
        return Status.PRIVATE_KEY, []
    return Status.OK, [encoded_point(m, m.times(d, m.generator))]


def keypair(m: Mathematics) -> Outcome:
    if (priv := first_usable_draw(m)) is None:
        return Status.RNG, []
    return Status.OK, [priv, *(x_public_key if m.curve.model == "montgomery" else public_key)(m, priv)[1]]


def ecdh(m: Mathematics, priv: Octets, peer: Octets) -> Outcome:
    if (d := _private_key(m, priv)) is None:
        return Status.PRIVATE_KEY, []
    if (point := valid_point(m, peer)) is None or m.is_identity(point := m.times(m.curve.cofactor, point)):
        return Status.PUBLIC_KEY, []
    return Status.OK, [m.coordinates(m.times(d, point))[0]]


def point_mul(m: Mathematics, scalar: Octets, encoded: Octets) -> Outcome:
    if (k := scalar_below(m, scalar, m.curve.order)) is None:
        return Status.SCALAR, []
    if (point := valid_point(m, encoded)) is None:
        return Status.POINT, []
    return (Status.OK, [encoded_point(m, m.times(k, point))]) if has_order_n(m, point) else UNSPECIFIED


def point_mul_base(m: Mathematics, scalar: Octets) -> Outcome:
    if (k := scalar_below(m, scalar, m.curve.order)) is None:
        return Status.SCALAR, []
    return Status.OK, [encoded_point(m, m.times(k, m.generator))]


def point_mul2_vartime(m: Mathematics, first: Octets, second: Octets, encoded: Octets) -> Outcome:
    k, j = m.integer(first), m.integer(second)
    if not (m.below(k, m.curve.order) and m.below(j, m.curve.order)):
        return Status.SCALAR, []
    if (point := valid_point(m, encoded)) is None:
        return Status.POINT, []
    if not has_order_n(m, point):
        return UNSPECIFIED
    total = m.plus(m.times(k, m.generator), m.times(j, point))
    return (Status.POINT, []) if m.is_identity(total) else (Status.OK, [encoded_point(m, total)])


def _clamped(m: Mathematics, priv: Octets) -> Any:
    top, cofactor = m.prime.bit_length() - 1, m.curve.cofactor
    return m.little_endian(priv, (cofactor & -cofactor).bit_length() - 1, top) + (1 << top)


def x_public_key(m: Mathematics, priv: Octets) -> Outcome:
    pub = m.ladder(_clamped(m, priv), m.curve.generator[0])
    m.reveal("the public key is 0", m.is_zero(pub))
    return Status.OK, [m.encode(pub)]


def x_ecdh(m: Mathematics, priv: Octets, peer: Octets) -> Outcome:
    secret = m.ladder(_clamped(m, priv), m.little_endian(peer, 0, m.prime.bit_length()))
    return (Status.PUBLIC_KEY, []) if m.is_zero(secret) else (Status.OK, [m.encode(secret)])


def x_ecdh_randomized(m: Mathematics, priv: Octets, peer: Octets) -> Outcome:
    return (Status.RNG, []) if first_usable_draw(m) is None else x_ecdh(m, priv, peer)


_KEY = "a private key in range"
_POINT = "a point of the curve with x and y below p"
_ELSE = "else an error and zeros"
_NOT_STUCK = "neither 0 nor all ones as an element"
_X_SECRET = "secret = RFC 7748's function of priv and peer"
# By the function's name: its specification, and the same in the record's words.
Specifications = dict[str, tuple[Callable[..., Outcome], str]]
_PRIME_ORDER: Specifications = {
    "public_key_check": (public_key_check, f"returns OK exactly when pub is {_POINT}"),
    "private_key_check": (private_key_check, f"returns OK exactly when priv is {_KEY}"),
    "public_key": (public_key, f"pub = [priv]G if priv is {_KEY}; {_ELSE}"),
    "keypair": (
        keypair,
        f"priv = the first of {DRAWS} draws that, cut to the bits of n, is {_KEY}, and pub = [priv]G; {_ELSE}",
    ),
    "ecdh": (ecdh, f"secret = x of [priv]peer if priv is {_KEY} and peer is {_POINT}; {_ELSE}"),
    "point_mul": (point_mul, f"out = [k]point if k is in [1, n - 1] and point is {_POINT}; {_ELSE}"),
    "point_mul_base": (point_mul_base, f"out = [k]G if k is in [1, n - 1]; {_ELSE}"),
    "point_mul2_vartime": (
        point_mul2_vartime,
        f"out = [k]G + [l]q if k and l are below n, q is {_POINT}, and the sum is not the identity; {_ELSE}",
    ),
}
_COFACTOR: Specifications = _PRIME_ORDER | {
    "public_key_check": (public_key_check, f"returns OK exactly when pub is {_POINT}, and has order n"),
    "ecdh": (
        ecdh,
        f"secret = x of [h*priv]peer if priv is {_KEY}, peer is {_POINT}, and [h]peer is not the identity; {_ELSE}",
    ),
    **{
        name: (function, f"{words}. If that point's order is not n: any bytes, or an error and zeros")
        for name, (function, words) in _PRIME_ORDER.items()
        if function in (point_mul, point_mul2_vartime)
    },
}
_MONTGOMERY: Specifications = {
    "public_key": (x_public_key, "pub = RFC 7748's function of priv and the generator"),
    "keypair": (keypair, f"priv = the first of {DRAWS} draws that is {_NOT_STUCK}, and pub = its public key; {_ELSE}"),
    "ecdh": (x_ecdh, f"{_X_SECRET}; an error exactly when that is zero"),
    "ecdh_randomized": (
        x_ecdh_randomized,
        f"{_X_SECRET}, if that is not zero and one of {DRAWS} draws is {_NOT_STUCK}; {_ELSE}",
    ),
}


def specifications_for(spec: Spec) -> Specifications:
    """Those that there are for this spec's functions."""
    if spec.curve is None:
        return {}
    if spec.curve.model == "montgomery":
        return _MONTGOMERY | {name: each for name, each in _COFACTOR.items() if name.startswith("point_")}
    return _PRIME_ORDER if spec.curve.cofactor == 1 else _COFACTOR
