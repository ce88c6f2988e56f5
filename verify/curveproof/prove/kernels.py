"""Proves every kernel of a bundle, from the text that ships."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, product

from curveproof.errors import Refusal
from curveproof.isa import features_of, isa_named, syntax_for
from curveproof.machine.listing import Listing
from curveproof.prove.contracts import contract_for
from curveproof.prove.execution import Buffer, Program, Word, execute
from curveproof.prove.goals import Contract
from curveproof.prove.rounds import check_other_files
from curveproof.spread import Spread
from curvespec.bundle import Bundle, Proof
from curvespec.kernels import Convention, KernelId

_CHAINS = (KernelId("inv", field="fe"), KernelId("root", field="fe"))


@dataclass(frozen=True)
class KernelProofs:
    """`tables` has each one's entries, and `table_limbs` their width, by name without the prefix.

    `sequences` are the functions of `program` that call kernels, and are left to the prover of formulas.
    """

    proofs: list[Proof]
    tables: dict[str, list[int]]
    table_limbs: dict[str, int]
    program: Program | None = None
    sequences: Sequence[str] = ()
    contracts: Mapping[str, Contract] = field(default_factory=dict)  # of each proved kernel, by its symbol


def kernel_file(bundle: Bundle) -> str:
    return f"{bundle.prefix}_kernels{isa_named(bundle.isa).suffix}"


def programs(bundle: Bundle) -> list[Program]:
    """The kernel file under every setting of the macros that its guards leave open; first with none defined."""
    isa, name = isa_named(bundle.isa), kernel_file(bundle)
    _check_part(bundle)
    if name not in bundle.files:
        raise Refusal("the file of kernels is missing", file=name)
    macros = isa.syntax(bundle).macros if isa.syntax else ()
    settings = [defined for count in range(len(macros) + 1) for defined in combinations(macros, count)]
    try:
        return [Program(bundle, isa.semantics, isa.read(bundle.files[name], bundle, d), d) for d in settings]
    except Refusal as refusal:
        raise refusal.at(file=name) from None


def prove_kernels(
    bundle: Bundle, progress: Callable[[str], None] = lambda _: None, spread: Spread = map
) -> KernelProofs:
    first, *others = programs(bundle)
    check_other_files(bundle, kernel_file(bundle))
    proofs, contracts = [], {}
    try:
        _check_fields(bundle)
        tables = _tables(bundle, first.listing)
        sequences = [name for name in first.listing.functions if _is_sequence(name, bundle)]
        for name in sequences:
            if any(_differs(name, first, other) for other in others):
                cause = "a sequence of calls, and all that it reaches, must be the same whatever macros are defined"
                raise Refusal(cause, line=first.listing.functions[name].line, function=name)
        names, reached = [name for name in first.listing.functions if name not in sequences], set[int]()
        results = iter(spread(partial(_prove_in_every_build, first, others), names))
        for name in names:
            progress(f"proving {name}")
            reached |= next(results)
            contracts[name] = contract_for(KernelId.of_symbol(name, bundle.prefix), bundle, tables)
            proofs.append(Proof(name, contracts[name].statement, first.semantics.assumptions))
        if isa_named(bundle.isa).syntax:  # the grammar of portable C leaves no way past a line
            _check_reached([program.listing for program in (first, *others)], sequences, reached)
            _check_landing_pads(first.listing, syntax_for(bundle).landing_pad)
    except Refusal as refusal:
        raise refusal.at(file=kernel_file(bundle)) from None
    bits = bundle.limb_bits
    entries = {
        name: [sum(limb << bits * j for j, limb in enumerate(data[i : i + width])) for i in range(0, len(data), width)]
        for name, (width, data) in tables.items()
    }
    widths = {name: width for name, (width, _) in tables.items()}
    return KernelProofs(proofs, entries, widths, first, sequences, contracts)


def _check_landing_pads(listing: Listing, pad: str) -> None:
    for name, function in listing.functions.items() if pad else ():
        first = next(each for each in function.statements if each.mnemonic)
        if " ".join((first.mnemonic, *first.operands)) != pad:
            raise Refusal(
                f"it must start with `{pad}`, where an indirect call may land", line=first.line, function=name
            )


def _is_sequence(name: str, bundle: Bundle) -> bool:
    """Whether a function in the file of kernels is a formula, an exponent chain or a thunk, which all call kernels."""
    kernel = KernelId.of_symbol(name, bundle.prefix)
    is_thunk = kernel is not None and kernel.convention is Convention.THUNK
    return is_thunk or kernel in _CHAINS or name.startswith(f"{bundle.prefix}_law_")


def _differs(name: str, first: Program, other: Program) -> bool:
    """Whether a function's proof under the first setting of the macros may not hold under the other."""
    syntax, names = syntax_for(first.bundle), [name]
    for each in names:
        function = first.listing.functions[each]
        mnemonics = {statement.mnemonic for statement in function.statements}
        if function != other.listing.functions[each] or syntax.depends_on_macros(mnemonics):
            return True
        names += {to for named in function.references.values() for kind, to in named if kind == "function"} - {*names}
    return False


def _prove_in_every_build(first: Program, others: Sequence[Program], name: str) -> set[int]:
    """Gives the lines that a proof has run."""
    prove_function(first, name)
    for other in others:
        if _differs(name, first, other):
            _prove_again(other, name)
    return set().union(*(f.reached for each in (first, *others) for f in each.listing.functions.values()))


