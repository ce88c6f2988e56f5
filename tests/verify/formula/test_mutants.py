"""Bugs planted in the emitted C and in its tables are refused, with the function and the line."""

import re
from dataclasses import replace
from functools import cache

import pytest

from curveproof.errors import Refusal
from curvesmith.spec.load import load_shipped
from curvespec.spec import Spec
from support.fields import Subject, fields_for
from support.toy import toy_spec

FORMULAS, POWERS, FP2, HEADER = "t_formulas.c", "t_powers.c", "t_fe2.c", "t_internal.h"
MANY_ZEROS = 0x6A09E685  # a prime whose exponents a loop reads from a table
DOUBLE = "t_law_double_jacobian"
ENTRIES = {
    "toy_wa": ("double", "add-mixed", "add-sub", "add-update", "to-affine", "on-curve", "compare-x"),
    "toy_mont": ("ladder-step",),
    "toy_teda": ("add-extendedt", "inverted-add", "x-squared"),
    "toy_jq": ("projective-double",),
    "toy_fp2": ("add-halfniels", "projective-to-affine"),
}


@cache
def formulas(toy: str = "toy_wa", opt: str = "speed") -> Subject:
    spec = toy_spec(toy)
    fields = fields_for(spec, opt=opt)
    for name in ENTRIES[toy]:
        str(fields.formulas.named(spec.curve.model, name))
    subject = Subject.of(fields)
    assert len(subject.prove()) >= len(ENTRIES[toy])
    return subject


@cache
def powers(opt: str, prime: int = 2**31 - 19) -> Subject:
    subject = Subject.of(fields_for(Spec("t", prime), ops="field", opt=opt))
    assert set(subject.prove()) == {"t_fe_inv", "t_fe_root"}
    return subject


def refusal(subject: Subject) -> Refusal:
    with pytest.raises(Refusal) as caught:
        subject.prove()
    return caught.value


def mutations(line: str):
    """A dropped call, a wrong operation, swapped operands of a difference, and a result in the wrong slot."""
    name, target, *operands = re.findall(r"[^\s(),;]+", line)
    yield ""
    for right, wrong in (("_add", "_sub"), ("_mul", "_add")):
        if name.endswith(right):
            yield line.replace(right, wrong)
    if name.endswith("_sub"):
        yield f"{name}({target}, {operands[1]}, {operands[0]});"
    if "_get_" not in name and operands[0] != target:
        yield f"{name}({', '.join([operands[0], target, *operands[1:]])});"


def mutants(subject: Subject, file: str):
    """Each mutant of each call in a file's external functions. The mutated function goes first, to be met first."""
    head, *functions = re.split(r"(?m)^(?=T_NOINLINE void )", subject.bundle.files[file])
    for at, function in enumerate(functions):
        lines = function.split("\n")
        for number, line in enumerate(lines):
            for mutation in mutations(line) if line.startswith("    t_") and "(" in line else ():
                mutant = "\n".join([*lines[:number], mutation, *lines[number + 1 :]])
                text = "".join([head, mutant, *functions[:at], *functions[at + 1 :]])
                yield re.match(r"T_NOINLINE void (\w+)", function)[1], line, mutation, subject.with_text(file, text)


@pytest.mark.parametrize(("toy", "file"), [*((toy, FORMULAS) for toy in ENTRIES), ("toy_fp2", FP2)])
def test_no_wrong_call_is_proved(toy, file):
    refused = 0
    for function, line, mutation, mutant in mutants(formulas(toy), file):
        try:
            mutant.prove()
        except Refusal as error:
            assert (error.file, error.function) == (file, function) and error.line > 0
            refused += 1
        else:
            # A negated difference is still right if it is only squared, or only compared with zero.
            assert "_sub(" in line and sorted(line.strip()) == sorted(mutation), (function, mutation)
    assert refused >= 20


def test_a_refusal_gives_the_line_that_wrote_the_wrong_value_and_an_input():
    text = formulas().bundle.files[FORMULAS]
    last = re.findall(r"t_fe_sub\(&r->y.*", text[: text.index("\n}")])[-1]
    error = refusal(formulas().edited(FORMULAS, last, last.replace("_sub", "_add")))
    assert error.function == DOUBLE and "r->y is not" in error.cause
    assert text.splitlines()[error.line - 1].strip() == last
    assert error.failing_input.startswith("P = ")


