"""The API table is true of the compiled bundles, of the first release's, and of docs/c-api.md."""

import re
import subprocess
from dataclasses import replace

import pytest

from curveproof.folder import read_folder
from curvesmith.options import available_ops
from curvesmith.spec.load import load_shipped
from curvespec.api import FUNCTIONS, SIZE_MACROS, functions_of, kind_of, public_functions, size_macros_for, sizes_of
from curvespec.api_types import Direction, LengthParameter, NamedSize, ResultKind, SpecKind
from curvespec.status import Status
from support.bundles import ROOT, unproved
from support.protocols import STRICT, sources
from support.toy import spec_named

MANUAL = (ROOT / "docs" / "c-api.md").read_text()
RELEASED = sorted({path.parent for path in (ROOT / "tests" / "releases").glob("*/*/*_point.h")})
SPECS = ["toy_wm3", "toy_sm2", "toy_mont", "toy_ed", "toy_fp2", "p192", "curve25519", "secp256k1", "ed448"]
SUBSETS = [
    *(("toy_wm3", op) for op in ("field", "point", "ecdh", "sign", "verify", "hash", "encode")),
    ("toy_sm2", "verify"),
    ("curve25519", "sign"),
    ("curve25519", "verify"),
]


def gcc(folder, text, *options):
    command = ["gcc", *STRICT, f"-I{folder}", *options, "-xc", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def declaration(function, prefix, bound):
    """A prototype, printed without the generator's help. `bound` writes an array's size."""

    def parameter(each):
        ctype = each.ctype.format(P=prefix)
        if not each.pointer:
            return f"{ctype} {each.name}"
        declarator = f"{each.name}[{bound(each.size)}]" if isinstance(each.size, NamedSize) else f"*{each.name}"
        return f"{'const ' if each.direction is Direction.IN else ''}{ctype} {declarator}"

    result = "void" if function.result is ResultKind.VOID else "int"
    return f"{result} {prefix}_{function.name}({', '.join(map(parameter, function.parameters)) or 'void'});"


def check_headers(folder, scratch, functions=None):
    """gcc finds exactly the table's functions, with its types and array bounds, and exactly its sizes and codes."""
    bundle = read_folder(folder).bundle
    prefix, upper, sizes = bundle.prefix, bundle.prefix.upper(), sizes_of(bundle.spec)
    if header := bundle.options["external-hash"]:
        (scratch / header).write_text(f"typedef int {prefix}_hash_ctx;\n")
    includes = "".join(f'#include "{prefix}{header}"\n' for header in (".h", "_point.h", "_field.h"))
    functions = functions or functions_of(bundle)

    gcc(folder, includes, f"-I{scratch}", "-fsyntax-only", "-aux-info", scratch / "declared")
    declared = re.findall(rf"/{prefix}(\w*\.h):.* {prefix}_(\w+) \(", (scratch / "declared").read_text())
    declared = [(header, name) for header, name in declared if f"{prefix}_{name}" != bundle.options["hook"]]
    assert sorted(declared) == sorted((function.header, function.name) for function in functions)

    again = "\n".join(declaration(function, prefix, sizes.get) for function in functions)
    gcc(folder, includes + again, f"-I{scratch}", "-c", "-Warray-parameter=2", "-o", scratch / "again.o")

    macros = dict(
        re.findall(rf"#define {upper}_(\w+) \(?(-?\d+)\)?\n", gcc(folder, includes, f"-I{scratch}", "-E", "-dM"))
    )
    expected = {size.macro: sizes[size] for size in size_macros_for(bundle.spec, bundle.options["ops"])}
    expected |= {code.macro: code for code in Status if not (code is Status.HASH and bundle.version == "0.1.0")}
    if bundle.version != "0.1.0":
        parts = zip(("MAJOR", "MINOR", "PATCH"), bundle.version.split("."), strict=True)
        expected |= {f"VERSION_{name}": int(number) for name, number in parts}
    assert {name: int(value) for name, value in macros.items()} == expected


def check_definitions(folder, scratch):
    """The bundle defines each function, and its definitions agree with its headers."""
    files = sorted(folder.glob("*.c"))
    subprocess.run(["gcc", "-std=c99", "-Wall", "-Werror", "-r", *files, "-o", scratch / "all.o"], check=True)
    defined = subprocess.check_output(["nm", "-gUj", scratch / "all.o"], text=True).split()
    assert set(public_functions(read_folder(folder).bundle)) <= set(defined)


def test_the_specs_below_reach_every_row():
    kinds = [kind_of(spec_named(name)) for name in SPECS]
    assert all(any(row.kind in kind for kind in kinds) for row in (*FUNCTIONS, *SIZE_MACROS))
    assert all(any(each in kind for kind in kinds) for each in SpecKind)


@pytest.mark.parametrize("name", SPECS)
def test_each_kind_of_spec_has_what_the_table_says(name, tmp_path):
    folder = sources(name, ",".join(sorted(available_ops(spec_named(name)))), "--opt", "size")
    check_headers(folder, tmp_path)
    check_definitions(folder, tmp_path)


@pytest.mark.parametrize(("name", "ops"), SUBSETS)
def test_each_operation_brings_what_the_table_says(name, ops, tmp_path):
    check_headers(sources(name, ops, "--opt", "size"), tmp_path)


def test_an_external_hash_and_a_hook_are_no_part_of_the_api(tmp_path):
    folder = sources("toy_sm2", "sign,hash", "--opt", "size", "--external-hash", "mine.h", "--hook", "t_feed")
    check_headers(folder, tmp_path)
    assert not any(name.startswith(("t_hash", "t_feed")) for name in read_folder(folder).record.functions)


def test_a_prime_has_only_its_field(tmp_path):
    check_headers(unproved("--prime", "251", "--isa", "c"), tmp_path)


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_released_bundle_has_what_the_table_says(folder, tmp_path):
    """Its headers were not printed from the table."""
    check_headers(folder, tmp_path)
    found = read_folder(folder)
    assert public_functions(found.bundle) == list(found.record.functions)


@pytest.mark.parametrize("wrong", [{"size": NamedSize.PUBLIC_KEY}, {"direction": Direction.OUT}, {"ctype": "char"}])
def test_a_wrong_parameter_is_noticed(wrong, tmp_path):
    folder = sources("toy_wm3", "ecdh", "--opt", "size")
    *others, ecdh = functions_of(read_folder(folder).bundle)
    secret, priv, peer = ecdh.parameters
    with pytest.raises(AssertionError, match=r"t_ecdh|priv"):
        check_headers(folder, tmp_path, [*others, replace(ecdh, parameters=(secret, replace(priv, **wrong), peer))])


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.name)
def test_a_row_is_consistent(function):
    parameters = {each.name: each for each in function.parameters}
    for each in function.parameters:
        assert (each.size is not None) == (each.ctype in ("uint8_t", "void") and each.pointer)
        assert each.pointer or each.direction is Direction.IN
        if isinstance(each.size, LengthParameter):
            assert parameters[each.size.name].ctype == "size_t"
    has_secret = any(each.secret for each in function.parameters)
    assert function.wipes == (has_secret and function.header != "_field.h" and function.name != "wipe")
    assert function.result is ResultKind.STATUS or not function.errors
    if function.errors and any(each.size for each in function.outputs):
        assert function.zeroes_on_failure


