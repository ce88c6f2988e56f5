"""The pipeline: a spec and options in, a bundle's files out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from curveproof.claims import ADAPTER_FUNCTION
from curveproof.spread import Spread
from curvesmith.bundle import layout
from curvesmith.bundle.capacity import check_capacity
from curvesmith.bundle.claims import with_claims
from curvesmith.bundle.completion import complete
from curvesmith.bundle.estimate import Estimate, estimate_of
from curvesmith.bundle.request import request_for
from curvesmith.bundle.selftest import add_selftest
from curvesmith.bundle.upgrades import describe, fastest_within
from curvesmith.curve.layer import add_curve
from curvesmith.formula.fields import Fields
from curvesmith.integration.adapters import Adapters
from curvesmith.options import Options
from curvesmith.protocol.layer import add_protocols
from curvesmith.source.builder import BundleBuilder
from curvespec.bundle import Bundle
from curvespec.record import Record, digest
from curvespec.spec import Spec


@dataclass(frozen=True)
class Built:
    """A bundle in memory. `texts` has every file but the record, by its path in the folder."""

    record: Record
    texts: dict[str, str]
    warnings: tuple[str, ...]
    estimate: Estimate

    @property
    def files(self) -> dict[str, str]:
        return {**self.texts, f"{self.record.request.prefix}.json": self.record.text()}

    @property
    def bundle(self) -> Bundle:
        return self.record.bundle(self.texts)


def build(
    spec: Spec, options: Options, progress: Callable[[str], None] = lambda _: None, spread: Spread = map
) -> Built:
    """Render a bundle and prove it. Raises UsageError or Refusal."""
    from curveproof.verify import verify

    built = render(spec, options, progress)
    findings = verify(built.bundle, progress, spread=spread)
    return replace(built, record=with_claims(built.record, built.bundle, findings))


def render(spec: Spec, options: Options, progress: Callable[[str], None] = lambda _: None) -> Built:
    """A bundle that has not been through the verifier, as its record says. The command never writes one."""
    if options.opt != "fit":
        return render_as_told(spec, options, progress)
    trial = cache(lambda upgrades: render_as_told(spec, replace(options, upgrades=upgrades), progress))
    return trial(fastest_within(spec, options, lambda upgrades: trial(upgrades).estimate))


def render_as_told(spec: Spec, options: Options, progress: Callable[[str], None] = lambda _: None) -> Built:
    """The same, where --opt fit takes the upgrades that the options name."""
    builder = BundleBuilder(spec, options, progress)
    fields = Fields(builder)
    group = add_curve(builder, fields)
    add_protocols(builder, fields, group)
    if "selftest" in options.ops:
        add_selftest(builder)
    if group is not None:
        group.finish()
    fields.finish()
    if options.opt == "fit":
        builder.strategies["upgrades"] = describe(builder)
    return assemble(builder)


def assemble(builder: BundleBuilder) -> Built:
    """Turn what the layers added to a builder into files."""
    request = request_for(builder.spec, builder.options)
    completion = complete(builder, layout.sources_of(builder, request))
    adapters = Adapters(builder)
    texts = layout.lay_out(builder, request, adapters.files)
    check_capacity(builder, completion.stack)
    estimate = estimate_of(builder, completion)
    record = Record(
        request=request,
        strategies={**builder.kernels.strategies, **builder.strategies},
        fields=dict(builder.kernels.representations),
        files={path: digest(text) for path, text in texts.items()},
        functions={},
        internal_functions={},
        adapter_functions=dict.fromkeys(adapters.functions, ADAPTER_FUNCTION),
    )
    return Built(with_claims(record, record.bundle(texts), None), texts, tuple(builder.warnings), estimate)
