"""Audits each public function that an image holds."""

from collections.abc import Callable, Collection
from typing import Any

from curveproof.audit.arguments import RETURN, Arguments, Entry, handles_secrets
from curveproof.audit.call import Call
from curveproof.audit.cells import secrets_of, union
from curveproof.audit.code import Code, span
from curveproof.audit.depths import Depths
from curveproof.audit.explore import Explorer, TooLong
from curveproof.audit.lifting.program import Program
from curveproof.audit.machine import Finding, Machine, State, Unbounded, Unfollowed
from curveproof.audit.outside import boundaries, linked_routines, stand_ins
from curveproof.audit.precision import Precision, Restart
from curveproof.audit.result.check import Results
from curveproof.audit.solver import Solver
from curveproof.audit.summaries import Summaries
from curveproof.audit.terms import Terms
from curveproof.audit.verdicts import NOT_NEEDED, PROVED, REFUSED, SOURCE_ONLY, Audit, Fault, Verdict
from curveproof.c.reader import read_headers
from curveproof.errors import BadImage, Refusal
from curveproof.machine.core import NoMeaning
from curveproof.machine.elf import LinkedImage
from curveproof.whole.failures import Wrong
from curveproof.whole.language.run import Context
from curvespec.api import functions_of
from curvespec.api_types import ApiFunction, ResultKind
from curvespec.bundle import Bundle

KEEP_WHOLE = "compile the bundle's files with -fno-lto, or link with -Wl,--undefined=NAME for each that you call"

_RENAMED = ("lto_priv", "llvm")  # what LTO adds to the name of a function that it leaves as it is
_ASSUMPTIONS = (
    "the code depends on where the stack and the buffers lie only through their alignment and overlap",
    "an interrupt leaves the registers and the stack as it found them; what it saves on the stack is not counted",
)


def require_marks(bundle: Bundle) -> None:
    """Raises BadImage for a bundle whose compiled code would not show where values become public."""
    if f"{bundle.prefix}_declassified." not in bundle.files.get(f"{bundle.prefix}_internal.h", ""):
        raise BadImage(
            f"this bundle, of version {bundle.version}, lacks the marks that an audit needs\n"
            "  fix: regenerate it with this version of `gen`, and link it again"
        )


def audit(
    bundle: Bundle,
    image: LinkedImage,
    progress: Callable[[str], None] = lambda _: None,
    only: Collection[str] | None = None,
    max_stack: int | None = None,
    context: Context | None = None,
) -> Audit:
    """Raises BadImage if there is nothing to audit. `only` has names of functions, without the prefix.

    Results are proved only with the `context` of the source proofs, for an image whose kernels have been compared.
    """
    require_marks(bundle)
    auditor = _Auditor(bundle, Program(image, bundle))
    rows = {f"{bundle.prefix}_{row.name}": row for row in functions_of(bundle) if only is None or row.name in only}
    places = {symbol: place for symbol in rows if (place := auditor.place_of(symbol)) is not None}
    verdicts = []
    for symbol, place in places.items():
        progress(f"auditing {symbol}")
        verdicts.append(auditor.verdict(symbol, rows[symbol], place))
    for verdict in verdicts if context else ():
        progress(f"proving the result of {verdict.function}")
        auditor.prove_result(verdict, rows[verdict.function], context)
    absent = [symbol for symbol in rows if symbol not in places]
    faults = [*auditor.faults, *filter(None, map(auditor.inlined, absent))]
    for each in verdicts:
        if max_stack is not None and (each.stack or 0) > max_stack:
            cause = f"it can take {each.stack:,} bytes of stack, and --max-stack is {max_stack:,}"
            fix = "give its thread more stack, or generate the bundle with a lower --max-stack"
            faults.append(Fault(f"{cause}\n  fix: {fix}", each.function, each.function))
    if not verdicts and not faults:
        cause = f"the image holds none of the bundle's public functions, such as {next(reversed(rows), '')}"
        raise image.unusable(
            cause, f"give the image that this bundle is linked into; if they were inlined, {KEEP_WHOLE}"
        )
    core = auditor.code.core
    assumptions = [*_ASSUMPTIONS, *core.assumptions, *sorted(auditor.assumptions)]
    return Audit(core.name, verdicts, faults, absent, assumptions, auditor.doubts)


