"""A Montgomery curve by x alone, as in RFC 7748."""

from curvesmith.curve.routines import Routines
from curvesmith.errors import UsageError
from curvesmith.formula.fields import Fields
from curvesmith.maths.primes import split_twos
from curvesmith.source.builder import BundleBuilder
from curvespec.spec import Curve


class XOnly(Routines):
    """The routines of templates/curve/xonly/."""

    def __init__(self, builder: BundleBuilder, fields: Fields, emitted: set[str], curve: Curve) -> None:
        super().__init__(builder, fields, emitted)
        if builder.options.scalar_mul not in ("auto", "ladder"):
            cause = f"--scalar-mul {builder.options.scalar_mul} needs y, which keys on a Montgomery curve lack"
            raise UsageError(cause, "use --scalar-mul ladder or auto")
        self.curve = curve
        builder.strategies["scalar-mul"] = "ladder"

    def _values(self) -> dict[str, object]:
        formulas = self.fields.formulas
        bits, cleared = self.builder.spec.prime.bit_length(), split_twos(self.curve.cofactor)[1]
        return {
            **super()._values(),
            "curve": self.curve,
            "bits": bits,
            "all_ones": ((1 << bits) - 1) % self.builder.spec.prime,  # what a source that is stuck at ones gives
            # Clamping sets the scalar's top bit and clears its lowest ones. The ladder reads the bits in between.
            "cleared": cleared,
            "steps": bits - 1 - cleared,
            "first_byte": (bits - 2) // 8,
            "first_mask": 1 << (bits - 2) % 8,
            "step": formulas.named("montgomery", "ladder-step", in_place=True),
            "doubles": self.builder.options.has("details") and self.builder.options.target.tuning.ladder_doublings,
            "double": formulas.named("montgomery", "double", in_place=True),
        }