def test_the_manual_declares_exactly_the_tables_functions():
    """It gives those of Fp² in a sentence."""

    def tokens(text):
        return tuple(re.findall(r"\w+|\S", text))

    printed = re.findall(r"^(?:int|void) +P_\w+\([^)]*\);", MANUAL, flags=re.MULTILINE)
    rows = [function for function in FUNCTIONS if function.kind is not SpecKind.FP2]
    assert set(map(tokens, printed)) == {tokens(declaration(row, "P", lambda size: size.name)) for row in rows}


def test_the_manual_has_the_tables_codes_and_sizes():
    codes = re.findall(r"^\| `P_(\w+)` \| (−?\d+) \|", MANUAL, flags=re.MULTILINE)
    assert {name: int(value.replace("−", "-")) for name, value in codes} == {code.macro: code for code in Status}

    rows = [line.split("|")[1:-1] for line in MANUAL.partition("### Sizes\n\n")[2].partition("\n\n")[0].splitlines()]
    for column, name in (
        (1, "p256"),
        (1, "sm2"),
        (2, "p384"),
        (3, "p521"),
        (4, "curve25519"),
        (5, "secp256k1"),
        (6, "ed448"),
    ):
        filled = (row for row in rows[2:] if row[column].strip())
        printed = {size: int(row[column]) for row in filled for size in re.findall(r"`(\w+)`", row[0])}
        spec = load_shipped(name)
        assert printed == {size.name: sizes_of(spec)[size] for size in size_macros_for(spec, available_ops(spec))}
