"""Adds ECDSA, SM2, EdDSA or BIP 340 to a bundle."""

import hashlib

from curvesmith.curve.layer import Group
from curvesmith.formula.fields import Fields
from curvesmith.protocol.constants import constant_loader
from curvesmith.protocol.eddsa import ED448_DOMAIN, EddsaLayout
from curvesmith.protocol.encodings import eddsa_spki_form
from curvesmith.protocol.hashing import Hashing
from curvesmith.source.builder import BundleBuilder
from curvespec.api_types import NamedSize

# Verification compares a point's x with each of r, r + n, ... below p. With more of those than this, as under a large
# cofactor, it inverts z instead.
_MOST_CANDIDATES = 16
# Signing gives up after this many nonces, since in a tiny group every nonce may give r = 0 or s = 0.
_MOST_NONCES = 255
_TAGS = ("aux", "nonce", "challenge")


class Signatures:
    """Emits the spec's signature scheme, and the helper functions that its template asks for."""

    def __init__(self, builder: BundleBuilder, fields: Fields, group: Group, hashing: Hashing) -> None:
        self.builder, self.fields, self.group, self.hashing = builder, fields, group, hashing
        self._helpers: set[str] = set()

    def add(self, scheme: str) -> None:
        """Declare and define the functions of ecdsa, sm2, eddsa or schnorr."""
        builder = self.builder
        values: dict[str, object] = {}
        if scheme == "sm2":
            values["curve_parameters"] = self._curve_parameters()
        if scheme == "eddsa":
            values |= self._for_eddsa()
        if scheme == "schnorr":
            tags = b"".join(hashlib.sha256(f"BIP0340/{tag}".encode()).digest() for tag in _TAGS)
            values["tags"] = constant_loader(builder, "tags", f"the digests of the tags {', '.join(_TAGS)}", tags)
        builder.declare(".h", self._render(f"{scheme}.h.j2"))
        builder.define(f"_{scheme}.c", self._render(f"{scheme}.c.j2", **values))

    def _render(self, template: str, **values: object) -> str:
        sc, options = self.fields.sc, self.builder.options
        orders_in_prime = self.fields.fe.modulus // sc.modulus
        return self.builder.render(
            f"protocol/{template}",
            fe=self.fields.fe,
            sc=sc,
            bytes=self.fields.bytes,
            group=self.group,
            **self.hashing.names,
            need=self._need,
            spare_bits=-sc.modulus.bit_length() % 8,  # of a scalar's top byte
            caches_pad_states=options.has("pads") and not options.external_hash,
            zero_key_loader=self.hashing.zero_key_loader,
            orders_in_prime=orders_in_prime,
            inverts_to_compare=orders_in_prime > _MOST_CANDIDATES,
            most_nonces=_MOST_NONCES,
            **values,
        )

    def _need(self, helper: str) -> str:
        """The symbol of the function in the template of this name, which is emitted once."""
        if helper not in self._helpers:
            self._helpers.add(helper)
            self.builder.define("_nonce.c" if helper == "nonce" else "_signature.c", self._render(f"{helper}.c.j2"))
        return f"{self.builder.options.prefix}_{helper}"

    def _for_eddsa(self) -> dict[str, object]:
        builder, curve, ops = self.builder, self.builder.spec.curve, self.builder.options.ops
        assert curve is not None
        size = builder.api.sizes[NamedSize.EDDSA_PUBLIC_KEY]
        layout = EddsaLayout(builder.spec.prime.bit_length(), curve.cofactor, size, self.hashing.function.digest_bytes)
        values: dict[str, object] = {"layout": layout, "domain": None}
        if curve.hash == "shake256" and ops & {"sign", "verify"}:
            loader = constant_loader(builder, "domain", "RFC 8032's dom4, for an empty context", ED448_DOMAIN)
            values |= {"domain": loader, "domain_bytes": len(ED448_DOMAIN)}
        if ops & {"verify", "encode"}:
            values["x_squared"] = self.group.formula("x_squared")
        if "encode" in ops and curve.oid:
            values["spki"] = eddsa_spki_form(builder, curve.oid, size)
        return values

    def _curve_parameters(self) -> str:
        """The symbol of a function that gives the curve as SM2 hashes it."""
        maths = self.group.maths
        data = maths.field.encode(maths.curve.a) + maths.field.encode(maths.curve.b) + maths.encode(maths.generator)
        return constant_loader(self.builder, "curve_parameters", "a || b || G", data)