def _prove_again(program: Program, name: str) -> None:
    try:
        prove_function(program, name)
    except Refusal as refusal:
        refusal.cause += f", where the compiler defines {' and '.join(program.defined)}"
        raise


def _check_part(bundle: Bundle) -> None:
    """The proofs rely on the part's features, so the record's must be those of the verifier's own table."""
    try:
        features = features_of(bundle.isa, bundle.cpu)
        if features != bundle.features:
            raise Refusal(
                f"{bundle.cpu} has the features {sorted(features)}, and the record says {sorted(bundle.features)}"
            )
    except Refusal as refusal:
        raise refusal.at(file=f"{bundle.prefix}.json") from None


def _check_reached(listings: Sequence[Listing], sequences: Sequence[str], reached: set[int]) -> None:
    """No proof says anything of a line that never runs."""
    functions = [f for listing in listings for name, f in listing.functions.items() if name not in sequences]
    for function in functions:
        for statement in function.statements:
            if statement.mnemonic and statement.line not in reached:
                raise Refusal("no path reaches this line: remove it", line=statement.line, function=function.name)


def _check_fields(bundle: Bundle) -> None:
    """The record's representations are claims too: they must be of the spec's moduli, and able to hold them."""
    moduli = {"fe": bundle.spec.prime, "sc": bundle.spec.curve.order if bundle.spec.curve else 0}
    for name, form in bundle.fields.items():
        if form.modulus != moduli.get(name):
            cause = f"the modulus of the field {name} is not the one that the spec gives"
            raise Refusal(cause, file=f"{bundle.prefix}.json")
        fits = form.modulus <= form.bound <= 1 << bundle.limb_bits * form.limbs
        if not fits or form.radix % form.modulus == 0:
            raise Refusal(f"the record's representation of {name} does not suit the spec")


def _tables(bundle: Bundle, listing: Listing) -> dict[str, tuple[int, Sequence[int]]]:
    tables: dict[str, tuple[int, Sequence[int]]] = {}
    for symbol, table in listing.tables.items():
        count = listing.entries[symbol]
        if (
            not symbol.startswith(f"{bundle.prefix}_table_")
            or not 0 < count <= min(len(table), 1 << bundle.limb_bits)
            or len(table) % count
        ):
            raise Refusal(f"the table {symbol} has a wrong name or size")
        tables[symbol.removeprefix(f"{bundle.prefix}_table_")] = len(table) // count, table
    return tables


def prove_function(program: Program, name: str) -> Contract:
    """Prove one kernel for each value of its public arguments, and for each aliasing that could matter."""
    bundle, function = program.bundle, program.listing.functions[name]
    line = function.line
    try:
        kernel = KernelId.of_symbol(name, bundle.prefix)
        contract = contract_for(kernel, bundle, _tables(bundle, program.listing))
        _check_even(program, name, kernel)
        if kernel and kernel.convention is not Convention.PLATFORM:
            private = isa_named(bundle.isa).private.get(kernel.convention)
            if private is None:
                raise Refusal(f"on {bundle.isa} every kernel follows the platform's calling convention")
            program = replace(program, semantics=private)
        parameters = contract.parameters
        bounds = {p.name: p.bound for p in parameters if isinstance(p, Word) and p.bound and not p.public}
        bounds |= {name: p.bound for p in parameters if isinstance(p, Buffer) and p.bound for name in p.split(())}
        for public in _public_values(parameters):
            waiting: list[Mapping[str, str]] = [{}]
            for same in waiting:
                run = execute(program, function, parameters, contract.returns, public, same)
                line = run.line
                try:
                    contract.goal.prove(run, bounds)
                except Refusal as refusal:
                    refusal.cause += "".join(f", when {x} is {y}" for x, y in same.items())
                    raise
                if not same:
                    waiting += _aliasings(contract, run.memory.overtaken)
    except Refusal as refusal:
        raise refusal.at(function=name, line=line) from None
    return contract


def _check_even(program: Program, name: str, kernel: KernelId | None) -> None:
    """Only a kernel whose name says so may take a time that depends on its operands, or jump to one that does."""
    if kernel and kernel.vartime:
        return
    function, prefix = program.listing.functions[name], program.bundle.prefix
    for index, (line, mnemonic, _, _) in enumerate(function.statements):
        targets = (KernelId.of_symbol(to, prefix) for _, to in function.references.get(index, ()))
        if mnemonic in isa_named(program.bundle.isa).uneven or any(each and each.vartime for each in targets):
            raise Refusal(f"the time of this {mnemonic} depends on its operands, which may be secret", line=line)


def _public_values(parameters: Sequence[Buffer | Word]) -> Iterator[dict[str, int]]:
    words = [p for p in parameters if isinstance(p, Word) and p.public]
    for values in product(*(range(word.bound) for word in words)):
        yield {word.name: value for word, value in zip(words, values)}


def _aliasings(contract: Contract, overtaken: set[tuple[str, str]]) -> list[Mapping[str, str]]:
    """The aliasings that need a run of their own.

    If an input is never read at an index after the output was written there, then every load sees what it saw with the
    buffers apart, and the proof carries over. Equal inputs are a special case of any inputs.
    """
    outputs = {p.name for p in contract.parameters if isinstance(p, Buffer) and "w" in p.access}
    if not any(pair in overtaken or pair[1] in outputs for pair in contract.aliases):
        return []
    subsets = (pairs for count in range(len(contract.aliases)) for pairs in combinations(contract.aliases, count + 1))
    return [{second: first for first, second in pairs} for pairs in subsets]