def test_every_wrong_constant_is_refused():
    subject, p = formulas(), toy_spec("toy_wa").prime
    for index, value in enumerate(subject.tables["fe_constants"]):
        assert refusal(subject.with_entry("fe_constants", index, (value + 1) % p)).function.startswith("t_law_")
    beyond = subject.tables["fe_constants"][0] + p * subject.bundle.fields["fe"].bound
    assert "bound" in refusal(subject.with_entry("fe_constants", 0, beyond)).cause


def appended(statements: str) -> Subject:
    """With more statements at the end of the doubling."""
    return formulas().edited(FORMULAS, "\n}", f"\n{statements}\n}}")


def rescaled(factor: str) -> Subject:
    """The doubling, with z multiplied by what `factor` leaves in t[0]: the same point wherever that is not zero."""
    steps = ["&r->z, &r->z", *["&r->x, &r->x"] * 2, *["&r->y, &r->y"] * 3]
    return appended(factor + "".join(f"t_fe_mul({step}, &t[0]);" for step in steps))


def test_a_right_edit_is_still_proved():
    assert DOUBLE in rescaled("t[0] = r->z;").prove()


@pytest.mark.parametrize(
    ("factor", "cause"),
    [
        ("t[0] = r->x;", "may vanish outside"),
        ("t_fe_sub(&t[0], &r->x, &r->x);", "degenerate"),
        ("t_fe_inv(&t[0], &r->x); t_fe_mul(&t[0], &t[0], &r->x);", "an inverted value"),
    ],
)
def test_a_new_exceptional_input_is_refused(factor, cause):
    assert cause in refusal(rescaled(factor)).cause


def test_a_formula_that_is_right_only_without_overlap_is_refused():
    error = refusal(appended("t_fe_mul(&r->z, &p->y, &p->z);"))
    assert error.cause.endswith("when r is p")


@pytest.mark.parametrize(
    ("statements", "cause"),
    [
        ("t_fe_add(&p->x, &p->x, &p->x);", "overwrites an input"),
        ("t[9] = r->x;", "outside its array"),
        ("t[0] = r->w;", "names no object"),
        ("if (r->x) { return; }", "only counters"),
        ("if (r->x.v[0] & 1) { return; }", "only the limbs of a stored constant"),
        ("t_evil(&r->x);", "neither a kernel nor proved"),
        ("t_fe_mul(&t[0], &r->x);", "not called as a routine"),
        ("t_get_fe_constants(&t[0], 99);", "no such entry"),
        ("t_get_fe_constants(r, 0);", "not the size"),
        ("t[0] = t[1] = r->x;", "outside the C"),
        ("/* *\\\n/ r->x = r->y; /* */", "spliced"),
        ("/* *??/\n/ r->x = r->y; /* */", "spliced"),
        ("#if 0\nreturn;\n#endif", "under an #if"),
        ("t[010] = r->x;", "canonical number"),
        ("t[1 * 1] = r->x;", "outside the C"),
        ("while (0) { }", "outside the C"),
        ("{ t_fe t[3]; }", "outside the C"),
    ],
)
def test_c_that_is_unsafe_or_unmodelled_is_refused(statements, cause):
    error = refusal(appended(statements))
    assert cause in error.cause and error.file == FORMULAS and error.line > 0


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (FORMULAS, f"void {DOUBLE}", f"static void {DOUBLE}", "proof is missing"),
        (FORMULAS, f"void {DOUBLE}", "void t_twice", "no contract"),
        (FORMULAS, f"void {DOUBLE}", "void t_law_negate_jacobian", "is not"),
        (FORMULAS, f"void {DOUBLE}", "void t_law_double_projective", "is not"),
        (FORMULAS, "*r, const t_jacobian *p)", "*p, const t_jacobian *r)", "parameters must be"),
        (HEADER, "#define T_HOOK()", "#define t_fe_sub t_fe_add\n#define T_HOOK()", "macro t_fe_sub"),
        (HEADER, "#define T_HOOK()", "#/**/ def\\\nine x y\n#define T_HOOK()", "spliced"),
        (HEADER, "T_HOOK() ((void)0)", "T_HOOK() return", "raises to the power"),
        (HEADER, "struct { t_fe x, y, z; }", "union { t_fe x, y, z; }", "t_jacobian must be defined as"),
        (HEADER, "} t_jacobian;", "} t_jacobian;\ntypedef t_fe t_jacobian;", "defined twice"),
        (HEADER, "const t_jacobian *p);", 'const t_jacobian *p) __asm__("other");', "__asm__"),
        ("t_field.h", "v[2]", "v[1]", "t_fe must be defined as"),
        (POWERS, "void t_fe_inv", "static void t_fe_inv", "neither a kernel nor proved"),
    ],
)
def test_what_would_make_the_compiled_code_differ_is_refused(file, old, new, cause):
    assert cause in refusal(formulas().edited(file, old, new)).cause


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("void t_f(void) { t_law_triple_jacobian(0, 0); }", "proof is missing"),
        ("void t_f(void) { t_sc_inv(0, 0); }", "proof is missing"),
        (f"void {DOUBLE}(t_jacobian *r, const t_jacobian *p) {{ }}", "also defined"),
        (f"#define {DOUBLE} other", "macro"),
    ],
)
def test_another_file_cannot_stand_in_for_a_proof(text, cause):
    error = refusal(formulas().with_text("t_other.c", f'#include "{HEADER}"\n{text}\n'))
    assert cause in error.cause and (error.file, error.line) == ("t_other.c", 2)


