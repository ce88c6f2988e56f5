"""Whether a bundle fits its part, as far as that is known without a compiler."""

from collections.abc import Mapping

from curvesmith.errors import UsageError
from curvesmith.source.builder import BundleBuilder


def check_capacity(builder: BundleBuilder, stack: Mapping[str, int]) -> None:
    """`stack` has an upper bound for each public function. For flash only the kernels' size is known, a lower bound."""
    options, target, size = builder.options, builder.options.target, builder.kernels.size
    if options.opt == "fit":  # which judges that for itself
        return
    smaller = f"{'' if options.opt == 'size' else 'use --opt size, or '}leave out what is not needed with --ops"
    measure = f"measure it with `gen bench`, and if need be {smaller}"
    if target.flash is not None:
        usage = f"the kernels and tables alone take {size:,} of {target.title}'s {target.flash:,} bytes of flash"
        if size > target.flash:
            raise UsageError(f"the bundle cannot fit: {usage}", smaller)
        if size > target.flash * 2 // 3:
            builder.warnings.append(f"the bundle may not fit: {usage}; {measure}")
    if target.ram is not None and stack:
        # Only a warning: the other functions may fit, and some parts can keep their stack in FRAM or external RAM.
        name, depth = max(stack.items(), key=lambda item: item[1])
        usage = f"its deepest function, {name}, takes up to {depth:,} bytes of stack"
        usage += f", and {target.title} has {target.ram:,} of RAM"
        if depth >= target.ram:
            builder.warnings.append(f"the bundle does not fit: {usage}; {smaller}")
        elif depth > target.ram * 3 // 4:
            builder.warnings.append(f"the bundle may not fit: {usage}; {measure}")
