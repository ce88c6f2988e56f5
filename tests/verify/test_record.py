"""Reading P.json strictly."""

import json
import shutil

import pytest

from curveproof.folder import read_bundle, read_folder
from curvesmith.spec.load import load_shipped
from curvespec.api import public_functions
from curvespec.errors import BadBundle
from curvespec.record import digest, read_text
from curvespec.serial import from_json, to_json
from support.bundles import bundle
from support.command import SMALL, copy_of, edit_json


@pytest.fixture
def out(tmp_path):
    return copy_of(tmp_path / "out", *SMALL)


def test_a_record_reads_back_as_it_was_written(out):
    assert read_folder(out).record.text() == (out / "fp.json").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record.update(format=2), "format 2"),
        (lambda record: record.update(extra=1), "extra is not a known key"),
        (lambda record: record.pop("fields"), "fields is missing"),
        (lambda record: record["fields"].clear(), "lacks fe"),
        (lambda record: record["fields"]["fe"].update(limbs=True), "fields.fe.limbs has a value of the wrong type"),
        (lambda record: record["fields"]["fe"].update(limbs=10**9), "out of range"),
        (lambda record: record["fields"]["fe"].update(radix="12"), "wrong type"),
        (lambda record: record["request"].update(limb_bits=32), "not a known pair"),
        (lambda record: record["request"].update(cpu="x -o y"), "not the name of a part"),
        (lambda record: record["request"]["options"].update(ops=[1]), "wrong type"),
        (lambda record: record["request"]["options"].update(ops=None), "options"),
        (lambda record: record["request"]["options"].pop("hook"), "options"),
        (lambda record: record["request"]["options"].update(hook="f();"), "options"),
        (lambda record: record["request"]["options"].update({"external-hash": 'a"'}), "options"),
        (lambda record: record["request"]["options"].update(hook=True), "options"),
        (lambda record: record["request"]["options"].update({"external-hash": False}), "options"),
        (lambda record: record["request"]["options"].update({"external-hash": 7}), "options"),
        (lambda record: record["request"]["spec"].update(bogus=1), "bogus.*not a known key"),
        (lambda record: record["request"]["spec"].update(prime="0xff"), "composite"),
        (lambda record: record["files"].update({"../x.c": ""}), "cannot hold"),
        (lambda record: record["files"].update({"/etc/x.c": ""}), "cannot hold"),
        (lambda record: record["files"].update({"src/fp.h": ""}), "one name twice"),
        (lambda record: record["files"].update({"src/fp.h": record["files"].pop("fp.h")}), "flat layout does not"),
        (lambda record: record["files"].update({"examples/a/a.c": ""}), "flat layout does not"),
        (lambda record: record["request"]["options"].update(layout="arduino"), "arduino layout does not"),
        (lambda record: record["request"]["options"].pop("layout"), "is none of flat, arduino"),
        (lambda record: record["request"].update(isa="riscv"), "not a known pair"),
        (lambda record: record["files"].pop("fp.h"), "lacks a public header"),
        (lambda record: record["functions"]["fp_fe_mul"].update(status="verified"), "unknown status"),
        (lambda record: record["functions"]["fp_fe_mul"].update(status="checked"), "function has an unknown status"),
        (lambda record: record["tables"].update(t=dict(status="", statement="", assumptions=[])), "table has an unk"),
    ],
)
def test_a_damaged_record_is_refused(out, change, message):
    edit_json(out / "fp.json", change)
    with pytest.raises(BadBundle, match=rf"fp\.json: .*{message}"):
        read_bundle(out)


def objects_in(data):
    if isinstance(data, dict):
        yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from objects_in(each)


@pytest.mark.parametrize("name", ["p256", "curve25519", "fourq"])
def test_an_unknown_key_anywhere_in_a_spec_is_refused(name):
    data = to_json(load_shipped(name))
    for each in list(objects_in(data)):
        each["bogus"] = None
        with pytest.raises(BadBundle, match=r"bogus.*not a known key"):
            from_json(data)
        del each["bogus"]


@pytest.mark.parametrize("text", ["", "{\n<<<<<<< HEAD\n", "[" * 100_000], ids=["empty", "conflict", "deep"])
def test_a_record_that_is_not_json(out, text):
    (out / "fp.json").write_text(text)
    with pytest.raises(BadBundle, match=r"fp\.json:\d+: not valid JSON"):
        read_bundle(out)


def test_a_backup_of_the_record_is_ignored_and_a_second_bundle_is_not(out):
    shutil.copy(out / "fp.json", out / "old.json")
    assert read_bundle(out).prefix == "fp"
    edit_json(out / "old.json", lambda record: record["request"].update(prefix="old"))
    with pytest.raises(BadBundle, match="several bundles"):
        read_bundle(out)