def test_a_wrong_step_under_the_interpreter_is_refused():
    subject = formulas(opt="size")
    steps = subject.tables["formula_steps"]
    for index, step in enumerate(steps[: steps.index(0)]):
        target, first, second, _ = step.to_bytes(4, "little")
        operands = [] if target == first == second else [step ^ 8 << 8]  # a load has none, and repeats its target
        for wrong in (step ^ 8, step ^ 7, 0, *operands):  # the target, its struct, an early end
            assert refusal(subject.with_entry("formula_steps", index, wrong)).function == DOUBLE
    for old, new in (
        ("code >> 3", "code >> 2"),
        ("code = step[1]", "code = step[2]"),
        ("structs[1] = s1", "structs[1] = s2"),
    ):
        assert refusal(subject.edited(FORMULAS, old, new)).function == DOUBLE


def test_a_slot_in_bytes_must_name_the_start_of_the_right_element():
    fields = fields_for(load_shipped("p192"), 32, opt="size")
    for name in ENTRIES["toy_wa"]:
        str(fields.formulas.named("weierstrass", name))
    subject = Subject.of(fields)
    assert DOUBLE in subject.prove()
    assert "middle of an element" in refusal(subject.edited(FORMULAS, "code & 0xf8", "code & 0xf9")).cause
    assert refusal(subject.edited(FORMULAS, "code & 0xf8", "code & 0xf0")).function == DOUBLE


def test_every_wrong_link_of_a_chain_is_refused():
    subject = powers("speed")
    text = subject.bundle.files[POWERS]
    counts = list(re.finditer(r"(?<=, )\d+(?=, )|(?<=n > )1", text))
    assert len(counts) > 8
    for match in counts:
        error = refusal(subject.with_text(POWERS, f"{text[: match.start()]}{int(match[0]) + 1}{text[match.end() :]}"))
        assert "raises to the power" in error.cause and error.function in ("t_fe_inv", "t_fe_root")
        assert error.line > 0 and error.failing_input
    for function, _, _, mutant in mutants(subject, POWERS):
        assert refusal(mutant).function == function


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("i = 4", "i = 3", "raises to the power"),
        ("i > 0", "i > 1", "raises to the power"),
        ("mask = 0x80u", "mask = 0x40u", "raises to the power"),
        ("mask = 0x80u", "mask = 0x100u", "does not fit"),
        ("r, r, &base", "r, r, a", "when r is a"),
        ("i = 4", "i = 5", "stored constant"),
        ("v[i - 1]", "v[i - 2]", "width of an int"),
        ("mask >>= 1", "mask >>= 0", "outgrown"),
        ("base = *a;", "for (;; i = 0) { }", "does not end"),
        ("base = *a;", "", "never written"),
    ],
)
def test_a_wrong_loop_is_refused(old, new, cause):
    error = refusal(powers("size", MANY_ZEROS).edited(POWERS, old, new))
    assert cause in error.cause and error.function == "t_fe_inv"


@pytest.mark.parametrize(("old", "new"), [("i == 4", "i == 3"), ("i = 29", "i = 28"), (") == 0)", ") == 1)")])
def test_a_wrong_loop_that_names_its_zero_bits_is_refused(old, new):
    error = refusal(powers("size").edited(POWERS, old, new))
    assert "raises to the power" in error.cause and error.function == "t_fe_inv"


def test_a_wrong_stored_exponent_is_refused():
    subject = powers("size", MANY_ZEROS)
    index = subject.tables["fe_constants"].index(MANY_ZEROS - 2)
    assert "raises to the power" in refusal(subject.with_entry("fe_constants", index, MANY_ZEROS - 4)).cause


def test_a_table_of_another_width_is_refused():
    subject = formulas()
    kernels = replace(subject.kernels, table_limbs={"fe_constants": 3})
    assert "not the size" in refusal(replace(subject, kernels=kernels)).cause
