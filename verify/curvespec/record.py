"""P.json, format 1, the record of a bundle: what was asked for, the files, and how far each function is checked."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from curvespec import codec
from curvespec.bundle import Bundle, OptionValue, Representation
from curvespec.errors import BadBundle
from curvespec.layouts import ADAPTERS, adapter_files
from curvespec.spec import Spec
from curvespec.strays import READ_SUFFIXES, is_hidden, is_respelled

FORMAT = 1
TOOL = "curvesmith"
PROVED, TESTED, NOT_CHECKED = "proved", "tested", "not checked"
CHECKED = "checked"  # only a table can be
PUBLIC_HEADERS = (".h", "_point.h", "_field.h")
HEADER_PATH = r"([\w.+-]+/)*[\w.+-]+"  # what --external-hash may be

_LISTED_NAME = re.compile(r"(src/|examples/\w+/|zephyr/|tests/)?\w+\.\w+|zephyr/Kconfig", re.ASCII)
_MAX_FILE_BYTES = 64 << 20
REGENERATE = "restore the bundle from version control, or generate it again"


@dataclass(frozen=True)
class Claim:
    """How far one function or table is checked."""

    status: str
    statement: str
    assumptions: tuple[str, ...]


@dataclass(frozen=True)
class Request:
    """Everything that a bundle's bytes follow from."""

    version: str
    command: str
    prefix: str
    isa: str
    cpu: str
    limb_bits: int
    features: tuple[str, ...]
    options: Mapping[str, OptionValue]
    budgets: Mapping[str, int]
    spec: Spec


@dataclass(frozen=True)
class Record:
    """`files` maps each path in the folder, but the record's own, to its digest."""

    request: Request
    strategies: Mapping[str, str]
    fields: Mapping[str, Representation]
    files: Mapping[str, str]
    functions: Mapping[str, Claim]
    internal_functions: Mapping[str, Claim]
    tables: Mapping[str, Claim] = field(default_factory=dict)  # this and the next are absent in version 0.1.0
    adapter_functions: Mapping[str, Claim] = field(default_factory=dict)

    def text(self) -> str:
        document = {"format": FORMAT, "tool": TOOL, **codec.encode(self)}
        return json.dumps({**document, "seal": _seal(document)}, indent=2) + "\n"

    def bundle(self, texts: Mapping[str, str]) -> Bundle:
        """The bundle that these files make, given by their paths in the folder."""
        request = self.request
        sources = {PurePosixPath(path).name: text for path, text in texts.items() if path.endswith(READ_SUFFIXES)}
        unread = adapter_files(request.options, request.prefix)
        return Bundle(
            files={name: text for name, text in sources.items() if name not in unread},
            spec=request.spec,
            prefix=request.prefix,
            isa=request.isa,
            cpu=request.cpu,
            limb_bits=request.limb_bits,
            fields=self.fields,
            options=request.options,
            strategies=self.strategies,
            features=frozenset(request.features),
            version=request.version,
        )


def find_records(folder: Path) -> dict[Path, dict[str, Any]]:
    """The JSON files in `folder` that say they are records, of whatever format. A copy by another name is none."""
    records = {}
    for path in json_files(folder):
        document = read_record(path)
        prefix = _prefix_of(document)
        if document and (prefix is None or is_respelled(folder, path.name, f"{prefix}.json")):
            records[path] = document
    return records


def read_record(path: Path) -> dict[str, Any]:
    """The record in this file, of whatever format, or {} if it holds none."""
    try:
        document = read_json(path)
    except BadBundle:
        return {}
    return document if isinstance(document, dict) and document.get("tool") == TOOL else {}


def parse_record(path: Path, document: Mapping[str, Any]) -> Record:
    """Raises BadBundle unless every key is known and every value is of its type."""
    if document.get("format") != FORMAT:
        raise BadBundle(
            f"{path}: the record is in format {document.get('format')!r}, and this version reads format {FORMAT}\n"
            "  fix: use the version of curvesmith that wrote it, or generate the bundle again"
        )
    try:
        content = {key: value for key, value in document.items() if key not in ("format", "tool", "seal")}
        record = codec.decode(Record, {"tables": {}, "adapter_functions": {}, **content})
        _check_values(record)
    except codec.ShapeError as error:
        raise BadBundle(f"{path}: {error}\n  fix: {REGENERATE}") from None
    except BadBundle as error:
        raise BadBundle(f"{path}: {error}") from None
    return record


