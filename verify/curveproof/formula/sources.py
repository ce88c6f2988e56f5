"""What the proved C depends on outside its own functions: structs, tables and the routines that it calls."""

from collections.abc import Sequence
from dataclasses import replace

from curveproof.c.interface import check_types
from curveproof.c.reader import File, read
from curveproof.errors import Refusal
from curveproof.formula.syntax import ASSEMBLY, CFunction, CNode, Translator
from curveproof.prove.execution import Program
from curveproof.prove.kernels import KernelProofs
from curvespec.bundle import Bundle
from curvespec.kernels import KernelId
from curvespec.systems import SYSTEMS


class Sources:
    """`proved` starts as the kernels and grows as functions are proved. Nothing else may be called."""

    def __init__(self, bundle: Bundle, kernels: KernelProofs) -> None:
        self.bundle, self._kernels = bundle, kernels
        self.proved = {proof.function for proof in kernels.proofs}
        self.called: set[str] = set()  # by the function that is being proved
        self.inverting: set[str] = set()  # the functions that rest on an inversion by division steps
        self.text = read(bundle)
        prefix = bundle.prefix
        self._translator = Translator(prefix, str(bundle.options.get("hook") or ""))
        # Every struct of elements has one layout, since tables and casts rely on the order of its members.
        element = f"{prefix}_fe2" if bundle.spec.extension else f"{prefix}_fe"
        points = {name: system.coordinates for systems in SYSTEMS.values() for name, system in systems.items()}
        self._structs = {f"{prefix}_{name}": (element, members) for name, members in points.items()}
        self._structs[f"{prefix}_fe2"] = (f"{prefix}_fe", ("c0", "c1"))
        layouts = {
            f"{prefix}_limb": f"uint{bundle.limb_bits}_t",
            **{f"{prefix}_{name}": f"struct {{ {prefix}_limb v[{f.limbs}]; }}" for name, f in bundle.fields.items()},
        }
        for name, (kind, members) in self._structs.items():
            layouts[name] = f"struct {{ {' '.join(f'{kind} {member};' for member in members)} }}"
        check_types(self.text.headers, layouts)

    def file(self, name: str) -> File:
        """A file to prove. Every build must read it alike."""
        file = self.text.sources[name]
        file.require_one_reading()
        return file

    def functions(self, file: str) -> dict[str, CFunction]:
        """All of a file, by name."""
        return {function.name: function for function in map(self._translator.function, self.file(file).items)}

    @property
    def program(self) -> Program:
        """The file of kernels."""
        assert self._kernels.program is not None
        return self._kernels.program

    def assembled(self) -> list[CFunction]:
        """The functions of that file that call kernels, with the parameters that the headers declare for them."""
        functions, headers = [], self.text.headers
        for name in self._kernels.sequences:
            line = self.program.listing.functions[name].line
            if name not in headers.prototypes:
                raise Refusal("the headers do not declare it", line=line, function=name)
            try:
                declared = self._translator.declared(headers.prototypes[name])
            except Refusal as refusal:
                raise headers.refusal(refusal.cause, headers.prototypes[name]).at(function=name) from None
            functions.append(replace(declared, body=CNode(ASSEMBLY, line), line=line))
        return functions

    def members(self, type: str, element: str) -> tuple[str, ...]:
        """The members of a struct of elements."""
        kind, members = self._structs.get(type, ("", ()))
        if kind != element:
            raise Refusal(f"{type} is not a struct of {element} that the verifier knows")
        return members

    def limbs(self, field: str) -> int:
        """The limbs in an element."""
        if field == "fe2":
            return 2 * self.limbs("fe")
        if field not in self.bundle.fields:
            raise Refusal(f"the record has no field {field}")
        return self.bundle.fields[field].limbs

    def table(self, name: str) -> tuple[Sequence[int], int]:
        """The entries of the table that a proved kernel reads, and the limbs in each."""
        return self._kernels.tables[name], self._kernels.table_limbs[name]

    def value(self, field: str, stored: int) -> int:
        """The element of a prime field that these limbs stand for."""
        form = self.bundle.fields[field]
        if stored >= form.bound:
            raise Refusal("a stored constant is not below the field's bound")
        return stored * pow(form.radix, -1, form.modulus) % form.modulus

    def coefficients(self, stored: int) -> tuple[int, int]:
        """As `value`, for an element of Fp²."""
        high, low = divmod(stored, 1 << self.limbs("fe") * self.bundle.limb_bits)
        return self.value("fe", low), self.value("fe", high)

    def callee(self, name: str) -> KernelId:
        """The identity of a function that proved code calls. It must itself be proved."""
        if name not in self.proved:
            raise Refusal(f"it calls {name}, which is neither a kernel nor proved")
        self.called.add(name)
        return self.identity(name)

    def identity(self, name: str) -> KernelId:
        """What a function's name says that it computes."""
        kernel = KernelId.of_symbol(name, self.bundle.prefix)
        if kernel is None:
            raise Refusal(f"it has no contract: the name {name} spells no operation")
        return kernel
