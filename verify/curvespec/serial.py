"""A spec as JSON, for a bundle's record. Numbers are hex strings, and an element of Fp² is a list of two."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

from curvespec.errors import UnusableSpec
from curvespec.spec import COEFFICIENTS, ENDOMORPHISMS, HASHES, SIGNATURES, Curve, Endomorphism, Map, Spec, Value

_HEX = re.compile(r"0x[0-9a-f]{1,520}")


class _BaseField(NamedTuple):
    p: int
    extension: bool


def to_json(spec: Spec) -> dict[str, Any]:
    """Plain data that `from_json` turns back into an equal spec."""
    data = {"name": spec.name, "aliases": list(spec.aliases), "prime": hex(spec.prime), "extension": spec.extension}
    curve = spec.curve
    if curve is None:
        return {**data, "curve": None}
    details = {
        "model": curve.model,
        **_equation_to_json(curve),
        "order": hex(curve.order),
        "cofactor": hex(curve.cofactor),
        "signature": curve.signature,
        "hash": curve.hash,
        "oid": curve.oid,
        "edwards": curve.edwards and _equation_to_json(curve.edwards),
    }
    if curve.endomorphisms:
        details["endomorphisms"] = {
            name: _endomorphism_to_json(each) for name, each in zip(ENDOMORPHISMS, curve.endomorphisms)
        }
    return {**data, "curve": details}


def _endomorphism_to_json(endomorphism: Endomorphism) -> dict[str, Any]:
    maps = [{"name": each.name, "steps": [" = ".join(step) for step in each.steps]} for each in endomorphism.maps]
    return {"eigenvalue": hex(endomorphism.eigenvalue), "maps": maps}


def _equation_to_json(curve: Curve) -> dict[str, Any]:
    x, y = (_value_to_json(value) for value in curve.generator)
    coefficients = {name: _value_to_json(getattr(curve, name)) for name in COEFFICIENTS[curve.model]}
    return {**coefficients, "generator": {"x": x, "y": y}}


def _value_to_json(value: Value) -> str | list[str]:
    return hex(value) if isinstance(value, int) else [hex(part) for part in value]


def from_json(data: object) -> Spec:
    """A spec of the right shape, from data that may be hostile. The verifier checks its numbers."""
    field = _BaseField(_number(_member(data, "prime", str), "prime"), _member(data, "extension", bool))
    aliases = _member(data, "aliases", list)
    if not all(isinstance(alias, str) for alias in aliases):
        raise _malformed("aliases", "a list of names")
    curve = _member(data, "curve", dict, optional=True)
    name = _member(data, "name", str)
    spec = Spec(name, field.p, field.extension, None if curve is None else _curve(field, curve), tuple(aliases))
    _check_keys(data, to_json(spec))
    return spec


def _check_keys(data: object, written: Any) -> None:
    """The data may have no key, at any depth, that is not written for the spec that it gave."""
    if isinstance(data, dict):
        for key, value in data.items():
            if key not in written:
                raise UnusableSpec(key, "is not a known key")
            _check_keys(value, written[key])
    elif isinstance(data, list):
        for pair in zip(data, written, strict=True):
            _check_keys(*pair)


def _curve(field: _BaseField, data: object) -> Curve:
    model = _choice(data, "model", COEFFICIENTS)
    curve = Curve(
        model=model,
        order=_number(_member(data, "order", str), "order"),
        cofactor=_number(_member(data, "cofactor", str), "cofactor"),
        signature=_choice(data, "signature", SIGNATURES),
        hash=_choice(data, "hash", HASHES),
        oid=_member(data, "oid", str, optional=True),
        **_equation(field, model, data),
    )
    if (both := _member(data, "endomorphisms", dict, optional=True)) is not None:
        curve = replace(curve, endomorphisms=tuple(_endomorphism(_member(both, name, dict)) for name in ENDOMORPHISMS))
    form = _member(data, "edwards", dict, optional=True)
    if form is None:
        return curve
    return replace(curve, edwards=replace(curve, model="edwards", oid=None, **_equation(field, "edwards", form)))


def _endomorphism(data: object) -> Endomorphism:
    maps = []
    for each in _member(data, "maps", list):
        steps = _member(each, "steps", list)
        if not all(isinstance(step, str) for step in steps):
            raise _malformed("steps", "a list of assignments")
        maps.append(Map(_member(each, "name", str), tuple(step.partition(" = ")[::2] for step in steps)))
    return Endomorphism(_number(_member(data, "eigenvalue", str), "eigenvalue"), tuple(maps))


def _equation(field: _BaseField, model: str, data: object) -> dict[str, Any]:
    generator = _member(data, "generator", dict)
    coefficients = {name: _value(field, data, name) for name in COEFFICIENTS[model]}
    return {**coefficients, "generator": (_value(field, generator, "x"), _value(field, generator, "y"))}


def _value(field: _BaseField, data: object, key: str) -> Value:
    texts = _member(data, key, list) if field.extension else [_member(data, key, str)]
    parts = [_number(text, key) for text in texts]
    if len(parts) != (2 if field.extension else 1) or max(parts) >= field.p:
        raise _malformed(key, "a reduced element of the field")
    return (parts[0], parts[1]) if field.extension else parts[0]


def _number(text: object, key: str) -> int:
    if not isinstance(text, str) or not _HEX.fullmatch(text):
        raise _malformed(key, "a hex string of a supported size")
    return int(text, 16)


def _choice(data: object, key: str, choices: Collection[str]) -> str:
    word: str = _member(data, key, str)
    if word not in choices:
        raise _malformed(key, f"one of {', '.join(choices)}")
    return word


def _member(data: object, key: str, kind: type, optional: bool = False) -> Any:
    value = data.get(key) if isinstance(data, dict) else None
    if not isinstance(value, kind) and not (optional and value is None):
        raise _malformed(key, f"a {kind.__name__}")
    return value


def _malformed(key: str, expected: str) -> UnusableSpec:
    return UnusableSpec(key, f"expected {expected}")