class _Auditor:
    def __init__(self, bundle: Bundle, program: Program) -> None:
        self._bundle, self._program, self._core = bundle, program, program.core
        self.code = Code(program, bundle)
        outside = stand_ins(self.code, bundle)
        self._stand_ins = linked_routines(self.code, outside, bundle.prefix) | outside
        self._summaries = Summaries(self.code, self._stand_ins)
        self._headers = read_headers(bundle)
        self._back = program.unused_place(RETURN)
        self._depths = Depths(self.code, outside)
        self._machine: Machine = self._depths  # the one that ran last
        self._results: Results | None = None
        self.faults: list[Fault] = []
        self.doubts: list[Fault] = []
        self.assumptions: set[str] = set()

    def place_of(self, symbol: str) -> int | None:
        functions = self._program.functions()
        renamed = (name for name in functions if name.startswith(tuple(f"{symbol}.{word}." for word in _RENAMED)))
        return functions.get(symbol, functions.get(next(renamed, "")))

    def prove_result(self, verdict: Verdict, function: ApiFunction, context: Any) -> None:
        if self._results is None:
            places = (
                (name, self.place_of(name) or self._program.imports.get(name)) for name in self._headers.prototypes
            )
            self._results = Results(context, self.code, {name: place for name, place in places if place is not None})
        symbol = verdict.function
        verdict.why_source_only = self._results.why_not_tried(function, symbol)
        if verdict.why_source_only:
            return
        try:
            self._results.prove(symbol)
            verdict.result = PROVED
        except Refusal as refusal:
            is_wrong, verdict.why_source_only = isinstance(refusal, Wrong), refusal.cause
            cause = f"the linked code {'does not' if is_wrong else 'is not shown to'} compute its specification"
            fault = Fault(
                f"{cause}: {refusal.cause}", symbol, symbol, self._core.address_of(self.place_of(symbol) or 0)
            )
            fault.failing_input, fault.is_of_result = refusal.failing_input, True
            (self.faults if is_wrong else self.doubts).append(fault)

    def inlined(self, symbol: str) -> Fault | None:
        """For an absent function: a refusal if the image holds a part of it that no audited function reaches."""
        prefix = self._bundle.prefix
        parts = (symbol, f"{prefix}_do_{symbol.removeprefix(f'{prefix}_')}")
        for name, place in self._program.functions().items():
            stem, _, suffix = name.partition(".")
            is_part = stem in parts and not suffix.startswith("c.")  # with -flto, P_wipe.c.1f3a marks the file P_wipe.c
            if is_part and place not in self.code.blocks and not self.faults:
                cause = f"not audited: the compiler inlined it or fitted it to its callers, and left only {name}"
                return Fault(f"{cause}\n  fix: {KEEP_WHOLE}", symbol, name, self._core.address_of(place))
        return None

    def verdict(self, symbol: str, function: ApiFunction, place: int) -> Verdict:
        secret, wipes = handles_secrets(function), function.wipes
        verdict = Verdict(symbol, PROVED if secret else NOT_NEEDED, PROVED if wipes else NOT_NEEDED, PROVED)
        try:
            findings: set[Finding] = {Unbounded(place, writes=False)}
            if function.name != "selftest":  # which only calls the others
                findings = self._follow(verdict, function, place)
            unbounded = sorted(each for each in findings if isinstance(each, Unbounded))
            if unbounded and not secret:  # some paths were given up
                self._machine = self._depths
                verdict.stack = self._depths.of(place)
                findings |= self._depths.findings
        except Refusal as refusal:
            self.faults.append(self._fault(refusal, symbol))
            return Verdict(symbol, REFUSED if secret else NOT_NEEDED, REFUSED if wipes else NOT_NEEDED, REFUSED)
        self.assumptions |= {each for each in findings if isinstance(each, str)}
        for each in unbounded:
            verdict.memory = SOURCE_ONLY
            where = f"{self._core.address_of(each.place):#x} in {self._program.symbol_at(each.place)[0]}"
            verdict.unbounded.append(f"a {'write' if each.writes else 'read'} at {where}")
        return verdict

    def _follow(self, verdict: Verdict, function: ApiFunction, place: int) -> set[Finding]:
        """Runs it from each state in which a caller may enter it, and fills in the verdict. Raises Refusal."""
        terms, solver, precision = Terms(), Solver(), Precision()
        findings, depth = set[Finding](), 0
        for entry in Arguments(self.code, self._bundle, self._headers, terms).entries(function, place):
            outcomes, steps = None, 0
            while outcomes is None:
                self._machine = call = Call(self.code, entry, terms, solver, precision)
                call.steps = steps
                try:
                    outcomes = self._run(call, function, entry, precision)
                except Restart:
                    steps = call.steps
                except TooLong:
                    if entry.secrets:
                        raise
                    return {Unbounded(call.place, writes=False)}
            for call.state in outcomes if verdict.wiped == PROVED else ():
                if left := self._left_behind(call.state, entry):
                    call.place, call.callers, verdict.wiped = call.state.left_from, (), REFUSED
                    self.faults.append(self._fault(Refusal(left), verdict.function))
                    break
            findings |= call.findings
            depth = max(depth, entry.top - call.lowest)
            if not entry.sizes_are_known:
                verdict.memory = SOURCE_ONLY
        verdict.stack = depth + max(self.code.realignments.values(), default=0)
        return findings

    def _run(self, call: Call, function: ApiFunction, entry: Entry, precision: Precision) -> list[State]:
        try:
            outcomes = Explorer(call, self._summaries.replay, self._stand_ins).outcomes(call.state, self._back)
        except TooLong:
            raise
        except Refusal:
            precision.doubt(call.state.doubt)  # the path may be one that only a join has opened
            raise
        if not outcomes and not any(isinstance(each, Unbounded) for each in call.findings):
            raise Refusal("it never returns")
        for call.state in outcomes:
            call.place, call.callers = call.state.left_from, ()
            if call.stack_top() != entry.top:
                raise Refusal("it does not restore the stack pointer")
            if function.result is not ResultKind.VOID:
                call.reveal(call.get(self._core.result), "the status that it returns")
            for address, limit in entry.counters:
                call.require_below(call.peek(call.state, address), limit, "a counter that it leaves in the context")
        return outcomes

    def _left_behind(self, state: State, entry: Entry) -> str:
        """The secrets on the stack and in the registers, in words."""
        stack = {entry.top - at: cell for at, cell in state.memory.items() if at in entry.stack and secrets_of(cell)}
        held = {name: union(state.registers[span(node)]) for name, node in self._core.registers.items()}
        held = {name: cell for name, cell in held.items() if secrets_of(cell)}
        places = [f"in {', '.join(held)}"] if held else []
        if stack:
            count = f"{len(stack)} byte{'s' * (len(stack) > 1)}"
            places.append(f"in {count} of the stack, {min(stack)} to {max(stack)} below the caller's stack pointer")
        marks = union((*stack.values(), *held.values()))
        return f"it returns with data from {entry.name_secrets(marks)} {' and '.join(places)}" if places else ""

    def _fault(self, refusal: Refusal, symbol: str) -> Fault:
        call = self._machine
        program, place, cause = self._program, call.place, refusal.cause
        if missing := [name for name in boundaries(self._bundle) if name not in program.image.symbols]:
            cause += (
                f"\n  fix: if this is code of {missing[0]} that was inlined, mark that __attribute__((noinline, used))"
            )
        elif "depends on the secret" in cause and not program.declassified:
            cause += "\n  fix: if this is a test of validity, keep the local symbols that mark it: link without -x"
        fault = Fault(cause, symbol, program.symbol_at(place)[0], self._core.address_of(place))
        fault.is_undecided = isinstance(refusal, NoMeaning | Unfollowed)
        file, _, line = program.line_at(place).rpartition(":")
        fault.file, fault.line = file, int(line or 0)
        try:
            fault.instruction = program.instruction(place).text.strip()
        except Refusal:
            fault.instruction = ""
        fault.calls = [self._describe(each) for each in reversed(call.callers)]
        return fault

    def _describe(self, place: int) -> str:
        (name, _), line = self._program.symbol_at(place), self._program.line_at(place)
        return f"{self._core.address_of(place):#x} in {name}" + (f" ({line})" if line else "")