def is_sealed(document: Mapping[str, Any]) -> bool:
    """Whether a record is as it was written. The seal is a checksum against accidents, not a signature."""
    return document.get("seal") == _seal({key: value for key, value in document.items() if key != "seal"})


def is_bundle_path(name: str) -> bool:
    """Whether a record may list this path: one that cannot lead out of the folder."""
    return _LISTED_NAME.fullmatch(name) is not None


def read_text(path: Path) -> str:
    """A file's text, less the byte-order mark and CRLF line ends that a checkout may add and compilers ignore.

    Any other CR is kept for the lexers to refuse, since gcc and clang disagree on where it ends a line. Bytes that are
    not UTF-8 become U+FFFD, which never takes an ASCII byte with it, and which the lexers refuse outside comments.
    """
    try:
        if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
            raise BadBundle(f"{path}: this is not a file that a bundle could hold\n  fix: move it away")
        return path.read_bytes().decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except OSError as error:
        raise BadBundle(f"{path}: cannot be read: {error.strerror}\n  fix: check its permissions") from None


def digest(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def json_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.json") if not is_hidden(path.name))


def read_json(path: Path) -> object:
    text = read_text(path)

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        """JSON readers differ on which of two equal keys counts."""
        counts = Counter(key for key, _ in pairs)
        if repeated := [key for key, count in counts.items() if count > 1]:
            raise BadBundle(f"{path}: one object has the key {repeated[0]!r} twice\n  fix: {REGENERATE}")
        return dict(pairs)

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "a value is too large")
        raise BadBundle(f"{path}:{line}: not valid JSON: {cause}\n  fix: {REGENERATE}") from None


def _prefix_of(document: Mapping[str, Any]) -> object:
    request = document.get("request")
    return request.get("prefix") if isinstance(request, dict) else None


def _seal(document: Mapping[str, Any]) -> str:
    return digest(json.dumps(document, sort_keys=True))


def _are_sound(options: Mapping[str, OptionValue]) -> bool:
    """The options that the verifier reads. Some of them end up in the C that `gen test` compiles."""
    kinds = {"ops": tuple, "reserve": tuple, "fpu": bool}
    patterns = {"hook": r"[A-Za-z_]\w*", "external-hash": HEADER_PATH}
    names = {key: options.get(key, "") for key in patterns}
    adapters = options.get("adapter", ())
    if not (isinstance(adapters, tuple) and set(adapters) <= set(ADAPTERS)):
        return False
    return all(isinstance(options.get(key), kind) for key, kind in kinds.items()) and all(
        name is None or (isinstance(name, str) and re.fullmatch(patterns[key], name, re.ASCII))
        for key, name in names.items()
    )


def _check_values(record: Record) -> None:
    request, claims = record.request, [*record.functions.values(), *record.internal_functions.values()]
    names = [PurePosixPath(name).name for name in record.files]
    problems = {
        "request.prefix is not a C identifier": not re.fullmatch(r"[A-Za-z]\w*", request.prefix, re.ASCII),
        "request.cpu is not the name of a part": not re.fullmatch(r"[a-z][a-z0-9-]*", request.cpu),
        "request.options lacks a key, or has a value of the wrong kind": not _are_sound(request.options),
        "files has a path that a bundle cannot hold": not all(map(is_bundle_path, record.files)),
        "files has one name twice": len(set(names)) < len(names),
        "files lacks a public header": any(request.prefix + header not in names for header in PUBLIC_HEADERS),
        "fields lacks fe": "fe" not in record.fields,
        "fields has a size out of range": any(
            not 1 <= each.limbs <= 160 or min(each.modulus, each.radix, each.bound) < 1
            for each in record.fields.values()
        ),
        "a function has an unknown status": any(claim.status not in (PROVED, TESTED, NOT_CHECKED) for claim in claims),
        "a table has an unknown status": any(
            claim.status not in (PROVED, CHECKED, TESTED, NOT_CHECKED) for claim in record.tables.values()
        ),
    }
    for problem, found in problems.items():
        if found:
            raise codec.ShapeError(problem)
