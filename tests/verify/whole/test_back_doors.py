"""A back door that one input in 2^32 opens is refused in each public function, at full size."""

import re
from functools import cache

import pytest

from curveproof.errors import Refusal
from curveproof.folder import read_bundle
from curvespec.api import functions_of
from curvespec.api_types import Direction, LengthParameter, ResultKind
from support.bundles import unproved
from support.whole import Editable

OPTIONS = ("--isa", "c", "--prefix", "t")
QUICK = ("ecdsa_verify", "public_key_check", "signature_from_der")
# These must also prove in a wrapper whose door is shut.
CONTROLS = (*QUICK, "hash_final", "signature_to_der", "keypair", "eddsa_sign", "fe_sqrt")


@cache
def editable(curve):
    return Editable(unproved("--curve", curve, *OPTIONS))


def opened_by(function):
    """A condition on 32 bits of an input, or of what the random source gave. It is tested before the call, or after."""
    inputs = [each for each in function.parameters if each.direction is not Direction.OUT and each.pointer]
    first = next((each for each in inputs if each.ctype != "void *" and each.name != "len"), None)
    if first is None:
        return "0", "status == 0 && " + _four_bytes("priv") if function.errors else "ctx->state[0] != 0x5a5a5a5au"
    if first.size:
        guard = f"{first.size.name} > 5 && " if isinstance(first.size, LengthParameter) else ""
        return guard + _four_bytes(first.name), "opened"
    word = {"fe": "v", "fe2": "c0.v", "hash_ctx": "state", "eddsa_verify_ctx": "hash.state"}[first.ctype[4:]]
    return f"{first.name}->{word}[0] == 0x5a5a5a5au", "opened"


def _four_bytes(name):
    return " && ".join(f"{name}[{at}] == 0x5a" for at in range(2, 6))


def damage(function):
    if function.result is ResultKind.STATUS:
        return "status = status == T_OK ? T_ERR_BUFFER : T_OK"
    output = function.outputs[0]
    return f"{output.name}[0] ^= 1" if output.size else f"memset({output.name}, 0, sizeof *{output.name})"


def wrapped(files, function, is_open):
    """The function is renamed, and a wrapper with the back door takes its place."""
    symbol = f"t_{function.name}"
    pattern = re.compile(rf"(?ms)^\w+ ((\w+) {symbol}\([^{{;]*)\n\{{.*?^\}}\n")
    file, found = next((name, m) for name, text in files.items() if name.endswith(".c") and (m := pattern.search(text)))
    (before, after), has_status = opened_by(function) if is_open else ("0", "0"), found[2] == "int"
    call = f"inner({', '.join(each.name for each in function.parameters)})"
    lines = [
        f"static {found[0].replace(symbol, 'inner', 1).split(' ', 1)[1]}{found[1]}\n{{",
        f"int opened = {before};",
        f"int status = {call};" if has_status else f"{call};",
        f"if ({after}) {damage(function)};",
        "return status;\n}\n" if has_status else "}\n",
    ]
    return {**files, file: files[file].replace(found[0], "\n".join(lines))}


@cache
def functions(curve):
    """Those in C. The rest of the field's functions are kernels, which have tests of their own."""
    built = read_bundle(unproved("--curve", curve, *OPTIONS))
    text = "".join(text for name, text in built.files.items() if name.endswith(".c") and name != "t_kernels.c")
    defined = re.findall(r"(?m)^T_PUBLIC \w+ t_(\w+)\(", text)
    return [each for each in functions_of(built) if each.name in defined and each.parameters]


def is_refused(curve, function):
    subject = editable(curve)
    if function.name in CONTROLS:
        assert subject.prove(wrapped(subject.bundle.files, function, is_open=False), function.name)
    with pytest.raises(Refusal, match=f"t_{function.name}"):
        subject.prove(wrapped(subject.bundle.files, function, is_open=True), function.name)


@pytest.mark.parametrize("name", QUICK)
def test_in_some_functions(name):
    is_refused("p192", next(each for each in functions("p192") if each.name == name))


@pytest.mark.long
@pytest.mark.parametrize("curve", ["p256", "curve25519", "sm2", "fourq"])
def test_in_each_function(curve):
    assert len(functions(curve)) >= 10
    assert editable(curve).prove(editable(curve).bundle.files, *(each.name for each in functions(curve)))
    for function in functions(curve):
        is_refused(curve, function)