def test_public_functions_are_those_of_the_interface():
    operations = ["from_bytes", "to_bytes", "add", "sub", "mul", "sqr", "neg", "inv", "sqrt", "cswap", "select"]
    found = public_functions(read_bundle(bundle(*SMALL, "--hook", "fp_feed")))
    assert sorted(found) == sorted(["fp_cpu_supported", "fp_wipe", *(f"fp_fe_{operation}" for operation in operations)])


def test_a_record_without_tables_opens_with_its_seal_intact(out):
    def as_in_the_first_release(record):
        del record["tables"], record["seal"]
        record["seal"] = digest(json.dumps(record, sort_keys=True))

    edit_json(out / "fp.json", as_in_the_first_release)
    folder = read_folder(out)
    assert (folder.record.tables, folder.edited) == ({}, ())


@pytest.mark.parametrize("key", ["tool", "prefix", "limbs", "status"])
def test_a_key_that_is_given_twice_is_refused(out, key):
    text = (out / "fp.json").read_text()
    (out / "fp.json").write_text(text.replace(f'"{key}":', f'"{key}": 0, "{key}":', 1))
    with pytest.raises(BadBundle, match=rf"fp\.json: .*'{key}' twice"):
        read_bundle(out)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"\xef\xbb\xbfa\r\nb\r\n", "a\nb\n"),
        (b"// a\\\n\rb", "// a\\\n\rb"),  # b is code for gcc, and a comment for clang
        (b"a\r\r\nb", "a\r\nb"),
        (b"\xef\xbb\xbf\xef\xbb\xbfa", "\ufeffa"),
        (b"/* \xf0\x9f*/ \xe2\n\0", "/* \ufffd*/ \ufffd\n\0"),
    ],
)
def test_reading_drops_only_what_compilers_ignore(tmp_path, data, text):
    (tmp_path / "a.c").write_bytes(data)
    assert read_text(tmp_path / "a.c") == text


def test_litter_and_a_users_own_files_are_no_part_of_the_build(out):
    litter = ["._fp_field.c", "._fp_kernels.S", "._fp.json", ".DS_Store", "Thumbs.db", "desktop.ini", "fp_field.c~"]
    for name in [*litter, "#fp_field.c#", ".fp_field.c.swp", "fp_field.c:Zone.Identifier", "my_hash.h", "avr/other.c"]:
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).write_bytes(b"\0\5\x16\7\xff")
    for name in (".#fp_field.c", ".#fp.json"):
        (out / name).symlink_to("someone@host.1")
    folder = read_folder(out)
    assert (folder.unlisted, folder.edited) == ((), ())
    (out / "fp.json").unlink()
    with pytest.raises(BadBundle, match="holds no bundle record"):
        read_bundle(out)


@pytest.mark.parametrize(
    "name", ["fp_field (1).c", "FP_field.c", "~x.c", "fp.h.gch", "string.h", "StdInt.h", "sys/cdefs.h", "bits/a/b.h"]
)
def test_a_file_that_a_build_would_take_up_is_a_stray(out, name):
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text("\n")
    assert read_folder(out).unlisted == (name,)


@pytest.mark.parametrize("name", ["fp_more.s", "fp_more.cpp", "fp_more.C", "stdint.h"])
def test_listing_a_stray_in_the_record_does_not_hide_it(out, name):
    (out / name).write_text("\n")
    edit_json(out / "fp.json", lambda record: record["files"].update({name: digest("\n")}))
    assert read_folder(out).unlisted == (name,)


def test_arduino_compiles_the_folders_below_src_too(tmp_path):
    out = copy_of(tmp_path / "out", *SMALL, "--layout", "arduino")
    for name in ("src/below/more.c", "src/.hidden/more.c"):
        (out / name).parent.mkdir()
        (out / name).write_text("\n")
    assert read_folder(out).unlisted == ("src/below/more.c",)


def test_a_record_cannot_point_at_copies_by_calling_a_flat_bundle_a_library(out):
    sources = sorted(path.name for path in out.iterdir() if path.suffix in (".c", ".h", ".S"))
    (out / "src").mkdir()
    for name in sources:
        shutil.copy(out / name, out / "src")

    def flip(record):
        record["request"]["options"]["layout"] = "arduino"
        record["files"] = {f"src/{name}": record["files"][name] for name in sources}

    edit_json(out / "fp.json", flip)
    assert read_folder(out).unlisted == tuple(sources)


def test_a_record_cannot_point_at_copies_by_calling_a_library_flat(tmp_path):
    out = copy_of(tmp_path / "out", *SMALL, "--layout", "arduino")
    sources = sorted(path.name for path in (out / "src").iterdir())
    for name in sources:
        shutil.copy(out / "src" / name, out)

    def flip(record):
        record["request"]["options"]["layout"] = "flat"
        record["files"] = {name: record["files"][f"src/{name}"] for name in sources}

    edit_json(out / "fp.json", flip)
    assert read_folder(out).unlisted == tuple(f"src/{name}" for name in sources)
