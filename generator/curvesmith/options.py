"""What the user asked for. Names have been looked up, but no `auto` has been decided yet."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from curvesmith.target import Target
from curvespec.api import kind_of
from curvespec.api_types import SpecKind
from curvespec.bundle import OptionValue
from curvespec.layouts import LAYOUTS
from curvespec.spec import Spec

_OPT_IN = ("scalar", "group", "kdf", "recover", "schnorr")
OPS = ("field", "point", "ecdh", "sign", "verify", "hash", "encode", "selftest", *_OPT_IN)
# The operations that call the hash, and those that add two multiples in variable time.
HASHING_OPS = ("hash", "sign", "verify", "kdf", "recover", "schnorr")
DOUBLE_MUL_OPS = ("point", "verify", "recover", "schnorr")

FIXED_WIDTHS = tuple(f"wnaf{width}" for width in range(2, 9))  # "wnaf" picks its widths by cost

# By long option name. The first value is the default.
STRATEGIES = {
    "mul": ("auto", "operand-scanning", "product-scanning", "operand-caching", "karatsuba"),
    "sqr": ("auto", "mul", "product-scanning", "sliding-block-doubling", "karatsuba"),
    "reduce": ("auto", "pseudo-mersenne", "solinas", "rsr", "montgomery", "barrett"),
    "inverse": ("auto", "fermat", "safegcd"),
    "scalar-mul": ("auto", "ladder", "window", "glv"),
    "double-mul": ("auto", "wnaf", "jsf", "jsf5", *FIXED_WIDTHS, "glv", "full"),
    "coords": ("auto", "affine", "jacobian", "projective", "inverted", "extended"),
}
CHOICES = {"opt": ("speed", "size", "fit"), **STRATEGIES, "layout": LAYOUTS}


class Upgrade(StrEnum):
    """A way to spend flash on speed. --opt speed takes them all, --opt size none, and --opt fit those that fit."""

    HALF_PRODUCT = "half-product"  # the field's product is a loop over Karatsuba's three, each of which is unrolled
    HALF_SQUARE = "half-square"  # squaring has a kernel of its own, written like that
    PRODUCT = "product"  # the product is unrolled
    SQUARE = "square"  # and so is the squaring
    SUMS = "sums"  # the field's sums and choices are unrolled
    CALLS = "calls"  # the formulas in loops are compiled, and not interpreted
    ASSEMBLY = "assembly"  # they are in assembly, under a private convention, where the target has one
    FORMULAS = "formulas"  # the fastest formulas, with kernels for halving and for small factors
    FUSION = "fusion"  # fused and tight kernels, inlining in a ladder step, and for 2r + q a formula of its own
    CHAIN = "chain"  # powers by addition chains
    SCALAR_INVERSE = "scalar-inverse"  # scalars are inverted by division steps
    INVERSE = "inverse"  # and so are coordinates, where that is faster
    LIMBS = "limbs"  # the kernels that add, compare and combine plain numbers are unrolled
    WINDOW = "window"  # multiples of a variable point, on the stack
    COMB = "comb"  # a table for kG
    ODD = "odd"  # a table for kG + lQ
    SCANS = "scans"  # tables are scanned several limbs at a time
    PADS = "pads"  # HMAC keeps the states of its pads, and SHA-256 its whole message schedule
    HASH = "hash"  # its rounds are unrolled
    DETAILS = "details"  # all else is unrolled, and rare cases have code of their own


# A table comes in steps. Each doubles it, or for the comb each second one.
STEPS = {Upgrade.WINDOW: 2, Upgrade.COMB: 9, Upgrade.ODD: 6}


def table_share(table: Upgrade, steps: int) -> Fraction:
    """How much of its full size a table has after so many steps."""
    left = STEPS[table] - steps
    halvings, odd = divmod(left, 2) if table is Upgrade.COMB else (left, 0)
    return Fraction(4 - odd, 4 << halvings) if steps else Fraction(0)


@dataclass(frozen=True)
class Options:
    """One bundle's options. `ops` holds only operations that the spec has."""

    target: Target
    prefix: str
    ops: frozenset[str]
    opt: str = "speed"
    mul: str = "auto"
    sqr: str = "auto"
    reduce: str = "auto"
    inverse: str = "auto"
    scalar_mul: str = "auto"
    double_mul: str = "auto"
    coords: str = "auto"
    fpu: bool = False
    reserve: tuple[str, ...] = ()
    hook: str | None = None
    external_hash: str | None = None
    layout: str = "flat"
    adapters: tuple[str, ...] = ()
    source: str = "curve"  # the option that gave the spec: curve, spec or prime
    spec_file: str = ""  # the name of a spec file that is not YAML
    max_flash: int | None = None
    max_stack: int | None = None
    upgrades: tuple[Upgrade, ...] = ()  # those that --opt fit has taken, a table once for each step

    def has(self, upgrade: str) -> bool:
        return self.opt == "speed" or Upgrade(upgrade) in self.upgrades

    def room_for(self, table: Upgrade, most: int) -> int:
        """The bytes for a table, of the `most` that the target allows."""
        return most if self.opt == "speed" else int(most * table_share(table, self.upgrades.count(table)))

    def by_long_name(self) -> dict[str, OptionValue]:
        """The options that shape the code, apart from the spec, the target and the prefix."""
        return {
            "ops": tuple(op for op in OPS if op in self.ops),
            **{name: getattr(self, name.replace("-", "_")) for name in CHOICES},
            "fpu": self.fpu,
            "reserve": self.reserve,
            "hook": self.hook,
            "external-hash": self.external_hash,
            "adapter": self.adapters,
        }

    def budgets(self) -> dict[str, int]:
        """The limits that were set, in bytes, by long name."""
        limits = {"max-flash": self.max_flash, "max-stack": self.max_stack}
        return {name: limit for name, limit in limits.items() if limit is not None}


