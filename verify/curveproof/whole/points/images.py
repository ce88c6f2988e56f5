"""The lemma for the map (x, y) -> (beta*x, y), on a Weierstrass curve with a = 0."""

from dataclasses import dataclass
from typing import Any

from curveproof.model.automorphism import automorphism_of
from curveproof.whole.failures import require
from curveproof.whole.kernels.calls import own_object
from curveproof.whole.language.objects import new_object
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import PointerType
from curveproof.whole.obligations import Lemma
from curveproof.whole.points.blame import Troubles
from curveproof.whole.points.storage import PointStore


@dataclass(frozen=True)
class Image(Lemma):
    """(q): it multiplies the element x by beta, and leaves y. So it takes an affine point to its image."""

    outline = "v:p"

    def prove(self, run: Run) -> None:
        store, found = run.theory(PointStore), automorphism_of(run.bundle.spec)
        require(found, "the curve has an automorphism of order 3")
        assert found
        self.require_prototype(run, None, PointerType(store.type("affine")))
        store.write_any(q := new_object("q", store.type("affine")), "affine")
        before = store.elements(q, "affine")
        run.call(q)
        after, equal = store.elements(q, "affine"), store.values.are_equal
        require(equal(after["x"], before["x"] * found.beta) and equal(after["y"], before["y"]), "q is (beta*x, y)")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (q,), store = arguments, run.theory(PointStore)
        if (point := store.read(q, "affine")) and (image := store.group.image(point)):
            return own_object(q).write(store.width, store.cells("affine", image))
        run.theory(Troubles).lose(f"the operand of {self.symbol} is not known to be a point of order n")
        return store.write_any(q, "affine")
