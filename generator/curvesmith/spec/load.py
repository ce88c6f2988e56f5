"""The ways to get a Spec: from a file, by a shipped name, or from a prime alone. Each raises UsageError."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from curvesmith.errors import UsageError
from curvesmith.resources import SPECS
from curvesmith.spec import openssl, std_curves, superscripts
from curvesmith.spec.check import check_spec
from curvesmith.spec.document import YamlNode, decode, read_bytes, read_file, read_text, tidy
from curvesmith.spec.flaw import Flaw
from curvesmith.spec.names import fold, quote, suggest
from curvesmith.spec.numbers import normalize, read_integer
from curvesmith.spec.parse import parse_identity, parse_names, parse_spec
from curvesmith.spec.weakness import warnings
from curvespec.spec import Curve, Spec

__all__ = [
    "find_shipped",
    "from_prime",
    "load_file",
    "load_shipped",
    "load_text",
    "shipped",
    "shipped_with_parameters",
    "warnings",
]


def load_file(path: str | Path) -> Spec:
    """The spec in a file, whatever its name: YAML, EC parameters as OpenSSL writes them, or an entry of std-curves."""
    data, file = read_bytes(path), str(path)
    if openssl.is_der(data):
        return _imported(openssl.read_der(data, file))
    text = tidy(raw := decode(data, file))
    if openssl.is_text(text):
        first, *others = map(_imported, openssl.read_text(text, file))
        if any(_parameters(each.prime, each.curve) != _parameters(first.prime, first.curve) for each in others):
            fix = "keep one set of parameters in the file, as text or as PEM"
            raise UsageError("the file describes more than one curve", fix, file=file, line=1)
        return first
    if std_curves.is_json(text):
        return _imported(std_curves.read_entry(text, file))
    return load_text(raw, file)


def load_text(text: str, file: str = "spec") -> Spec:
    """The spec in YAML text; `file` is for messages."""
    return parse_spec(read_text(text, file))


def from_prime(text: str) -> Spec:
    """The field of `--prime`, named fp."""
    try:
        spec = Spec("fp", read_integer(text))
        check_spec(spec)
    except (UsageError, Flaw) as error:
        if isinstance(error, Flaw) and superscripts.may_be_lost(normalize(text)):
            error = UsageError(f"{error.cause}: {superscripts.SUSPICION}", superscripts.FIX)
        raise UsageError(f"--prime {quote(text)}: {error.cause}", error.fix) from None
    return spec


def shipped() -> dict[str, tuple[str, ...]]:
    """The name of each shipped spec, with its aliases."""
    return {name: aliases for name, (aliases, _) in _catalog().items()}


def find_shipped(name: str) -> str | None:
    """The shipped spec that has this name or alias, if any."""
    return next((real for real, aliases in shipped().items() if fold(name) in map(fold, (real, *aliases))), None)


def load_shipped(name: str) -> Spec:
    """A shipped spec, by name or alias. Case, spaces, `-` and `_` do not matter."""
    real = find_shipped(name)
    if real is not None:
        return parse_spec(_catalog()[real][1])
    otherwise = f"give its parameters with --spec FILE (see docs/specs.md), or choose from {', '.join(shipped())}"
    fix = suggest(name, [each for real, aliases in shipped().items() for each in (real, *aliases)], otherwise)
    raise UsageError(f"no shipped curve is called {quote(name)}", fix)


def shipped_with_parameters(spec: Spec) -> str | None:
    """The name of the shipped spec whose curve has the same numbers, and those of this one's Edwards form, if any."""
    for known in _shipped_over(spec.prime):
        if known.curve and spec.curve:
            forms: list[tuple[Curve | None, Curve]] = [(known.curve, spec.curve)]
            if spec.curve.edwards:
                forms.append((known.curve.edwards, spec.curve.edwards))
            if all(theirs and _parameters(spec.prime, theirs) == _parameters(spec.prime, own) for theirs, own in forms):
                return known.name
    return None


def _shipped_over(prime: int) -> Iterator[Spec]:
    return (parse_spec(root) for _, root in _catalog().values() if parse_identity(root)[0] == prime)


def _imported(found: YamlNode | openssl.NamedCurve) -> Spec:
    """A spec from another tool's format, which does not say how the curve signs.

    If the numbers are those of a shipped curve, the spec takes that curve's signature scheme and object identifier.
    If the file gives no name, the spec takes the shipped curve's name, or else the file's.
    """
    if isinstance(found, openssl.NamedCurve):
        return _named_curve(found)
    entries = found.mapping("the spec")
    written = {fold(key): node for key, node in entries.items()}
    name = written.get("name", replace(found, value=Path(found.file).stem))
    others = {key: node for key, node in entries.items() if fold(key) != "name"}
    spec = parse_spec(replace(found, value=others | {"name": replace(name, value=_identifier(name.text("name")))}))
    if "signature" in written or "hash" in written or spec.curve is None:
        return spec
    for known in _shipped_over(spec.prime):
        for curve in (known.curve, known.curve and known.curve.edwards):
            if curve is not None and _parameters(known.prime, curve) == _parameters(spec.prime, spec.curve):
                curve = replace(curve, oid=spec.curve.oid or curve.oid)
                return replace(spec if "name" in written else known, curve=curve)
    return spec


def _named_curve(named: openssl.NamedCurve) -> Spec:
    by_oid = (name for name, (_, root) in _catalog().items() if named.oid and parse_identity(root)[1] == named.oid)
    real = next(by_oid, None) or find_shipped(named.name)
    if real is None:
        raise named.refusal()
    return load_shipped(real)


def _parameters(prime: int, curve: Curve | None) -> tuple[object, ...]:
    """The parameters by which imported curves are compared."""
    assert curve is not None
    return prime, curve.model, curve.a, curve.b, curve.d, curve.generator, curve.order, curve.cofactor


def _identifier(name: str) -> str:
    """The name, made fit for a spec and for a C prefix: `mnt2/1` becomes `mnt2-1`."""
    plain = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-_")
    return (plain if plain[:1].isalpha() else f"curve-{plain}")[:64].rstrip("-_")


@cache
def _catalog() -> dict[str, tuple[tuple[str, ...], YamlNode]]:
    catalog = {}
    for file_name in sorted(path.name for path in (SPECS / "curves").glob("*.yaml")):
        root = read_file(SPECS / "curves" / file_name)
        name, aliases = parse_names(root)
        catalog[name] = aliases, root
    return catalog
