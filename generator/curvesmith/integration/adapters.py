"""Writes the files of --adapter."""

import json
from dataclasses import dataclass

from curvesmith.errors import UsageError
from curvesmith.integration.curves import MCUBOOT_SCHEMES, MICRO_ECC_NAMES, PSA_FAMILIES, standard_name
from curvesmith.protocol.eddsa import EddsaLayout
from curvesmith.protocol.hashes import named_hash
from curvesmith.source.api import break_signature
from curvesmith.source.builder import BundleBuilder
from curvespec.api_types import NamedSize

_PSA_HASHES = {"sha256": "PSA_ALG_SHA_256", "sha384": "PSA_ALG_SHA_384", "sha512": "PSA_ALG_SHA_512"}
_KEY = "const uint8_t *key_buffer, size_t key_buffer_size"
_MADE_KEY = "uint8_t *key_buffer, size_t key_buffer_size, size_t *key_buffer_length"
_SIGNS = "uint8_t *signature, size_t signature_size, size_t *signature_length"
_VERIFIES = "const uint8_t *signature, size_t signature_length"
# The parameters of each entry point that follow `attributes`.
_ENTRY_POINTS = {
    "generate_key": _MADE_KEY,
    "import_key": f"const uint8_t *data, size_t data_length, {_MADE_KEY}, size_t *bits",
    "export_public_key": f"{_KEY}, uint8_t *data, size_t data_size, size_t *data_length",
    "key_agreement": f"{_KEY}, psa_algorithm_t alg, const uint8_t *peer_key, size_t peer_key_length,"
    " uint8_t *shared_secret, size_t shared_secret_size, size_t *shared_secret_length",
    "sign_hash": f"{_KEY}, psa_algorithm_t alg, const uint8_t *hash, size_t hash_length, {_SIGNS}",
    "verify_hash": f"{_KEY}, psa_algorithm_t alg, const uint8_t *hash, size_t hash_length, {_VERIFIES}",
    "sign_message": f"{_KEY}, psa_algorithm_t alg, const uint8_t *input, size_t input_length, {_SIGNS}",
    "verify_message": f"{_KEY}, psa_algorithm_t alg, const uint8_t *input, size_t input_length, {_VERIFIES}",
}


@dataclass(frozen=True)
class Family:
    """One of PSA's families of keys, as far as the bundle has it. The sizes are those of PSA's formats, in C."""

    name: str
    private_bytes: str
    public_bytes: str
    has_private_keys: bool


class Adapters:
    """`files` has each file's text by its name, without a banner, and `functions` what those files define."""

    def __init__(self, builder: BundleBuilder) -> None:
        self._builder, self._prefix, self._has = builder, builder.options.prefix, builder.api.functions
        self.files: dict[str, str] = {}
        self.functions: list[str] = []
        writers = {"psa": self._psa, "mcuboot": self._mcuboot, "micro-ecc": self._micro_ecc}
        for adapter in builder.options.adapters:
            writers[adapter](standard_name(builder.spec))

    def _write(self, name: str, template: str, **values: object) -> None:
        self.files[name] = self._builder.render(f"adapter/{template}.j2", has=self._has, export=self._export, **values)

    def _export(self, symbol: str) -> str:
        """Templates name through this each function that the record is to list."""
        self.functions.append(symbol)
        return symbol

    def _psa(self, curve_name: str) -> None:
        spec, prefix = self._builder.spec, self._prefix
        assert spec.curve
        families = [family for name in PSA_FAMILIES[curve_name] if (family := self._family(name))]
        if not families:
            raise UsageError(
                f"--adapter psa would have no function: PSA only signs with {curve_name}", "add sign or verify to --ops"
            )
        has_eddsa = any(family.name == "TWISTED_EDWARDS" for family in families)
        entries = {name: rest for name, rest in _ENTRY_POINTS.items() if has_eddsa or not name.endswith("_message")}
        symbols = {name: self._export(f"{prefix}_transparent_{name}") for name in entries}
        heads = {
            name: break_signature(f"psa_status_t {symbols[name]}(const psa_key_attributes_t *attributes, {rest})")
            for name, rest in entries.items()
        }
        arguments = {name: _names_in(rest) for name, rest in entries.items()}
        bits = spec.prime.bit_length()
        self._write(f"{prefix}_psa.h", "psa/driver.h", heads=heads)
        self._write(
            f"{prefix}_psa.c",
            "psa/driver.c",
            heads=heads,
            arguments=arguments,
            families={family.name: family for family in families},
            bits=bits,
            psa_hash=_PSA_HASHES.get(spec.curve.hash),
            clamping=EddsaLayout(bits, spec.curve.cofactor, 0, 0),  # X25519 and X448 clamp as EdDSA does
        )
        self._write(f"{prefix}_psa_install.py", "psa/install.py", arguments=arguments)
        kinds = ("KEY_PAIR", "PUBLIC_KEY")
        capability = {
            "entry_points": list(entries),
            "key_types": [
                f"PSA_KEY_TYPE_ECC_{kind}(PSA_ECC_FAMILY_{each.name})" for each in families for kind in kinds
            ],
            "key_sizes": [bits],
            "fallback": True,
        }
        driver = {"prefix": prefix, "type": "transparent", "headers": [f"{prefix}_psa.h"], "capabilities": [capability]}
        self.files[f"{prefix}_psa_driver.json"] = json.dumps(driver, indent=4) + "\n"
        if curve_name == "p256" and {"ecdh", "ecdsa_sign", "ecdsa_verify"} <= self._has.keys():
            self._write(f"{prefix}_p256m.c", "psa/p256m.c")

    def _family(self, name: str) -> Family | None:
        size, has = self._builder.api.size, self._has
        if name == "TWISTED_EDWARDS":
            family = Family(name, size(NamedSize.EDDSA_SEED), size(NamedSize.EDDSA_PUBLIC_KEY), "eddsa_sign" in has)
            return family if "eddsa_sign" in has or "eddsa_verify" in has else None
        public = size(NamedSize.PUBLIC_KEY) if name == "MONTGOMERY" else f"1 + {size(NamedSize.PUBLIC_KEY)}"
        family = Family(name, size(NamedSize.PRIVATE_KEY), public, "public_key" in has)
        return family if name != "MONTGOMERY" or "ecdh" in has else None

    def _mcuboot(self, curve_name: str) -> None:
        scheme = MCUBOOT_SCHEMES[curve_name]
        others = [each.option for each in MCUBOOT_SCHEMES.values() if each is not scheme]
        self._write("mcuboot_custom_crypto.h", "mcuboot/custom_crypto.h", scheme=scheme, others=[*others, "RSA"])
        if scheme.signature == "eddsa":
            self._write(f"{self._prefix}_mcuboot.c", "mcuboot/ed25519.c", hash=named_hash("sha256"))

    def _micro_ecc(self, curve_name: str) -> None:
        values = {"curve": MICRO_ECC_NAMES[curve_name], "curves": list(MICRO_ECC_NAMES.values())}
        sizes = self._builder.api.sizes
        self._write("uECC.h", "micro_ecc/header.h", **values)
        # Where the order is a byte longer than the prime, micro-ecc's r and s lack that byte.
        spare = sizes[NamedSize.PRIVATE_KEY] - sizes[NamedSize.SECRET]
        self._write(
            f"{self._prefix}_uecc.c",
            "micro_ecc/functions.c",
            **values,
            spare=spare,
            broken=break_signature,
            names_in=_names_in,
        )


def _names_in(parameters: str) -> list[str]:
    return [each.split()[-1].lstrip("*") for each in parameters.split(",")]