def missing_ops(spec: Spec) -> dict[str, str]:
    """The operations that this spec does not have, each with the reason."""
    curve, kind = spec.curve, kind_of(spec)
    if curve is None:
        return {op: "it is a field with no curve" for op in OPS if op != "field"}
    missing = {}
    if SpecKind.POINTS not in kind:
        missing["point"] = missing["group"] = "a Montgomery curve with no Edwards form is used by its x alone"
    if curve.signature == "none":
        missing["sign"] = missing["verify"] = "its spec names no signature scheme"
    if SpecKind.EDDSA in kind and SpecKind.OID not in kind:
        missing["encode"] = "a SubjectPublicKeyInfo names its algorithm, and the spec has no oid"
    elif not kind & (SpecKind.SEC1 | SpecKind.EDDSA):
        missing["encode"] = "SEC1 and DER are for Weierstrass curves over a prime field"
    if curve.hash == "shake256":
        missing["kdf"] = "its hash is SHAKE256, over which no standard defines HMAC"
    if SpecKind.ECDSA not in kind:
        missing["recover"] = "only an ECDSA signature gives its key away"
    elif SpecKind.RECOVERABLE not in kind:
        missing["recover"] = f"with a cofactor of {curve.cofactor}, two bits do not tell which point gave r"
    if SpecKind.BIP_340 not in kind:
        missing["schnorr"] = "BIP 340 is defined only on secp256k1, with SHA-256"
    return missing


def available_ops(spec: Spec) -> frozenset[str]:
    """The operations that this spec has: those of --ops all."""
    return frozenset(OPS).difference(missing_ops(spec))


def default_ops(spec: Spec) -> frozenset[str]:
    """Those that a bundle has without --ops. The others must be asked for, so that such a bundle stays small."""
    kind = kind_of(spec)
    by_name = {
        *_OPT_IN,
        *(["point"] if SpecKind.X_ONLY in kind else []),
        *(["encode"] if SpecKind.EDDSA in kind else []),
    }
    return available_ops(spec) - by_name
